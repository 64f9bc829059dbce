//! A server and a predicting client over the network.
//!
//! With no argument it runs both, over loopback. With a join address it is another client.

use std::time::Duration;

use tickwright::Driver;
use tickwright::net::{Certificate, Hosting, JoinAddress, Joining, WebClient, WebHost};
use tickwright::prelude::*;

#[derive(State, Clone)]
struct Runner(Seat);

#[derive(State, Clone)]
struct Race;

impl Phase for Race {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        if let Some(seat) = command.joined() {
            world.spawn((Runner(seat), Transform::default()))?;
        }
        Ok(Next::stay())
    }
}

fn run(
    _: Entity,
    (runner, place): (&Runner, &mut Transform),
    buttons: Inputs<Buttons>,
    tick: Tick,
) {
    if buttons.get(runner.0).is_some_and(|buttons| buttons.is_down(0)) {
        place.translation.x += 5.0 * f64::from(tick.seconds());
    }
}

fn rules() -> Rules {
    Rules::new().first_phase(Race).each(run).owned_by(|runner: &Runner| runner.0).predict_owned()
}

fn play(address: &JoinAddress) -> Result {
    let mut pad = Buttons::default();
    pad.press(0);
    let joining =
        Joining::new(rules()).feed(move |controls: &mut Controls| controls.set_input(pad.take()));
    let (mut client, mut sim) = joining.connect(WebClient::connect(address)?)?;
    while client.farewell().is_none() {
        let frame = Duration::from_millis(16);
        std::thread::sleep(frame);
        client.advance(&mut sim, frame.as_secs_f64())?;
    }
    for (entity, Runner(seat)) in &sim.world().query::<&Runner, ()>()? {
        let metres = sim.blended::<Transform>(entity).map_or(0.0, |place| place.translation.x);
        println!("seat {} ran {metres:.1} m", seat.0);
    }
    Ok(())
}

fn host_and_play(ticks: u64) -> Result {
    let host = WebHost::listen(([127, 0, 0, 1], 0).into(), Certificate::new()?)?;
    let address = host.address().clone();
    println!("others can join at {address}");
    let sim = Simulation::new("track", TickRate::hz(30), rules())?;
    let mut server = Hosting::new().wait_for(1).stop_after(ticks).start(sim, host)?;
    let thread = std::thread::spawn(move || server.run());
    play(&address).and(thread.join().map_err(|_| "the server panicked")?)
}

#[expect(clippy::disallowed_methods, reason = "this is the command line")]
fn main() -> Result {
    std::env::args().nth(1).map_or_else(|| host_and_play(600), |address| play(&address.parse()?))
}

#[test]
fn it_runs() -> Result {
    host_and_play(15)
}
