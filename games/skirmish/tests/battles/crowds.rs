//! Many ships in one spot.

use std::cell::Cell;

use skirmish::gunnery::Shot;
use skirmish::radar::{Blip, Bounds, FirstInPath, Nearest, Radar, Search};
use skirmish::ships::{Design, Model, Position, Side};
use tickwright::prelude::*;

use crate::{EAST, WEST, count, play, start};

/// So many ships, of both sides and of two sizes, in a square of this width.
fn crowd(ships: u32, width: f32) -> Simulation {
    let mut level = String::from("name = 'crowd'\ntick_rate = 20\n");
    for side in [0, 1] {
        for (model, count) in [("fighter", ships * 9 / 20), ("frigate", ships / 20)] {
            let state =
                format!("side = {side}, model = '{model}', muster.size = [{width}, {width}]");
            level +=
                &format!("[[spawn]]\nclass = 'Ship'\ncount = {count}\nstate = {{ {state} }}\n");
        }
    }
    start(&level, 1)
}

fn blips(sim: &Simulation, wanted: Seat) -> Result<Vec<Blip>> {
    let designs = sim.world().table::<Design>()?;
    let ships = sim.world().query::<(&Side, &Model, &Position), ()>()?;
    let own = ships.iter().filter(|(_, (side, ..))| side.0 == wanted);
    let blip = |(ship, (_, model, position)): (Entity, (&Side, &Model, &Position))| Blip {
        ship,
        position: position.0,
        radius: designs[model.0].radius,
    };
    Ok(own.map(blip).collect())
}

/// Searches from within a crowd, from its edge, and from further off.
fn searches(width: f32) -> impl Iterator<Item = (Nearest, FirstInPath)> {
    let mut random = Random::new("searches");
    let reaches = [width / 2.0, width / 2.0 + 12.0, width / 2.0 + 150.0];
    reaches.into_iter().cycle().take(300).map(move |reach| {
        let mut unit = || 2.0 * random.float() as f32 - 1.0;
        let from = Vec2::new(unit(), unit()) * reach;
        let step = Vec2::new(unit(), unit()).normalize() * 10.0;
        (Nearest { from, range: 200.0 }, FirstInPath::new(from, step))
    })
}

/// Counts the ships and the boxes that a search looks at.
struct Counted<'a, S>(S, &'a Cell<u32>);

impl<S: Search> Search for Counted<'_, S> {
    fn square(&self, largest_radius: f32) -> (Vec2, f32) {
        self.0.square(largest_radius)
    }

    fn score(&self, blip: &Blip) -> Option<f32> {
        self.1.update(|count| count + 1);
        self.0.score(blip)
    }

    fn least_score(&self, bounds: &Bounds) -> Option<f32> {
        self.1.update(|count| count + 1);
        self.0.least_score(bounds)
    }
}

fn looks(sim: &mut Simulation, width: f32) -> Result<u32> {
    let radar = sim.derived::<Radar>()?;
    let looks = Cell::new(0);
    for (nearest, first) in searches(width) {
        radar.find(Side(WEST), &Counted(nearest, &looks));
        radar.find(Side(WEST), &Counted(first, &looks));
    }
    Ok(looks.get())
}

#[test]
fn a_search_among_ten_times_the_ships_in_one_spot_is_not_twice_the_work() -> Result {
    for width in [0.0, 1.0, 30.0, 200.0] {
        let few = looks(&mut crowd(4000, width), width)?;
        let many = looks(&mut crowd(40_000, width), width)?;
        println!("{width} m: {few}, and then {many}");
        assert!(many < 2 * few && many < 600 * 100, "{width} m: {few}, and then {many}");
    }
    Ok(())
}

fn by_looking_at_all(blips: &[Blip], search: &impl Search) -> Option<Entity> {
    let scored = blips.iter().filter_map(|blip| Some((search.score(blip)?, blip.ship)));
    scored.reduce(|best, next| if next < best { next } else { best }).map(|(_, ship)| ship)
}

#[test]
fn the_radar_finds_in_a_crowd_what_a_look_at_every_ship_does() -> Result {
    let mut shots = 0;
    // In the widest, some cells are crowded and some are not.
    for width in [0.0, 1.0, 30.0, 200.0] {
        let mut sim = crowd(2000, width);
        for ticks in [0, 20] {
            play(&mut sim, ticks);
            let enemies = blips(&sim, EAST)?;
            let radar = sim.derived::<Radar>()?;
            for (nearest, first) in searches(width) {
                assert_eq!(radar.find(Side(WEST), &nearest), by_looking_at_all(&enemies, &nearest));
                assert_eq!(radar.find(Side(WEST), &first), by_looking_at_all(&enemies, &first));
                let is_inside =
                    |blip: &&Blip| (blip.position - nearest.from).abs().max_element() <= 10.0;
                let inside = Vec::from_iter(enemies.iter().filter(is_inside).map(|blip| blip.ship));
                assert_eq!(radar.ships_in(Side(EAST), nearest.from, 10.0), inside);
            }
        }
        shots += count::<Shot>(&sim);
    }
    assert!(shots > 0, "the searches were made in a battle");
    Ok(())
}
