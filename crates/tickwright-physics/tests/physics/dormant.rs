//! Seeded upsets among fixed and sleeping things. They give one hash however the ticks come to be run, and
//! leave nothing asleep that should have woken.

use std::collections::BTreeMap;

use crate::*;

const FLOOR: Entity = Entity::from_number(0);
const TICKS: u64 = 420;
/// In metres, from the middle.
const SPREAD: f64 = 7.0;

#[derive(State, Clone, Debug)]
enum Upset {
    Throw(DVec3, Vec3),
    Stack(DVec3),
    Wall(DVec3),
    SpawnAsleep(DVec3),
    Kick(Entity, Vec3),
    Drive(Entity, Vec3),
    Shift(Entity, DVec3),
    Despawn(Entity),
    Wake(Entity),
    Resize(Entity, f32),
    Freeze(Entity),
    Thaw(Entity),
    Listen(Entity),
    Unjoin(Entity),
}

/// When in its tick an upset is made.
#[derive(State, Clone, Debug)]
struct Early(Upset);
#[derive(State, Clone, Debug)]
struct Late(Upset);

impl Upset {
    fn random(random: &mut Random) -> Result<Self> {
        let entity = Entity::from_number(random.whole(1..=60)?);
        let spot = DVec3::new(random.range(-SPREAD..SPREAD)?, 0.0, random.range(-SPREAD..SPREAD)?);
        let way = Vec3::new(random.range(-1.0..1.0)?, 0.0, random.range(-1.0..1.0)?);
        Ok(match random.whole(0..=17)? {
            0 | 1 => Self::Throw(spot + DVec3::Y * 4.0, way * 25.0 - Vec3::Y * 9.0),
            2 => Self::Stack(spot + DVec3::Y * 4.0),
            3 => Self::Wall(spot),
            // Beyond the rest, so that it has room.
            4 => Self::SpawnAsleep(DVec3::new(30.0 + 2.0 * entity.number() as f64, 0.5, 0.0)),
            5 => Self::Kick(entity, way * 3000.0),
            6 | 7 => Self::Drive(entity, way * 3.0),
            8..=10 => Self::Shift(entity, way.as_dvec3() * 3.0),
            11 | 12 => Self::Despawn(entity),
            13 => Self::Wake(entity),
            14 => Self::Resize(entity, random.range(0.5..0.9)?),
            15 if way.x < 0.0 => Self::Freeze(entity),
            15 => Self::Thaw(entity),
            16 => Self::Listen(entity),
            _ => Self::Unjoin(entity),
        })
    }

    fn make(self, world: &mut World) -> Result {
        match self {
            Self::Throw(from, velocity) => {
                let stone =
                    (Body::dynamic().damping(0.5, 3.0), octahedron(0.4), Contacts::default());
                world.spawn((Transform::at(from), Velocity::linear(velocity), stone))?;
            }
            Self::Stack(foot) => _ = stack(world, foot, 2)?,
            Self::Wall(foot) => _ = world.spawn((Transform::at(foot), Collider::default()))?,
            Self::SpawnAsleep(spot) => {
                let probe = Cast::ray(spot + DVec3::Y, Vec3::NEG_Y, 1.0);
                if probe.first_in(world).is_none() {
                    world.spawn((cube(spot.x, spot.y, spot.z), Contacts::default(), Asleep))?;
                }
            }
            Self::Kick(entity, impulse) if is_dynamic(world, entity) => {
                let mut forces = Forces::default();
                forces.impulse = impulse;
                world.insert(entity, forces)?;
            }
            Self::Drive(entity, velocity) => drive(world, entity, velocity)?,
            Self::Shift(entity, offset) => {
                if let Some(place) = world.get_mut::<Transform>(entity) {
                    place.translation += offset;
                }
            }
            Self::Despawn(entity) => _ = world.despawn(entity)?,
            Self::Wake(entity) => _ = world.remove::<Asleep>(entity)?,
            Self::Resize(entity, share) => {
                if let Some(place) = world.get_mut::<Transform>(entity) {
                    place.scale *= share;
                }
            }
            Self::Freeze(entity) if is_dynamic(world, entity) => {
                world.insert(entity, Body::fixed())?;
            }
            Self::Thaw(entity) if world.get::<Body>(entity).is_some() => {
                world.insert(entity, Body::dynamic())?;
            }
            Self::Listen(entity) if world.get::<Sensor>(entity).is_some() => {
                world.insert(entity, Sensor::default())?;
            }
            Self::Listen(entity) if world.contains(entity) => {
                if !world.remove::<Contacts>(entity)? {
                    world.insert(entity, Contacts::default())?;
                }
            }
            Self::Unjoin(entity) => _ = world.remove::<Joint>(entity)?,
            Self::Kick(..) | Self::Freeze(_) | Self::Thaw(_) | Self::Listen(_) => {}
        }
        Ok(())
    }
}

