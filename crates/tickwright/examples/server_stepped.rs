//! A server that is stepped from its client's loop. There is no thread and no clock.

use tickwright::Driver;
use tickwright::net::{Joining, Server, in_process};
use tickwright::prelude::*;

#[derive(State, Clone)]
struct Guess(u32);

/// The game is over when a player has guessed this.
#[derive(State, Clone)]
struct Riddle(u32);

impl Phase for Riddle {
    fn command(&mut self, _: &mut World, command: &Command) -> Result<Next> {
        let is_right = command.get().is_some_and(|Guess(guess)| guess == self.0);
        Ok(if is_right { Next::done() } else { Next::stay() })
    }
}

fn main() -> Result {
    let rules = Rules::new().command::<Guess>().first_phase(Riddle(7));
    let (host, guest) = in_process();
    let mut server = Server::new(rules.clone(), host)?;
    let (mut client, mut sim) = Joining::new(rules).connect(guest)?;

    let mut guesses = 0..;
    while server.step()? {
        if client.is_playing() {
            sim.send(client.seats()[0], Guess(guesses.next().unwrap_or(0)))?;
        }
        client.advance(&mut sim, server.simulation().rate().tick_seconds())?;
    }
    println!("guessed in {} ticks", server.simulation().tick());
    Ok(())
}

#[test]
fn it_runs() -> Result {
    main()
}
