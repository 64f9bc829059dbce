//! Two runners jump for coins.

use tickwright::engine::{Action, Bindings, Engine, Key, Pad, Player};
use tickwright::maps::Maps;
use tickwright::math::DVec2;
use tickwright::physics2d::{Body, Collider, Physics, Platformer, Velocity};
use tickwright::render::egui::{Color32, RichText};
use tickwright::render::{Camera2d, Screen};
use tickwright::scene::{Assets, Sprite};
use tickwright::tiles::Tiles;
use tickwright::{Frame, Front, embed_folder, prelude::*};

/// It is cut into frames of 16 pixels by 16, which are numbered row by row.
const SHEET: &str = "sprites.png#16x16";
/// Whoever first has so many coins wins.
const GOAL: u32 = 20;

/// A player's input in each tick.
#[derive(State, Clone, Copy, Default)]
struct Intent {
    run: f32,
    jump: bool,
    drop: bool,
}

#[derive(State, Clone, Default)]
struct Racer {
    seat: Seat,
    coins: u32,
}

/// A coin is gone while this runs.
#[derive(State, Clone, Default)]
struct Taken(Timer);

// The map's objects name these classes.

#[derive(Class)]
struct Runner {
    transform: Transform,
    sprite: Sprite,
    collider: Collider,
    body: Platformer,
    racer: Racer,
}

#[derive(Class)]
struct Coin {
    transform: Transform,
    sprite: Sprite,
    taken: Taken,
}

#[derive(Class)]
struct Lift {
    transform: Transform,
    sprite: Sprite,
    collider: Collider,
    body: Body,
    velocity: Velocity,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            transform: Transform::IDENTITY,
            sprite: Sprite::new(SHEET),
            collider: Collider::capsule(0.33, 0.9),
            body: Platformer::default(),
            racer: Racer::default(),
        }
    }
}

impl Default for Coin {
    fn default() -> Self {
        let sprite = Sprite::new(SHEET).playing("8-11");
        Self { transform: Transform::IDENTITY, sprite, taken: Taken::default() }
    }
}

impl Default for Lift {
    fn default() -> Self {
        Self {
            transform: Transform::IDENTITY,
            sprite: Sprite::new(SHEET).frame(12).sized(Vec2::new(3.0, 1.0)),
            collider: Collider::rectangle(Vec2::new(3.0, 0.3)).one_way(),
            body: Body::kinematic(),
            velocity: Velocity::ZERO,
        }
    }
}

fn rules() -> Rules {
    let plugins = Rules::new().plugin(Maps::new()).plugin(Physics::new());
    let classes = plugins.class::<Runner>().class::<Coin>().class::<Lift>();
    // Who gets a coin is for the server to say.
    let game = classes.each(run).system(shuttle).each(collect).never_predicted().first_phase(Race);
    // Over a network, each player is shown their own runner at once.
    game.owned_by(|racer: &Racer| racer.seat).predict_owned().transform_precision(0.01, 0.01)
}

fn run(
    _: Entity,
    (racer, body, sprite): (&Racer, &mut Platformer, &mut Sprite),
    intents: Inputs<Intent>,
    tick: Tick,
) {
    let intent = intents.get(racer.seat).map_or_else(Intent::default, |intent| **intent);
    // A player may send anything, even a NaN.
    body.run = if intent.run.is_finite() { intent.run.clamp(-1.0, 1.0) } else { 0.0 };
    body.jump = intent.jump;
    body.drop_through = intent.drop;

    let [standing, running, jumping] =
        if racer.seat == Seat(0) { ["0-0", "1-2", "3-3"] } else { ["4-4", "5-6", "7-7"] };
    let on_foot = if body.run == 0.0 { standing } else { running };
    sprite.play(if body.is_grounded() { on_foot } else { jumping }, tick);
    if body.run != 0.0 {
        sprite.flip_x = body.run < 0.0;
    }
}

/// Lifts go to the right for five seconds, and back.
fn shuttle(mut lifts: Query<&mut Velocity, Lift>, tick: Tick) {
    let is_going_out = (tick.number() / tick.rate().ticks_in(5.0)).is_multiple_of(2);
    lifts.each(|_, velocity| velocity.linear.x = if is_going_out { 2.2 } else { -2.2 });
}

/// The nearest runner takes a coin, which comes back in ten seconds. Only those that change are written.
fn collect(
    coin: Entity,
    (taken, sprite, place): (&Taken, &Sprite, &Transform),
    mut runners: Query<(&mut Racer, &Transform)>,
    tick: Tick,
    mut deferred: Deferred,
) {
    if taken.0.is_running(tick) {
        return;
    }
    let gaps =
        runners.iter().map(|(own, (_, at))| (own, at.translation.distance(place.translation)));
    let nearest = gaps.filter(|(_, gap)| *gap < 0.8).min_by(|a, b| math::total_cmp(a.1, b.1));
    if let Some((racer, _)) = nearest.and_then(|(runner, _)| runners.get_mut(runner)) {
        racer.coins += 1;
        deferred.insert(coin, Taken(Timer::delay(tick, 10.0)));
        deferred.insert(coin, sprite.clone().coloured(sprite.colour.with_alpha(0)));
    } else if taken.0.rings(tick) {
        deferred.insert(coin, sprite.clone().coloured(sprite.colour.with_alpha(255)));
    }
}