fn is_dynamic(world: &World, entity: Entity) -> bool {
    world.get::<Body>(entity).is_some_and(|body| body.kind == BodyKind::Dynamic)
}

fn drive(world: &mut World, entity: Entity, velocity: Vec3) -> Result {
    if let Some(character) = world.get_mut::<Character>(entity) {
        character.wanted = velocity - Vec3::Y * 4.0;
    } else if world.get::<Body>(entity).is_some_and(|body| body.kind != BodyKind::Fixed) {
        world.insert(entity, Velocity::linear(velocity))?;
    }
    Ok(())
}

/// Stops the platforms and the characters twice a second.
fn halt(world: &mut World) -> Result {
    if !world.tick().number().is_multiple_of(30) {
        return Ok(());
    }
    world.query_mut::<(&Body, &mut Velocity), ()>()?.each(|_, (body, velocity)| {
        if body.kind == BodyKind::Kinematic {
            *velocity = Velocity::ZERO;
        }
    });
    world.query_mut::<&mut Character, ()>()?.each(|_, walker| walker.wanted = Vec3::NEG_Y * 4.0);
    Ok(())
}

/// Gives the top one.
fn stack(world: &mut World, foot: DVec3, height: u32) -> Result<Entity> {
    let mut top = Err("a stack has a height".into());
    for level in 0..height {
        let body = Body::dynamic().damping(0.3, 1.0);
        let place = Transform::at(foot + DVec3::Y * (0.5 + f64::from(level)));
        top = world.spawn((place, body, Collider::default(), Contacts::default()));
    }
    top
}

/// Stacks on the floor, on boxes, on platforms, on a child and in sensors, with joints and characters.
fn fill(world: &mut World) -> Result {
    world.spawn((at(0.0, -0.5, 0.0), Collider::cuboid(Vec3::new(320.0, 1.0, 320.0))))?;
    let slab = Collider::cuboid(Vec3::new(2.0, 0.5, 2.0));
    for row in [-5.0, 0.0, 5.0] {
        let on_slab = |x| DVec3::new(x, 0.5, row);
        world.spawn((at(-6.0, 0.25, row), slab.clone()))?;
        stack(world, on_slab(-6.0), 2)?;

        world.spawn((at(-3.0, 0.25, row), slab.clone(), Body::kinematic(), Contacts::default()))?;
        stack(world, on_slab(-3.0), 1)?;

        let parent = world.spawn(at(0.0, 0.0, row))?;
        let child = (at(0.0, 0.25, 0.0), slab.clone(), Pair::new(ChildOf, parent));
        world.spawn((child, (row == 0.0).then(Body::fixed)))?;
        let top = stack(world, on_slab(0.0), 1)?;
        world.spawn((at(0.0, 0.6, 0.0), Collider::ball(0.2), Pair::new(ChildOf, top)))?;

        world.spawn((at(3.0, 1.0, row), Collider::ball(1.8), Sensor::default()))?;
        stack(world, DVec3::new(3.0, 0.0, row), 2)?;
        let mut guard = Character::default();
        guard.wanted = Vec3::NEG_Y * 4.0;
        world.spawn((at(3.0, 2.92, row), guard, Collider::capsule(0.4, 1.8)))?;

        let beam = world.spawn((at(6.0, 5.0, row), Body::fixed()))?;
        let chain = |above| Joint::ball().to(above).anchors(Vec3::Y * 0.75, DVec3::Y * -0.75);
        let link = (Body::dynamic().damping(3.0, 3.0), Collider::default());
        let upper = world.spawn((at(6.0, 3.5, row), link.clone(), chain(beam)))?;
        world.spawn((at(6.0, 2.0, row), link, chain(upper)))?;
    }
    Ok(())
}

