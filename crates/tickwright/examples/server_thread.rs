//! A server on a thread of its own, with a client in the same process: a listen server.

use std::time::Duration;

use tickwright::Driver;
use tickwright::net::{Joining, Server, in_process};
use tickwright::prelude::*;

#[derive(State, Clone)]
struct Sheep(u32);

fn herd(arrivals: Commands<Sheep>, mut flock: ResMut<Sheep>) {
    flock.0 += arrivals.iter().map(|(_, sheep)| sheep.0).sum::<u32>();
}

fn main() -> Result {
    let rules = Rules::new().resource(Sheep(0)).system(herd);
    let (host, guest) = in_process();
    let mut server = Server::new(rules.clone(), host)?;
    let remote = server.remote();
    let thread = std::thread::spawn(move || server.run());

    let shepherd = |controls: &mut Controls| controls.send(Sheep(1));
    let (mut client, mut sim) = Joining::new(rules).feed(shepherd).connect(guest)?;
    while client.farewell().is_none() {
        let frame = Duration::from_millis(16);
        std::thread::sleep(frame);
        client.advance(&mut sim, frame.as_secs_f64())?;
        if sim.world().resource::<Sheep>()?.0 >= 10 {
            remote.stop();
        }
    }
    println!("{} sheep after {} ticks", sim.world().resource::<Sheep>()?.0, remote.tick());
    thread.join().map_err(|_| "the server panicked")?
}

#[test]
fn it_runs() -> Result {
    main()
}
