//! Jumps and drops.

use crate::*;

/// Platforms of 6 m, one every 10 m along x, each a metre below the last.
fn platforms(count: u8) -> Result<Simulation> {
    let mut sim = empty(MeshNavigation::new())?;
    for index in 0..count {
        let middle = on(index, 0.0);
        sim.spawn(block((middle - at(3.0, 1.0, 3.0)).into(), (middle + at(3.0, 0.0, 3.0)).into()))?;
    }
    Ok(sim)
}

fn on(platform: u8, x: f64) -> DVec3 {
    at(10.0 * f64::from(platform) + x, -f64::from(platform), 0.0)
}

#[test]
fn a_link_is_a_jump_between_two_waypoints() -> Result {
    let mut sim = platforms(2)?;
    assert_eq!(length(&mut sim, on(0, 0.0), on(1, 0.0)), Err(NoPath::Unreachable));
    let link = sim.spawn(Link::two_way(on(0, 2.0), on(1, -2.0)).extra_cost(3.0))?;

    let path = mesh(&mut sim).path(on(0, 0.0), on(1, 0.0))?;
    let found: Vec<_> = path.waypoints.iter().map(|own| (own.place, own.is_jump)).collect();
    assert_eq!(found, [(on(0, 2.0), false), (on(1, -2.0), true), (on(1, 0.0), false)]);
    assert_eq!(path.length, 10.0);
    assert_eq!(length(&mut sim, on(1, 0.0), on(0, 0.0)), Ok(10.0));
    assert_eq!(mesh(&mut sim).links().map(|own| own.entity).collect::<Vec<_>>(), [link]);

    sim.world_mut().despawn(link)?;
    assert_eq!(length(&mut sim, on(0, 0.0), on(1, 0.0)), Err(NoPath::Unreachable));
    Ok(())
}

#[test]
fn one_way_links_lead_on_through_each_other_and_not_back() -> Result {
    let mut sim = platforms(4)?;
    for from in 0..3 {
        sim.spawn(Link::one_way(on(from, 2.0), on(from + 1, -2.0)))?;
    }
    sim.spawn(Link::one_way(on(3, 0.0), on(2, 0.0)))?;
    let mesh = mesh(&mut sim);
    for from in 0..4 {
        for to in 0..4 {
            let is_reached = from <= to || (from, to) == (3, 2);
            let [start, goal] = [on(from, 1.0), on(to, 1.0)];
            assert_eq!(mesh.can_reach(mesh.locate(start)?, mesh.locate(goal)?), is_reached);
            assert_eq!(mesh.path(start, goal).is_ok(), is_reached);
        }
    }
    Ok(())
}

#[test]
fn a_link_is_taken_only_if_it_is_cheaper_than_walking() -> Result {
    // The way round the wall is 7.02 m longer.
    for (extra_cost, is_taken) in [(0.0, true), (7.0, true), (7.1, false)] {
        let mut sim = floored(20.0)?;
        sim.spawn(block([-0.2, 0.0, -5.0], [0.2, 2.0, 5.0]))?;
        sim.spawn(Link::one_way(at(-1.0, 0.0, 0.0), at(1.0, 0.0, 0.0)).extra_cost(extra_cost))?;
        let path = mesh(&mut sim).path(at(-3.0, 0.0, 0.0), at(3.0, 0.0, 0.0))?;
        assert_eq!(path.waypoints.iter().any(|own| own.is_jump), is_taken, "{extra_cost}");
    }
    Ok(())
}

#[test]
fn a_door_over_an_end_closes_a_link() -> Result {
    let mut sim = platforms(2)?;
    sim.spawn(Link::two_way(on(0, 2.0), on(1, -2.0)))?;
    let door = sim.spawn((Transform::at(on(1, -2.0) + DVec3::Y), Door::default()))?;
    assert_eq!(length(&mut sim, on(0, 0.0), on(1, 0.0)), Err(NoPath::Unreachable));
    assert!(mesh(&mut sim).links().map(|link| link.is_closed).eq([true]));

    sim.world_mut().insert(door, Door { is_open: true })?;
    assert_eq!(length(&mut sim, on(0, 0.0), on(1, 0.0)), Ok(10.0));
    Ok(())
}

#[test]
fn a_link_that_makes_no_sense_is_left_out() -> Result {
    let mut sim = platforms(2)?;
    let good = Link::two_way(on(0, 2.0), on(1, -2.0));
    for extra_cost in [-1.0, f32::NAN, f32::INFINITY] {
        sim.spawn(good.extra_cost(extra_cost))?;
    }
    for to in [DVec3::NAN, DVec3::INFINITY, DVec3::MAX, on(0, 5.0)] {
        sim.spawn(Link::two_way(good.from, to))?;
    }
    assert_eq!(mesh(&mut sim).links().count(), 0);
    Ok(())
}

#[test]
fn too_many_pieces_with_one_way_links_are_refused() -> Result {
    let mut sim = empty(MeshNavigation::new().agent_radius(0.0))?;
    let top = |index: u32| at(f64::from(index % 64), 0.0, f64::from(index / 64));
    for index in 0..4098 {
        sim.spawn(block((top(index) - 0.4).into(), (top(index) + at(0.4, 0.0, 0.4)).into()))?;
    }
    for pair in 0..2048 {
        sim.spawn(Link::one_way(top(2 * pair), top(2 * pair + 1)))?;
    }
    assert_eq!(length(&mut sim, top(4094), top(4095)), Ok(1.0));

    sim.spawn(Link::one_way(top(4096), top(4097)))?;
    let error = sim.derived::<NavMesh>().err().ok_or("it is refused")?.to_string();
    assert!(error.contains("4098 separate pieces"), "{error}");
    Ok(())
}