fn upset_rules(physics: Physics) -> Rules {
    let early = |upsets: Commands<Early>, mut deferred: Deferred| {
        for upset in upsets.iter().map(|(_, upset)| upset.0.clone()) {
            deferred.run(|world| upset.make(world));
        }
    };
    let late = |upsets: Commands<Late>, mut deferred: Deferred| {
        for upset in upsets.iter().map(|(_, upset)| upset.0.clone()) {
            deferred.run(|world| upset.make(world));
        }
    };
    yard::rules_with(physics).system(halt).system(early).system_in(Stage::Last, late)
}

fn start(physics: Physics) -> Result<Simulation> {
    setup(upset_rules(physics)).fill(fill).build("dormant")
}

/// Upsets come in bursts, with time between them for things to fall asleep again.
fn plan(seed: u32) -> Result<BTreeMap<u64, Vec<Upset>>> {
    let mut random = Random::new(seed);
    let mut plan = BTreeMap::<u64, Vec<Upset>>::new();
    let mut tick = random.whole(25..=70)?;
    while tick < TICKS {
        plan.entry(tick).or_default().push(Upset::random(&mut random)?);
        tick += *random.pick(&[0, 0, 1, 1, 3, 8, 31, 45])?;
    }
    Ok(plan)
}

/// Has this tick's upsets made as edits, before physics and after it, by turns.
fn submit(sim: &mut Simulation, plan: &BTreeMap<u64, Vec<Upset>>) -> Result {
    let tick = sim.tick();
    for (nth, upset) in plan.get(&tick).into_iter().flatten().cloned().enumerate() {
        match (tick + nth as u64) % 3 {
            0 => upset.make(sim.world_mut())?,
            1 => sim.send(Seat(0), Early(upset))?,
            _ => sim.send(Seat(0), Late(upset))?,
        }
    }
    Ok(())
}

fn reloaded(sim: &mut Simulation) -> Result<Simulation> {
    let bytes = sim.snapshot().to_bytes()?;
    setup(sim.rules()).restore(&Snapshot::from_bytes(&bytes)?)
}

/// Runs some ticks that are not to be, and takes them back.
fn stray(sim: &mut Simulation, random: &mut Random) -> Result {
    let now = sim.tick();
    if random.whole(0..=1)? == 0 {
        let first = random.whole(1..=50)?;
        sim.begin_prediction((first..first + 10).map(Entity::from_number))?;
    }
    for _ in 0..3 {
        sim.send(Seat(0), Early(Upset::random(random)?))?;
        sim.run_ticks(1)?;
    }
    sim.end_prediction()?;
    sim.rewind_to(now)
}

pub fn assert_one_hash(physics: Physics, seed: u32) -> Result {
    let plan = plan(seed)?;
    let mut random = Random::new(format!("detours {seed}"));
    let [mut straight, mut rewound, mut loaded] =
        [start(physics)?, start(physics)?, start(physics)?];
    let mut most_asleep = 0;
    for tick in 0..TICKS {
        match random.whole(0..=19)? {
            0 | 1 => {
                rewound.rewind_to(random.whole(rewound.oldest_tick()..=tick)?)?;
                rewound.rerun_to(tick)?;
            }
            2 => stray(&mut rewound, &mut random)?,
            3 => loaded.world_mut().forget_derived(),
            _ => {}
        }
        for sim in [&mut straight, &mut rewound, &mut loaded] {
            submit(sim, &plan)?;
        }
        let was_just_upset = plan.range(tick.saturating_sub(1)..=tick).next().is_some();
        if was_just_upset || random.whole(0..=14)? == 0 {
            loaded = reloaded(&mut loaded)?;
        }
        for sim in [&mut straight, &mut rewound, &mut loaded] {
            sim.run_ticks(1)?;
        }
        assert_eq!(rewound.hash(), straight.hash(), "rewound, at {tick} with seed {seed}");
        assert_eq!(loaded.hash(), straight.hash(), "loaded, at {tick} with seed {seed}");
        most_asleep = most_asleep.max(straight.world().query::<(), Asleep>()?.count());
    }
    assert!(most_asleep >= 20, "only {most_asleep} ever slept with seed {seed}");
    Ok(())
}

