//! Runners race each other to coins.

use tickwright::engine::{Action, Bindings, Engine, Key, Player};
use tickwright::render::{Orbit, Screen};
use tickwright::scene::Visual;
use tickwright::{Frame, Front, prelude::*};

const LEVEL: &str = include_str!("../yard.toml");
/// In metres: how far the yard reaches from its middle, and how far one runs in a second.
const EDGE: f64 = 9.0;
const SPEED: f64 = 6.0;

/// A player's input in each tick: the way that they want to go.
#[derive(State, Clone, Default)]
struct Heading(DVec3);

#[derive(State, Clone, Default)]
struct Racer {
    seat: Seat,
    coins: u32,
}

#[derive(Class, Default)]
struct Runner {
    transform: Transform,
    visual: Visual,
    racer: Racer,
}

#[derive(Class, Default)]
struct Coin {
    transform: Transform,
    visual: Visual,
}

#[derive(Class, Default)]
struct Prop {
    transform: Transform,
    visual: Visual,
}

fn rules() -> Rules {
    let classes = Rules::new().class::<Runner>().class::<Coin>().class::<Prop>();
    // Who gets a coin, and where it goes next, is for the server to say.
    let game = classes.system(run).system(collect).never_predicted();
    // Over a network, each player is shown their own runner at once, and the rest to within 5 mm.
    game.owned_by(|racer: &Racer| racer.seat).predict_owned().transform_precision(0.005, 0.001)
}

fn run(mut runners: Query<(&Racer, &mut Transform)>, headings: Inputs<Heading>, tick: Tick) {
    runners.each(|_, (racer, place)| {
        // A player may send anything, so only its direction counts.
        let way = headings.get(racer.seat).map_or(DVec3::ZERO, |way| way.0.normalize_or_zero());
        let corner = DVec3::new(EDGE, 0.0, EDGE);
        let step = way * SPEED * f64::from(tick.seconds());
        place.translation = (place.translation + step).clamp(-corner, corner);
    });
}

fn collect(
    mut runners: Query<(&mut Racer, &Transform)>,
    mut coins: Query<&mut Transform, Coin>,
    mut random: ResMut<Random>,
) -> Result {
    coins.try_each(|_, coin| {
        runners.try_each(|_, (racer, place)| {
            if place.translation.distance(coin.translation) < 1.0 {
                racer.coins += 1;
                coin.translation.x = random.range(-EDGE..EDGE)?;
                coin.translation.z = random.range(-EDGE..EDGE)?;
            }
            Ok(())
        })
    })
}

/// Plays a seat that no person has. It goes for the nearest coin.
fn bot(controls: &mut Controls) -> Result {
    let world = controls.world();
    let Some(runner) = world.entity_of(controls.seat()) else { return Ok(()) };
    let place = world.get::<Transform>(runner).ok_or("a runner has no place")?;
    let coins = world.query::<&Transform, Coin>()?;
    let ways = coins.iter().map(|(_, coin)| coin.translation - place.translation);
    let nearest = ways.min_by(|a, b| math::total_cmp(a.length(), b.length()));
    controls.set_input(Heading(nearest.unwrap_or_default()))
}

fn scores(world: &World) -> String {
    let Ok(racers) = world.query::<&Racer, ()>() else { return String::new() };
    let score = |(_, racer): (_, &Racer)| format!("seat {} has {}", racer.seat.0, racer.coins);
    racers.iter().map(score).collect::<Vec<_>>().join("; ")
}

#[derive(State, Action, Clone, Copy)]
enum Act {
    Right,
    Down,
}

/// What a person sees and does. None of it is state.
struct Desk(Player<Act>);

impl Front for Desk {
    fn new(engine: &Engine, _: &Screen) -> Result<Self> {
        let keys = Bindings::new()
            .bind_axis("play", Act::Right, Key::KeyD, Key::KeyA)
            .bind_axis("play", Act::Down, Key::KeyS, Key::KeyW)
            .label([Act::Right, Act::Down], "run");
        Ok(Self(engine.player(keys, None)))
    }

    fn feed(&mut self) -> Box<dyn Feed> {
        let player = self.0.clone();
        Box::new(move |controls: &mut Controls| {
            let keys = player.take();
            let way = Vec3::new(keys.value(Act::Right), 0.0, keys.value(Act::Down));
            controls.set_input(Heading(way.into()))
        })
    }

    fn frame(&mut self, frame: Frame<'_>) -> Result {
        frame.ui.heading(scores(frame.simulation.world()));
        Orbit::new(DVec3::ZERO, 28.0).pitch(-1.0).apply(frame.scene)
    }
}

fn main() -> std::process::ExitCode {
    let game = Game::new(env!("CARGO_BIN_NAME"), rules(), LEVEL).front::<Desk>().outcome(scores);
    game.bots(|_| vec![(Seat(0), bot), (Seat(1), bot)]).hosting(|hosting| hosting.seats(2)).run()
}

#[test]
fn bots_collect_coins_the_same_way_after_a_rewind_or_a_load() -> Result {
    let mut sim = Level::parse(LEVEL, "yard.toml")?.build(rules())?;
    let mut driver = tickwright::Local::new();
    driver.assign(Seat(0), bot);
    let finding = tickwright::Checker::new(&mut sim)?.run_ticks(&mut driver, 300)?;
    assert!(finding.is_none(), "{finding:?}");
    driver.run_ticks(&mut sim, 300)?;
    assert!(sim.world().query::<&Racer, ()>()?.iter().any(|(_, racer)| racer.coins > 1));
    Ok(())
}
