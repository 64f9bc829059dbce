//! What a person finds who comes to a match of bots.

use arena::bot;
use arena::controls::Act;
use arena::runners::{Intent, Name, Runner};
use arena::score::{self, Score};
use tickwright::Driver;
use tickwright::Local;
use tickwright::net::{Hosting, Joining, SimulatedNetwork};
use tickwright::prelude::*;

use crate::{place, start, tap};

const SECOND: u64 = 60;

/// Where the runners and the ball are on the ground, to a decimetre.
fn line_up(world: &World) -> Vec<IVec2> {
    let places = world.of_class::<Runner>().chain(world.find("ball")).map(|own| place(world, own));
    places.map(|own| (Vec2::new(own.x as f32, own.z as f32) * 10.0).as_ivec2()).collect()
}

#[test]
fn a_served_match_waits_for_a_person_and_then_counts_down() -> Result {
    let network = SimulatedNetwork::new(1);
    let mut server = Hosting::new().bots(bot::bots).start(start("court.toml"), network.server())?;
    server.step()?;
    server.step()?;
    let before = line_up(server.simulation().world());
    assert_eq!(before.len(), 7);
    (0..5 * SECOND).try_for_each(|_| server.step().map(drop))?;
    assert_eq!(line_up(server.simulation().world()), before);
    assert_eq!(score::headline(server.simulation().world()), "Waiting for a player");

    let eager = |controls: &mut Controls| {
        controls.set_input(Intent::new(Vec3::X, Vec3::X, tap(Act::Shoot)))
    };
    let joining = Joining::new(arena::rules()).join_data(Name("Ada".into())).feed(eager);
    let (mut client, mut sim) = joining.connect(network.client())?;
    for (seconds, has_begun) in [(4, false), (3, true)] {
        for _ in 0..seconds * SECOND {
            network.advance(1.0 / 60.0);
            client.advance(&mut sim, 1.0 / 60.0)?;
            server.step()?;
        }
        assert_eq!(line_up(server.simulation().world()) != before, has_begun);
    }
    Ok(())
}

#[test]
fn a_person_who_only_looks_around_is_not_overrun() -> Result {
    for (level, seat) in [("court.toml", Seat(0)), ("court.toml", Seat(1)), ("ramps.toml", Seat(0))]
    {
        let mut sim = start(level);
        let mut driver = Local::new();
        for (filled, bot) in bot::bots(sim.world()).into_iter().filter(|(own, _)| *own != seat) {
            driver.assign_as(filled, Occupant::FillerBot, bot);
        }
        sim.join(seat, Name("Ada".into()))?;
        let opponents = arena::pitch::Team::of(seat).opponent();
        for _ in 0..45 {
            driver.run_ticks(&mut sim, SECOND)?;
            let score = *sim.world().resource::<Score>()?;
            assert!(score.lead_of(opponents) <= 6, "{level}: {score:?} at tick {}", sim.tick());
        }
        println!("{level} {}", score::outcome(sim.world()));
        assert_eq!(score::headline(sim.world()), "Still playing");
    }
    Ok(())
}