fn seeds(usual: &str) -> std::ops::Range<u32> {
    #[expect(clippy::disallowed_methods, reason = "it only chooses the seeds")]
    let seeds = std::env::var("PHYSICS_SEEDS").unwrap_or(usual.into());
    let (first, end) = seeds.split_once("..").expect("PHYSICS_SEEDS is a range");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn upsets_give_one_hash_straight_through_after_rewinds_and_after_loads() -> Result {
    warnings::forbid(|| seeds("0..6").try_for_each(|seed| assert_one_hash(Physics::new(), seed)))
}

#[test]
fn upsets_leave_nothing_asleep_in_the_air_and_no_list_out_of_date() -> Result {
    for seed in seeds("0..8") {
        let plan = plan(seed)?;
        let mut sim = start(Physics::new())?;
        for tick in 0..TICKS + 30 {
            submit(&mut sim, &plan)?;
            sim.run_ticks(1)?;
            // An upset after physics has yet to be seen.
            if tick % 7 != 0 || plan.contains_key(&tick) {
                continue;
            }
            let when = format!("at {tick} with seed {seed}");
            let sleepers =
                Vec::from_iter(sim.world().query::<(), Asleep>()?.iter().map(|own| own.0));
            for sleeper in &sleepers {
                assert!(is_held_up(&mut sim, *sleeper)?, "{sleeper:?} sleeps on nothing {when}");
            }
            assert_contacts_are_near(&sim, &when)?;
            assert_waking_changes_no_sensor(&mut sim, &sleepers, &when)?;
        }
    }
    Ok(())
}

fn is_held_up(sim: &mut Simulation, body: Entity) -> Result<bool> {
    let world = sim.world();
    if world.get::<Body>(body).is_some_and(|own| own.kind == BodyKind::Kinematic) {
        return Ok(true);
    }
    let own = *get::<Transform>(sim, body);
    if let Some(above) = world.get::<Joint>(body).and_then(|joint| joint.other)
        && world.contains(above)
    {
        return Ok(place(sim, above).distance(own.translation) < 1.6);
    }
    let down = Cast::shape(get(sim, body), &own, Vec3::NEG_Y, 0.05).ignoring(body);
    Ok(sim.world_mut().derived::<Colliders>()?.first(&down).is_some())
}

/// A list is of the start of the last step, so only a still pair has to be close now.
fn assert_contacts_are_near(sim: &Simulation, when: &str) -> Result {
    let world = sim.world();
    let awake = awake_bodies(sim);
    let is_moving = |entity| world.lineage(entity).any(|own| awake.contains(&own));
    for (own, contacts) in &world.query::<&Contacts, ()>()? {
        for other in contacts.touching().iter().copied() {
            assert!(world.contains(other), "{own:?} lists what has gone {when}");
            if is_moving(own) || is_moving(other) {
                continue;
            }
            if other == FLOOR {
                let height = world.world_transform(own).ok_or("it has a place")?.translation.y;
                assert!(height < 1.5, "{own:?} lists the floor {when}");
                continue;
            }
            let mut grown = world.world_transform(own).ok_or("it has a place")?;
            grown.scale += 0.5;
            let there = world.world_transform(other).ok_or("it has a place")?;
            let overlap = Cast::shape(get(sim, own), &grown, Vec3::Y, 0.0);
            let hit = overlap.against(other, get(sim, other), &there);
            assert!(hit.is_some(), "{own:?} lists {other:?} {when}");
        }
    }
    Ok(())
}

fn assert_waking_changes_no_sensor(
    sim: &mut Simulation,
    sleepers: &[Entity],
    when: &str,
) -> Result {
    let mut left = setup(sim.rules()).restore(&sim.snapshot())?;
    let mut woken = setup(sim.rules()).restore(&sim.snapshot())?;
    for sleeper in sleepers {
        woken.world_mut().remove::<Asleep>(*sleeper)?;
    }
    left.run_ticks(1)?;
    woken.run_ticks(1)?;
    for (sensor, inside) in &left.world().query::<&Sensor, ()>()? {
        assert_eq!(inside, get(&woken, sensor), "{sensor:?} {when}");
    }
    Ok(())
}
