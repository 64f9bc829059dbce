use crate::*;
use rapier3d::prelude as rp;
fn pos(index: usize) -> Vec3 {
    let [x, z, layer] = [index % 10, index / 10 % 10, index / 100].map(|place| place as f32);
    let shift = 0.3 * (index / 100 % 3) as f32 - 6.0;
    Vec3::new(1.25 * x + shift, 1.25 * (layer + 1.0), 1.25 * z + shift)
}
fn cpu() -> f64 {
    std::fs::read_to_string("/proc/thread-self/schedstat")
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 1e6
}
fn heap(fixed: bool) -> Result {
    let cuboid = |s: [f32; 3]| {
        rp::ColliderBuilder::cuboid(s[0] / 2.0, s[1] / 2.0, s[2] / 2.0).density(1000.0)
    };
    let mut w = rp::PhysicsWorld::new();
    let (table, _) = w.insert(
        if fixed {
            rp::RigidBodyBuilder::fixed()
        } else {
            rp::RigidBodyBuilder::kinematic_position_based()
        },
        cuboid([200.0, 1.0, 200.0]),
    );
    let mut sim = setup(rules()).history(0).build("t")?;
    sim.spawn((
        Transform::IDENTITY,
        if fixed { Body::fixed() } else { Body::kinematic() },
        spinning(Vec3::Y * 0.1),
        Collider::cuboid(Vec3::new(200.0, 1.0, 200.0)),
    ))?;
    let mut pairs = vec![];
    for i in 0..1000 {
        let (h, _) =
            w.insert(rp::RigidBodyBuilder::dynamic().translation(pos(i)), cuboid([1.0; 3]));
        pairs.push((
            h,
            sim.spawn((
                Transform::at(pos(i).into()),
                Body::dynamic(),
                Velocity::ZERO,
                Collider::default(),
            ))?,
        ));
    }
    let mut rot = Quat::IDENTITY;
    let (mut a, mut b, mut same) = (0.0, 0.0, true);
    for t in 0..240 {
        let t0 = cpu();
        rot = (Quat::from_scaled_axis(Vec3::Y * 0.1 * (1.0 / 60.0)) * rot).normalize();
        if !fixed {
            w.bodies[table].set_next_kinematic_rotation(rot.normalize());
        }
        w.step();
        std::thread::yield_now();
        let t1 = cpu();
        sim.run_ticks(1)?;
        std::thread::yield_now();
        if t >= 90 {
            a += t1 - t0;
            b += cpu() - t1;
        }
        if same
            && pairs.iter().any(|(h, e)| w.bodies[*h].translation() != place(&sim, *e).as_vec3())
        {
            println!("differs at {t}");
            same = false;
        }
    }
    println!("fixed {fixed} bare {a} ours {b} ratio {}", b / a);
    Ok(())
}
#[test]
fn heaps() -> Result {
    heap(false)?;
    heap(true)?;
    Err("show".into())
}
#[test]
fn piles() -> Result {
    for hz in [20, 60] {
        for (stack, seed) in [(true, 0), (false, 1), (false, 2), (false, 3)] {
            let mut r = Random::new(seed);
            let mut w = rp::PhysicsWorld::new();
            w.integration_parameters.dt = 1.0 / hz as f32;
            w.insert(
                rp::RigidBodyBuilder::fixed().translation(Vec3::NEG_Y * 0.5),
                rp::ColliderBuilder::cuboid(50.0, 0.5, 50.0),
            );
            let mut sim = Simulation::new("t", TickRate::hz(hz), rules())?;
            sim.spawn(floor())?;
            for i in 0..if stack { 10 } else { 80 } {
                let p = if stack {
                    Vec3::Y * (0.5 + i as f32)
                } else {
                    Vec3::new(
                        (i % 3) as f32 * 1.3 + r.range(-0.1..0.1)? as f32,
                        1.0 + 1.3 * (i / 9) as f32,
                        (i / 3 % 3) as f32 * 1.3 + 0.4 * (i / 9 % 3) as f32,
                    )
                };
                w.insert(
                    rp::RigidBodyBuilder::dynamic().translation(p),
                    rp::ColliderBuilder::cuboid(0.5, 0.5, 0.5).density(1000.0),
                );
                sim.spawn(cube(p.x.into(), p.y.into(), p.z.into()))?;
            }
            let mut n = 0;
            loop {
                w.step();
                n += 1;
                if w.islands.num_active_bodies() == 0 || n > 25 * hz {
                    break;
                }
            }
            sim.run_ticks(25 * hz as u64)?;
            println!(
                "{hz} {seed}: bare {} s, ours {} s",
                n as f32 / hz as f32,
                sim.metrics().ticks_run as f32 / hz as f32
            );
        }
    }
    Err("show".into())
}
#[test]
fn tiny() -> Result {
    let mut sim = Simulation::new("t", TickRate::hz(20), rules())?;
    sim.spawn((
        Transform { rotation: Quat::from_rotation_z(1.570_796), ..at(7.3, 0.0, 0.0) },
        square(400.0),
    ))?;
    let b = sim.spawn((
        at(0.0, 0.3, 2.0),
        floating(),
        Collider::ball(0.002),
        Velocity::linear(Vec3::X * 150.0),
    ))?;
    for _ in 0..3 {
        sim.run_ticks(1)?;
        println!("{} {:?}", place(&sim, b), get::<Velocity>(&sim, b));
    }
    Err("show".into())
}
