//! Lines of sight, smoothing, sliding, and bad questions.

use tickwright_core::math::{DVec3, UVec2};
use tickwright_core::*;
use tickwright_navigation::{GridLayout, GridPaths, NoPath, Plane, Terrain, Tile};

use crate::{at, drawn, layout, paths, rules, start};

#[test]
fn a_line_of_sight_does_not_slip_between_two_walls_and_a_body_needs_room() -> Result {
    let mut sim = drawn(&["..#..", ".#...", ".....", "#####"])?;
    let map = paths(&mut sim)?;
    assert!(!map.is_clear(at(1.5, 0.5), at(2.5, 1.5), 0.0));
    assert!(map.is_clear(at(0.5, 2.5), at(4.5, 2.5), 0.5));
    assert!(!map.is_clear(at(0.5, 2.5), at(4.5, 2.5), 0.51));
    assert!(map.is_clear(at(3.5, 0.5), at(2.5, 2.5), 0.0));
    assert!(!map.is_clear(at(0.5, 0.5), at(0.5, -1e30), 0.0));
    assert!(!map.is_clear(at(0.5, 0.5), DVec3::NAN, 0.0));
    assert!(!map.is_clear(at(0.5, 0.5), at(0.5, 1.5), f64::INFINITY));
    Ok(())
}

#[test]
fn smoothing_leaves_only_the_turns_and_keeps_out_of_a_swamp() -> Result {
    let mut sim = start(rules(), [20, 20], |_, _| false)?;
    let map = paths(&mut sim)?;
    assert_eq!(map.smooth(&map.path(UVec2::ZERO, UVec2::new(19, 7), 1)?), [at(19.5, 7.5)]);

    let mut sim = drawn(&["..999..", "..999..", "......."])?;
    let map = paths(&mut sim)?;
    let turns = map.smooth(&map.path(UVec2::ZERO, UVec2::new(6, 0), 1)?);
    assert!(
        turns.len() > 1 && turns[..turns.len() - 1].iter().any(|turn| turn.y == 2.5),
        "{turns:?}"
    );
    Ok(())
}

#[test]
fn a_body_slides_along_a_wall_and_never_through_it() -> Result {
    let mut sim = start(rules(), [20, 20], |x, _| x == 10)?;
    let map = paths(&mut sim)?;
    assert!(map.slide(at(9.5, 2.0), at(3.0, 3.0), 0.4).distance(at(9.6, 5.0)) < 1e-5);
    for radius in [0.0, 0.01, 0.5, 3.0] {
        assert!(map.slide(at(5.0, 10.0), at(1e12, 0.0), radius).x <= 10.0 - radius + 1e-5);
    }
    assert_eq!(map.slide(at(5.0, 10.0), DVec3::NAN, 0.4), at(5.0, 10.0));
    assert_eq!(map.slide(at(5.0, 10.0), DVec3::X, f64::NAN), at(5.0, 10.0));
    Ok(())
}

#[test]
fn a_bad_question_gets_its_cause() -> Result {
    let mut sim = drawn(&[".#.", ".#."])?;
    let map = paths(&mut sim)?;
    let why = |to: [u32; 2], size| map.path(UVec2::ZERO, to.into(), size).unwrap_err();
    assert_eq!(why([3, 0], 1), NoPath::GoalOffMap);
    assert_eq!(why([u32::MAX, u32::MAX], 1), NoPath::GoalOffMap);
    assert_eq!(why([1, 0], 1), NoPath::GoalBlocked);
    assert_eq!(why([2, 0], 1), NoPath::Unreachable);
    assert_eq!(why([0, 1], 2), NoPath::StartBlocked);
    assert_eq!(why([0, 1], 17), NoPath::TooWide);
    assert_eq!(map.tile_at(DVec3::NAN), None);

    let mut sim = start(rules(), [0, 0], |_, _| false)?;
    assert_eq!(paths(&mut sim)?.path(UVec2::ZERO, UVec2::ZERO, 1), Err(NoPath::EmptyMap));
    sim.world_mut().insert_resource(GridLayout { tile_size: 0.0, ..layout() })?;
    assert!(paths(&mut sim).err().unwrap().to_string().contains("tile size above zero"));
    let mut sim = start(rules(), [8193, 1], |_, _| false)?;
    assert_eq!(paths(&mut sim).err().unwrap().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn a_games_own_tiles_need_no_plugin_and_lie_where_the_layout_says() -> Result {
    #[derive(State, Clone)]
    enum Land {
        Grass,
        Lake,
    }

    impl Terrain for Land {
        fn cost(&self) -> u8 {
            match self {
                Self::Grass => Tile::FLOOR.cost,
                Self::Lake => Tile::WALL.cost,
            }
        }
    }

    let layout = GridLayout {
        origin: DVec3::new(-10.0, 3.0, 20.0),
        tile_size: 2.0,
        plane: Plane::Xz,
        diagonals: false,
    };
    let rules = Rules::new().resource(layout).derived::<GridPaths<Land>>();
    let mut sim = Simulation::new("fen", TickRate::hz(10), rules)?;
    sim.world_mut().reset_grid(UVec2::splat(3), |x, y| {
        if [x, y] == [1, 1] { Land::Lake } else { Land::Grass }
    })?;
    let map = sim.derived::<GridPaths<Land>>()?;
    assert_eq!(map.path(UVec2::new(0, 1), UVec2::new(2, 1), 1)?.cost, 4.0);
    assert_eq!(map.centre_of(UVec2::new(2, 1)), DVec3::new(-5.0, 3.0, 23.0));
    assert_eq!(map.tile_at(DVec3::new(-5.0, 99.0, 23.0)), Some(UVec2::new(2, 1)));
    Ok(())
}