/// The game is over when this phase is.
#[derive(State, Clone)]
struct Race;

impl Phase for Race {
    fn tick(&mut self, world: &mut World) -> Result<Next> {
        let is_won = world.query::<&Racer, ()>()?.iter().any(|(_, racer)| racer.coins >= GOAL);
        Ok(if is_won { Next::done() } else { Next::stay() })
    }
}

/// Plays a seat that no person has. It goes for the nearest coin, but leaves the high ones to people.
fn bot(controls: &mut Controls) -> Result {
    let (world, tick) = (controls.world(), controls.world().tick());
    let Some(runner) = world.entity_of(controls.seat()) else { return Ok(()) };
    let (place, body) = (world.require::<Transform>(runner)?, world.require::<Platformer>(runner)?);
    let coins = world.query::<(&Taken, &Transform), ()>()?;
    let there = coins.iter().filter(|(_, (taken, _))| !taken.0.is_running(tick));
    let low = there.filter(|(_, (_, coin))| coin.translation.y < 8.0);
    let ways = low.map(|(_, (_, coin))| (coin.translation - place.translation).as_vec3());
    let way = ways.min_by(|a, b| math::total_cmp(a.length(), b.length())).unwrap_or_default();
    // The button has to be let go between jumps.
    let can_jump = body.velocity.y > 0.0 || tick.number().is_multiple_of(10);
    let is_under_it = way.y > 0.5 && way.x.abs() < 4.0;
    let jump = can_jump && (is_under_it || body.wall().is_some());
    controls.set_input(Intent { run: 0.7 * way.x.clamp(-1.0, 1.0), jump, drop: way.y < -1.0 })
}

fn scores(world: &World) -> String {
    let Ok(racers) = world.query::<&Racer, ()>() else { return String::new() };
    let score = |(runner, racer): (_, &Racer)| match racer.coins {
        GOAL.. => format!("{} has won", world.id(runner)),
        coins => format!("{} has {coins} of {GOAL}", world.id(runner)),
    };
    racers.iter().map(score).collect::<Vec<_>>().join("; ")
}

#[derive(State, Action, Clone, Copy)]
enum Act {
    Run,
    Up,
    Jump,
}

/// What a person sees and does. None of it is state.
struct Desk {
    player: Player<Act>,
    camera: Camera2d,
}

impl Front for Desk {
    fn new(engine: &Engine, _: &Screen) -> Result<Self> {
        let keys = Bindings::new()
            .bind_axis("play", Act::Run, Key::KeyD, Key::KeyA)
            .bind("play", Act::Run, Pad::LeftX)
            .bind_negative("play", Act::Up, Key::KeyS)
            .bind("play", Act::Up, Pad::LeftY)
            .bind("play", Act::Jump, Key::Space)
            .bind("play", Act::Jump, Pad::South)
            .label([Act::Run], "run")
            .label([Act::Up], "drop down")
            .label([Act::Jump], "jump");
        Ok(Self { player: engine.player(keys, None), camera: Camera2d::new(DVec2::splat(15.0)) })
    }

    fn feed(&mut self) -> Box<dyn Feed> {
        let player = self.player.clone();
        Box::new(move |controls: &mut Controls| {
            let keys = player.take();
            let jump = keys.buttons.is_down(Act::Jump) || keys.buttons.pressed(Act::Jump);
            let drop = keys.value(Act::Up) < -0.7;
            controls.set_input(Intent { run: keys.value(Act::Run), jump, drop })
        })
    }

    fn frame(&mut self, frame: Frame<'_>) -> Result {
        let world = frame.simulation.world();
        frame.ui.heading(RichText::new(scores(world)).color(Color32::BLACK));
        let runner = world.entity_of(frame.seat.unwrap_or_default());
        if let Some(place) = runner.and_then(|runner| frame.simulation.blended::<Transform>(runner))
        {
            self.camera.target = place.translation.truncate();
        }
        self.camera.bounds = Some([DVec2::ZERO, Tiles::of(world)?.map().extent()]);
        self.camera.apply(frame.scene, frame.screen.scene_size(), frame.seconds.into())
    }
}

fn assets() -> Assets {
    Assets::embedded(embed_folder!("../assets"))
}

fn main() -> std::process::ExitCode {
    let game = Game::with_assets(env!("CARGO_BIN_NAME"), rules(), assets(), "hills.tmx");
    let game = game.front::<Desk>().outcome(scores);
    // A server does not let its bots race until somebody has come.
    let game = game.hosting(|hosting| hosting.seats(2).wait_for(1));
    game.bots(|_| vec![(Seat(0), bot), (Seat(1), bot)]).run()
}

#[test]
fn a_bot_wins_the_same_way_after_a_rewind_or_a_load() -> Result {
    let level = pollster::block_on(tickwright::engine::read_level(&assets(), "hills.tmx"))?;
    let mut sim = level.build(rules())?;
    let mut driver = tickwright::Local::new();
    driver.assign(Seat(0), bot);
    let finding = tickwright::Checker::new(&mut sim)?.run_ticks(&mut driver, 300)?;
    assert!(finding.is_none(), "{finding:?}");
    driver.run_ticks(&mut sim, 6000)?;
    assert!(sim.is_over() && scores(sim.world()).contains("has won"), "{}", scores(sim.world()));
    Ok(())
}
