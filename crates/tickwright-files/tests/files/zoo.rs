//! A small game with every kind of state. The stored files are of it, so it must never change.
//! The fuzz targets use it too.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use tickwright_core::math::{UVec2, Vec2};
use tickwright_core::*;
use tickwright_files::{Recorder, Recording};

#[derive(State, Clone, Default)]
pub struct Place(pub Vec2);

#[derive(State, Clone, Default)]
pub enum Mood {
    #[default]
    Calm,
    Hungry {
        since: u64,
    },
    Following(Entity, Option<Box<Mood>>),
}

impl Behaviour for Mood {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.on(|mut me, bell: &Event<Bell>| *me = Mood::Hungry { since: bell.0.into() });
    }
}

#[derive(State, Clone)]
pub struct Species(pub Row<Diet>);

impl Default for Species {
    fn default() -> Self {
        Self(Row::named("goat"))
    }
}

#[derive(State, Clone)]
pub struct Diet(pub u8);

#[derive(Class, Default)]
#[class(tags("animal"))]
pub struct Animal {
    pub place: Place,
    pub species: Species,
    #[class(behaviour)]
    pub mood: Mood,
}

#[derive(State, Clone)]
pub struct Likes(pub i16);
#[derive(State, Clone)]
pub struct Grass(pub u8);
#[derive(State, Clone)]
pub struct Obituary(pub String, pub f64);
#[derive(State, Clone, Default)]
pub struct Books(pub BTreeMap<String, u128>);
#[derive(State, Clone)]
pub struct Bell(pub u32);
#[derive(State, Clone)]
pub struct Breed(pub char);
#[derive(State, Clone)]
pub struct Whistle(pub f32);
#[derive(State, Clone)]
pub struct Keeper(pub String);
#[derive(State, Clone)]
pub struct Open(pub u32);

impl Phase for Open {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        let Some(Breed(letter)) = command.get() else { return Ok(Next::stay()) };
        self.0 = self.0.wrapping_add(1);
        let herd: Vec<_> = world.of_class::<Animal>().collect();
        let young = world.spawn((Animal::default(), Id::new(format!("{letter}{}", self.0))))?;
        if let Ok(&elder) = world.random().pick(&herd) {
            let fondness = world.random().whole(-9..=9)?;
            world.relate(elder, Likes(fondness), young)?;
            world.insert(young, Mood::Following(elder, Some(Box::default())))?;
            world.relate(young, ChildOf, elder)?;
        }
        if herd.len() > 6 {
            world.despawn(herd[3])?;
        }
        Ok(Next::stay())
    }
}

/// Opaque state that reaches the world.
#[derive(Clone)]
pub struct Weather(u8);

impl Opaque for Weather {
    const NAME: &'static str = "weather";
    const VERSION: &'static str = "1";

    fn rebuild(_: &World) -> Self {
        Self(0)
    }
    fn save(&self) -> Vec<u8> {
        vec![self.0]
    }
    fn load(bytes: &[u8]) -> Result<Self> {
        bytes.first().map(|byte| Self(*byte)).ok_or("it is empty".into())
    }
}

fn wander(
    _: Entity,
    place: &mut Place,
    whistles: Inputs<Whistle>,
    mut random: ResMut<Random>,
) -> Result {
    place.0 += Vec2::new(random.range(-1.0..1.0)?, whistles.iter().map(|whistle| whistle.0).sum());
    Ok(())
}

fn graze(
    herd: Query<&Species>,
    diets: &Table<Diet>,
    mut grass: GridMut<Grass>,
    mut weather: OpaqueMut<Weather>,
) -> Result {
    weather.0 = weather.0.wrapping_mul(5).wrapping_add(1);
    for (animal, species) in &herd {
        let bite = diets.get(species.0)?.0 ^ weather.0;
        grass.get_mut(animal.number() as u32 % 3, 1).into_iter().for_each(|cell| cell.0 ^= bite);
    }
    Ok(())
}

fn mourn(
    gone: Query<&Place, Out<Animal>>,
    mut list: PagedVecMut<Obituary>,
    mut deferred: Deferred,
) {
    for (animal, place) in &gone {
        list.push(Obituary(format!("№{}", animal.number()), f64::from(place.0.x) / 3.0));
        deferred.emit(Bell(animal.number() as u32));
    }
}

fn keep_books(
    new: Query<Pair<&Likes>, In<Pair<Likes>>>,
    moved: Query<(), Changed<Mood>>,
    mut books: ResMut<Books>,
) {
    let total = books.0.entry("friendships".into()).or_insert(u128::MAX / 3);
    new.iter().for_each(|(_, likes)| *total = total.wrapping_add_signed(likes.0.into()));
    *total = total.wrapping_add(moved.count() as u128);
}

pub fn rules() -> Rules {
    Rules::new()
        .game("zoo")
        .table([("goat", Diet(3)), ("yak", Diet(7))])
        .class::<Animal>()
        .resource(Books::default())
        .command::<Breed>()
        .join_data::<Keeper>()
        .first_phase(Open(0))
        .system(graze)
        .system(mourn)
        .system(keep_books)
        .each(wander)
}

pub fn setup(rules: Rules) -> Setup {
    Setup::new(TickRate::hz(20), rules).seed("noon").fill(|world| {
        world.reset_grid(UVec2::new(3, 2), |x, _| Grass(x as u8))?;
        world.spawn(Animal { species: Species(Row::named("yak")), ..Animal::default() }).map(drop)
    })
}

pub fn start() -> Simulation {
    setup(rules()).build("zoo").unwrap()
}

/// Does what the keeper does before the next tick, which depends only on its number.
pub fn tend(sim: &mut Simulation) -> Result {
    let tick = sim.tick();
    match tick % 7 {
        0 => sim.join(Seat(0), Keeper("Åsa \"\n".into()))?,
        2 | 5 => sim.send(Seat(0), Breed('ß'))?,
        3 => sim.world_mut().emit(Bell(tick as u32))?,
        _ => sim.set_input(Seat(0), Whistle(tick as f32 / 10.0))?,
    }
    if tick % 11 == 10 {
        sim.spawn((Place(Vec2::NEG_INFINITY), Tag::new("litter")))?;
    }
    Ok(())
}

pub fn play(sim: &mut Simulation, ticks: u64) {
    (0..ticks).for_each(|_| assert_eq!(tend(sim).and_then(|()| sim.run_ticks(1)).unwrap(), 1));
}

/// The zoo at a moment when there is something of every sort, with edits, a command and an input
/// pending.
pub fn busy() -> Simulation {
    let mut sim = start();
    play(&mut sim, 24);
    tend(&mut sim).unwrap();
    sim.world_mut().despawn(Entity::from_number(4)).unwrap();
    sim.spawn(Animal::default()).unwrap();
    sim.world_mut().grid_mut::<Grass>().unwrap().get_mut(2, 0).unwrap().0 = 99;
    sim.send(None, Breed('z')).and(sim.set_input(Seat(1), Whistle(-0.0))).unwrap();
    sim
}

/// Bytes that can be read while a recorder is writing them.
#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<Vec<u8>>>);

impl Tape {
    pub fn record(recording: Recording, sim: &mut Simulation) -> (Self, Recorder) {
        let tape = Self::default();
        (tape.clone(), recording.to_writer(tape, sim).unwrap())
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A finished replay of so many more ticks.
pub fn record(recording: Recording, sim: &mut Simulation, ticks: u64) -> Vec<u8> {
    let (tape, recorder) = Tape::record(recording, sim);
    play(sim, ticks);
    recorder.finish(sim).unwrap();
    tape.bytes()
}
