//! A cave of tiles in which a bit of all that 2D physics has collides, while the tiles are dug.

use tickwright::Compression;
use tickwright::physics2d::*;
use tickwright::prelude::*;
use tickwright::tiles::{TileOutline, TileOutlines, TileShape};

use crate::Hashes;

/// The first bodies have just landed.
const MID_COLLISION: u64 = 50;
const LATER: u64 = 200;
/// The last row is the lowest.
const MAP: [&str; 6] = [
    "#                                      #",
    "#            -------              #    #",
    "#d                                #    #",
    "##d                        u############",
    "###d          #           u#############",
    "########################################",
];

/// The sum of the speeds of all impacts and of the hit boxes met, which brings those into the hash.
#[derive(State, Clone)]
struct Din(f32);

fn hear_bodies(world: &mut World, contact: &Event<ContactBegan>) -> Result {
    world.resource_mut::<Din>().map(|din| din.0 += contact.speed)
}

fn hear_tiles(world: &mut World, contact: &Event<TileContactBegan>) -> Result {
    world.resource_mut::<Din>().map(|din| din.0 += contact.speed + contact.tile.x as f32)
}

fn count_hit_boxes(mut din: ResMut<Din>, hit_boxes: Derived<HitBoxes>) {
    din.0 += hit_boxes.overlapping(&Area::circle(math::DVec2::new(12.0, 1.0), 4.0)).len() as f32;
}

/// Runs to and fro, and jumps at whatever is ahead.
fn run(
    me: Entity,
    (hero, place): (&mut Platformer, &Transform),
    colliders: Derived<Colliders>,
    tick: Tick,
) {
    hero.run = math::cos(tick.number() as f32 * 0.02);
    let ahead = Cast::ray(place.translation.truncate(), Vec2::X * hero.run, 1.5).ignoring(me);
    hero.jump = colliders.first(&ahead).is_some();
    hero.drop_through = tick.number().is_multiple_of(70);
}

fn circle(_: Entity, walker: &mut TopDown, tick: Tick) {
    let angle = tick.number() as f32 * 0.05;
    walker.steer(Vec2::new(math::cos(angle), -math::sin(angle)));
}

/// Digs a shaft under the sleeper.
fn dig(mut tiles: GridMut<TileShape>, tick: Tick) {
    let row = match tick.number() {
        120 => 2,
        196 => 1,
        _ => return,
    };
    if let Some(tile) = tiles.get_mut(37, row) {
        *tile = TileShape::Empty;
    }
}

fn fill(world: &mut World) -> Result {
    world.reset_grid(UVec2::new(40, 6), |x, y| {
        match MAP[5 - y as usize].as_bytes()[x as usize] {
            b'#' => TileShape::Full,
            b'-' => TileShape::OneWay,
            b'u' => TileShape::Outline(0),
            b'd' => TileShape::Outline(1),
            _ => TileShape::Empty,
        }
    })?;
    let at = |x, y| Transform::at(DVec3::new(x, y, 0.0));
    let hook = [[0.0, 0.0], [1.0, 0.0], [1.0, 0.3], [0.3, 0.3], [0.3, 1.0], [0.0, 1.0]];
    let shapes = [
        Collider::default(),
        Collider::circle(0.4).restitution(0.4),
        Collider::capsule(0.3, 1.0),
        Collider::polygon(hook.map(Vec2::from).to_vec()),
    ];
    for (index, shape) in (0..24).zip(shapes.iter().cycle()) {
        let place = at(2.0 + 2.3 * f64::from(index % 12), 5.0 + 1.5 * f64::from(index / 12));
        let toss = Velocity { linear: Vec2::X * 2.0, angular: 1.0 };
        let senses = (Contacts::default(), HitBox::circle(0.5));
        world.spawn((place, Body::dynamic(), toss, shape.clone(), senses))?;
    }
    let shot = Velocity::linear(Vec2::new(-90.0, -4.0));
    world.spawn((
        at(33.0, 4.0),
        Body::dynamic().ccd(),
        shot,
        Collider::circle(0.2).density(9.0),
    ))?;
    let hinge = Joint::hinge().anchors(Vec2::NEG_X * 2.0, math::DVec2::new(23.0, 4.0));
    world.spawn((at(25.0, 4.0), Body::dynamic(), Collider::default(), hinge.motor(2.0, 90.0)))?;
    let lift = Collider::rectangle(Vec2::new(3.0, 0.2)).one_way();
    world.spawn((at(8.0, 0.5), Body::kinematic(), Velocity::linear(Vec2::Y), lift))?;
    world.spawn((at(37.5, 3.4), Body::dynamic(), Collider::circle(0.4), Asleep))?;
    world.spawn((at(11.0, 1.5), Platformer::default(), Collider::capsule(0.35, 0.9)))?;
    world.spawn((at(30.0, 4.0), TopDown::default(), Collider::circle(0.4))).map(drop)
}

fn rules() -> Rules {
    let slope = |peak| TileOutline {
        polygons: vec![vec![Vec2::ZERO, Vec2::X, Vec2::new(peak, 1.0)]],
        is_one_way: false,
    };
    Rules::new()
        .plugin(Physics::new())
        .resource(TileOutlines(vec![slope(1.0), slope(0.0)]))
        .resource(Din(0.0))
        .system(dig)
        .system(count_hit_boxes)
        .each(run)
        .each(circle)
        .on(hear_bodies)
        .on(hear_tiles)
}

fn start() -> Result<Simulation> {
    Setup::new(TickRate::hz(60), rules()).fill(fill).build("cave")
}

fn line(sim: &mut Simulation) -> (String, tickwright::Hash) {
    (format!("physics-2d-at-{}", sim.tick()), sim.hash())
}

pub fn save() -> Result<Vec<u8>> {
    let mut sim = start()?;
    sim.run_ticks(MID_COLLISION)?;
    Save::new(&mut sim).to_bytes(Compression::default())
}

pub fn carry_on(save: &[u8]) -> Result<Hashes> {
    let mut sim = Save::from_bytes(save)?.restore(rules())?;
    sim.run_ticks(LATER - MID_COLLISION)?;
    Ok(vec![line(&mut sim)])
}

pub fn hashes() -> Result<Hashes> {
    let mut sim = start()?;
    let mut hashes = vec![("physics-2d-rules".into(), sim.fingerprint())];
    for tick in [MID_COLLISION, LATER, 400] {
        sim.run_ticks(tick - sim.tick())?;
        sim.rewind_to(tick - 8)?;
        sim.rerun_to(tick)?;
        hashes.push(line(&mut sim));
    }
    Ok(hashes)
}
