//! A small game with a little of everything. The fuzz targets use it too.

use tickwright_core::math::{Transform, UVec2};
use tickwright_core::*;
use tickwright_net::Sharing;

pub const SIGHT: f64 = 30.0;
/// Of a place, under [`rounded_rules`].
pub const PRECISION: f64 = 0.02;
pub const SEED: &str = "a secret";
pub const FIRE: u8 = 0;

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Owner(pub Seat);
/// A player's body. It moves by a metre a tick, each way that its stick says.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Walker;
/// It flies east by two metres a tick, until this tick.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Bolt(pub u64);
/// It goes round and round, by half a metre a tick.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Sheep(pub String);
#[derive(State, Clone, Debug, PartialEq)]
pub struct Purse(pub u64);
#[derive(State, Clone, Debug, PartialEq)]
pub struct Plan(pub u64);
#[derive(State, Clone, Debug, PartialEq)]
pub struct Follows(pub u8);
#[derive(State, Clone, Debug, PartialEq)]
pub struct Grass(pub u16);
#[derive(State, Clone, Debug, PartialEq)]
pub struct Name(pub String);

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub struct Stick {
    pub way: [i8; 2],
    pub buttons: Buttons,
}

#[derive(State, Clone, Debug, PartialEq)]
pub enum Act {
    /// Who, and their count of these.
    Sign(u32, u32),
    Despawn(Entity),
    Panic,
    End,
}

/// Each [`Act::Sign`] that has run.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Signature(pub u32, pub u32);

/// An event of every third tick, with its number.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Chime(pub u64);
#[derive(State, Clone, Debug, PartialEq)]
pub struct Fired;

#[derive(State, Clone)]
pub struct Open;

impl Phase for Open {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        match (command.joined(), command.left(), command.get()) {
            (Some(seat), ..) if walker(world, seat).is_none() => {
                world.spawn((Walker, Owner(seat), at(f64::from(seat.0) * 5.0, 0.0), Purse(7)))?;
            }
            (_, Some(seat), _) => _ = walker(world, seat).map(|own| world.despawn(own)),
            (.., Some(Act::Sign(who, count))) => world.paged_vec_mut()?.push(Signature(who, count)),
            (.., Some(Act::Despawn(entity))) => _ = world.despawn(entity)?,
            (.., Some(Act::Panic)) => std::panic::resume_unwind(Box::new("a bad command")),
            (.., Some(Act::End)) => return Ok(Next::done()),
            _ => {}
        }
        Ok(Next::stay())
    }
}

pub fn at(x: f64, y: f64) -> Transform {
    Transform { translation: math::DVec3::new(x, y, 0.0), ..Transform::default() }
}

pub fn walker(world: &World, seat: Seat) -> Option<Entity> {
    world
        .entities()
        .find(|own| world.get::<Walker>(*own).is_some() && world.get(*own) == Some(&Owner(seat)))
}

fn walk(
    walker: Entity,
    (_, owner, place): (&Walker, &Owner, &mut Transform),
    sticks: Inputs<Stick>,
    tick: Tick,
    mut deferred: Deferred,
) {
    let Some(stick) = sticks.get(owner.0) else { return };
    place.translation += math::DVec3::new(stick.way[0].into(), stick.way[1].into(), 0.0);
    if stick.buttons.pressed(FIRE) {
        deferred.spawn((Bolt(tick.number() + 20), *owner, *place));
        deferred.emit(Event::new(Fired).by(walker));
    }
}

fn fly(
    bolt: Entity,
    (Bolt(until), place): (&Bolt, &mut Transform),
    tick: Tick,
    mut deferred: Deferred,
) {
    place.translation.x += 2.0;
    if tick.number() >= *until {
        deferred.despawn(bolt);
    }
}

fn graze(_: Entity, (_, place): (&Sheep, &mut Transform)) {
    place.translation.x =
        if place.translation.x >= 100.0 { -100.0 } else { place.translation.x + 0.5 };
}

/// Sheep come and go, and follow each other.
fn husband(world: &mut World) -> Result {
    let tick = world.tick().number();
    if tick.is_multiple_of(3) {
        world.emit(Chime(tick))?;
    }
    let flock: Vec<_> = world.query::<&Sheep, ()>()?.iter().map(|(sheep, _)| sheep).collect();
    if tick.is_multiple_of(10) && flock.len() > 1 {
        let [gone, leader] = [(); 2].map(|()| world.random().pick(&flock).copied());
        let (gone, leader, x) = (gone?, leader?, world.random().range(-100.0..100.0)?);
        let lamb = world.spawn((
            Sheep("b".repeat(tick as usize % 7)),
            at(x, 9.0),
            Plan(tick),
            Tag::new("lamb"),
        ))?;
        world.relate(lamb, Follows(tick as u8), leader).and(world.relate(
            leader,
            Follows(0),
            lamb,
        ))?;
        world.despawn(gone)?;
        // It wraps, since an altered snapshot can put any value in a cell.
        world
            .grid_mut::<Grass>()?
            .get_mut(tick as u32 % 30, 19)
            .into_iter()
            .for_each(|cell| cell.0 = cell.0.wrapping_add(1));
    }
    Ok(())
}

/// Everything is seen, and nothing predicted.
pub fn open_rules() -> Rules {
    let rules = Rules::new()
        .game("yard")
        .first_phase(Open)
        .system(husband)
        .each(walk)
        .each(fly)
        .each(graze);
    let rules = rules
        .command::<Act>()
        .join_data::<Name>()
        .event::<Chime>()
        .event::<Fired>()
        .paged_vec::<Signature>();
    rules
        .component::<Purse>()
        .component::<Plan>()
        .relation::<Follows>()
        .grid::<Grass>()
        .owned_by(|owner: &Owner| owner.0)
}

pub fn rules() -> Rules {
    open_rules().visible_within(SIGHT).owner_only::<Purse>().server_only::<Plan>().predict_owned()
}

pub fn rounded_rules() -> Rules {
    rules().transform_precision(PRECISION, 0.001)
}

pub fn start(rules: Rules, sheep: u32) -> Simulation {
    let fill = move |world: &mut World| {
        world.reset_grid(UVec2::new(30, 20), |x, y| Grass((x * y) as u16))?;
        (0..sheep).try_for_each(|nth| {
            let place =
                at(world.random().range(-100.0..100.0)?, world.random().range(-20.0..20.0)?);
            world.spawn((Sheep("dolly".into()), place, Plan(nth.into()))).map(drop)
        })
    };
    Setup::new(TickRate::hz(20), rules).seed(SEED).fill(fill).build("yard").unwrap()
}

/// Walks about, and fires now and then.
pub fn wanderer(seed: u32) -> impl Feed {
    let (mut random, mut stick) = (Random::new(seed), Stick::default());
    move |controls: &mut Controls<'_>| {
        if random.chance(0.1)? {
            stick.way = [random.whole(-1..=1)?, random.whole(-1..=1)?];
        }
        if random.chance(0.05)? {
            stick.buttons.press(FIRE);
            stick.buttons.release(FIRE);
        }
        controls.set_input(Stick { way: stick.way, buttons: stick.buttons.take() })
    }
}
