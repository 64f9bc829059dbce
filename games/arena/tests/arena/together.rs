//! Over a simulated network.

use std::sync::mpsc;

use arena::bot;
use arena::controls::Act;
use arena::pitch::Crate;
use arena::runners::Intent;
use arena::shots::{MUZZLE, Shot};
use tickwright::Driver;
use tickwright::net::{Client, Conditions, Hosting, Joining, Mode, Server, SimulatedNetwork};
use tickwright::physics::Velocity;
use tickwright::prelude::*;

use crate::{place, start, tap};

const FRAME: f64 = 1.0 / 60.0;

struct Match {
    network: SimulatedNetwork,
    server: Server,
    guests: Vec<(Client, Simulation)>,
}

impl Match {
    fn new(hosting: Hosting, conditions: Conditions) -> Result<Self> {
        let network = SimulatedNetwork::new(1);
        network.set_conditions(conditions);
        let server = hosting.start(start("court.toml"), network.server())?;
        Ok(Self { network, server, guests: Vec::new() })
    }

    fn join(&mut self, feed: impl Feed + 'static) -> Result {
        let joining = Joining::new(arena::rules()).test_bot().feed(feed);
        self.guests.push(joining.connect(self.network.client())?);
        Ok(())
    }

    fn run(&mut self, frames: u32) -> Result {
        for _ in 0..frames {
            self.network.advance(FRAME);
            self.guests
                .iter_mut()
                .try_for_each(|(client, sim)| client.advance(sim, FRAME).map(drop))?;
            self.server.step()?;
        }
        Ok(())
    }

    fn tumbling(&self) -> usize {
        let world = self.server.simulation().world();
        let is_tumbling = |piece: &Entity| {
            world.get::<Velocity>(*piece).is_some_and(|own| own.angular.length() > 0.5)
        };
        world.of_class::<Crate>().filter(is_tumbling).count()
    }
}

#[test]
fn a_client_that_joins_in_mid_collision_stays_equal_to_the_server_through_a_change_of_level()
-> Result {
    let hosting = Hosting::new().mode(Mode::Inputs).bots(bot::bots);
    let mut game = Match::new(hosting, Conditions::new().delay(0.03).loss(0.05))?;
    // The match waits for a first player.
    game.join(bot::play)?;
    while game.tumbling() < 4 {
        game.run(1)?;
        assert!(game.server.simulation().tick() < 1000);
    }
    game.join(bot::play)?;
    while !game.guests[1].0.is_playing() {
        game.run(1)?;
    }
    assert!(game.tumbling() > 0);
    game.run(240)?;
    game.server.switch(start("ramps.toml"), true)?;
    game.run(120)?;
    game.server.close()?;
    game.run(60)?;

    let (client, sim) = &mut game.guests[1];
    assert!(client.stats().rollbacks > 10 && client.stats().desyncs == 0);
    assert_eq!((sim.name(), sim.tick() > 60), ("ramps", true));
    assert_eq!(sim.hash(), game.server.simulation_mut().hash());
    Ok(())
}

#[test]
fn in_state_sync_a_player_among_five_bots_is_sent_at_most_15_kb_a_second() -> Result {
    const SECONDS: u32 = 15;
    let mut game = Match::new(Hosting::new().bots(bot::bots), Conditions::new().delay(0.05))?;
    game.join(bot::play)?;
    game.run(60 * SECONDS)?;
    let bytes_per_second = game.guests[0].0.stats().bytes_in / u64::from(SECONDS);
    assert!((5000..=15_000).contains(&bytes_per_second), "{bytes_per_second}");
    Ok(())
}

#[test]
fn in_state_sync_a_shot_at_where_a_runner_is_on_screen_hits_though_it_has_run_on() -> Result {
    let mut game = Match::new(Hosting::new(), Conditions::new().delay(0.1))?;
    let (sender, shots) = mpsc::channel();
    game.server.simulation().bus().subscribe(move |shot: &Event<Shot>| _ = sender.send(*shot));
    let sniper = |controls: &mut Controls| {
        let on_screen =
            |seat| controls.blended::<Transform>(controls.world().entity_of(Seat(seat))?);
        let Some((own, target)) = on_screen(0).zip(on_screen(1)) else { return Ok(()) };
        let aim = (target.translation - own.translation - MUZZLE).as_vec3();
        let is_time = target.translation.z > 3.0 && target.translation.z < 4.0;
        let run = if own.translation.x < 6.0 { Vec3::X } else { Vec3::ZERO };
        controls.set_input(Intent::new(
            run,
            aim,
            if is_time { tap(Act::Shoot) } else { Buttons::default() },
        ))
    };
    let hare = |controls: &mut Controls| {
        let run = if controls.world().tick().number() > 300 { Vec3::Z } else { Vec3::ZERO };
        controls.set_input(Intent::new(run, Vec3::X, Buttons::default()))
    };
    game.join(sniper)?;
    game.run(30)?;
    game.join(hare)?;

    let shot = loop {
        game.run(1)?;
        assert!(game.server.simulation().tick() < 600);
        if let Ok(shot) = shots.try_recv() {
            break shot;
        }
    };
    let world = game.server.simulation().world();
    let hare = world.entity_of(Seat(1)).unwrap();
    assert_eq!(shot.target, Some(hare));
    assert!(place(world, hare).distance(shot.to) > 1.2);
    Ok(())
}
