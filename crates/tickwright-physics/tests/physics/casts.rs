//! Rays, shapes and outlines.

use crate::*;

fn down_from(x: f64) -> Cast {
    Cast::ray(DVec3::new(x, 10.0, 0.0), Vec3::NEG_Y * 3.0, f32::INFINITY)
}

fn first(sim: &mut Simulation, cast: &Cast) -> Option<Hit> {
    sim.world_mut().derived::<Colliders>().unwrap().first(cast)
}

#[test]
fn a_ray_finds_the_nearest_collider_that_its_filter_allows_before_any_tick() -> Result {
    let mut sim = setup(rules()).build("test")?;
    let ground = sim.spawn((Transform::IDENTITY, square(50.0).groups(0b10)))?;
    let cart = sim.spawn((at(0.0, 2.0, 0.0), Body::dynamic()))?;
    let load = sim.spawn((at(1.0, 1.0, 0.0), Collider::ball(0.5), Pair::new(ChildOf, cart)))?;
    let mist = sim.spawn((at(1.0, 7.0, 0.0), Collider::default(), Sensor::default()))?;

    let hit = first(&mut sim, &down_from(1.0)).ok_or("no hit")?;
    assert_eq!((hit.collider, hit.body, hit.normal), (load, cart, Vec3::Y));
    assert_near(hit.distance, 6.5, 1e-5);
    assert!(hit.point.distance(DVec3::new(1.0, 3.5, 0.0)) < 1e-5);

    let mut found = |cast| first(&mut sim, &cast).map(|hit| hit.collider);
    assert_eq!(found(down_from(1.0).ignoring(cart)), Some(ground));
    assert_eq!(found(down_from(1.0).meets(0b10)), Some(ground));
    assert_eq!(found(down_from(1.0).with_sensors()), Some(mist));
    assert_eq!(found(down_from(40.0)), None);
    assert_eq!(found(Cast::ray(DVec3::Y * 10.0, Vec3::NEG_Y, 9.9)), None);

    let all = sim.world_mut().derived::<Colliders>()?.all(&down_from(1.0).with_sensors());
    assert!(all.iter().map(|hit| hit.collider).eq([mist, load, ground]));
    Ok(())
}

#[test]
fn a_shape_is_stopped_by_what_a_ray_misses_and_finds_what_it_overlaps() -> Result {
    let mut sim = floored()?;
    let block = sim.spawn(cube(0.0, 0.5, 0.0))?;
    let plate = Collider::cuboid(Vec3::new(2.0, 0.2, 2.0));
    let hit = first(&mut sim, &Cast::shape(&plate, &at(1.0, 5.1, 0.0), Vec3::NEG_Y, 9.0));
    let hit = hit.ok_or("no hit")?;
    assert!(hit.collider == block && hit.normal.distance(Vec3::Y) < 1e-3);
    assert_near(hit.distance, 4.0, 1e-3);
    assert_near(hit.point.y, 1.0, 1e-3);

    let blast = |y| Cast::shape(&Collider::ball(2.0), &at(0.0, y, 0.0), Vec3::X, 0.0);
    let colliders = sim.world_mut().derived::<Colliders>()?;
    assert_eq!([1.5, 2.5, 3.5].map(|y| colliders.all(&blast(y)).len()), [2, 1, 0]);
    Ok(())
}

#[test]
fn a_system_sees_what_an_earlier_one_has_just_moved() -> Result {
    #[derive(State, Clone)]
    struct Depth(f32);
    let raise =
        |mut places: Query<&mut Transform>| places.each(|_, place| place.translation.y += 1.0);
    let sound = |colliders: Derived<Colliders>, mut depth: ResMut<Depth>| {
        depth.0 = colliders.first(&down_from(0.0)).map_or(0.0, |hit| hit.distance);
    };
    let mut sim = setup(rules().resource(Depth(0.0)).system(raise).system(sound)).build("test")?;
    sim.spawn(floor())?;
    sim.run_ticks(3)?;
    assert_near(sim.world().resource::<Depth>()?.0, 7.0, 1e-5);
    Ok(())
}

#[test]
fn one_collider_can_be_tried_where_it_used_to_be() {
    let (target, body) = (Entity::from_number(9), Collider::capsule(0.5, 2.0));
    let hit = down_from(4.0).against(target, &body, &at(4.0, 1.0, 0.0)).unwrap();
    assert_eq!(hit.collider, target);
    assert_near(hit.distance, 8.0, 1e-3);
    assert_eq!(down_from(4.0).against(target, &body, &at(5.0, 1.0, 0.0)), None);
}

#[test]
fn a_cast_is_as_exact_far_from_the_origin() -> Result {
    let mut sim = setup(rules()).build("test")?;
    let pebble = sim.spawn((at(1e7 + 0.3, 0.0, 0.0), Collider::ball(0.01)))?;
    let hit = first(&mut sim, &down_from(1e7 + 0.3)).ok_or("no hit")?;
    assert!(hit.collider == pebble && (hit.distance - 9.99).abs() < 1e-4);
    assert_eq!(first(&mut sim, &down_from(1e7 + 0.32)), None);
    Ok(())
}

#[test]
fn the_index_answers_as_trying_every_collider_does_through_changes_and_rewinds() -> Result {
    let mut random = Random::new("casts");
    let mut sim = yard::start()?;
    for index in 0..150 {
        sim.spawn((
            at(f64::from(index % 15) * 2.0 - 15.0, 6.0, f64::from(index / 15) * 2.0),
            octahedron(0.5),
        ))?;
    }
    let mut hits = 0;
    for round in 0..80 {
        sim.send(Seat(0), yard::Order::random(&mut random)?)?;
        sim.run_ticks(2)?;
        if round % 5 == 4 {
            sim.rewind_to(sim.tick() - 3)?;
        }
        for nth in 0..10 {
            let mut point = || {
                DVec3::new(
                    random.normal(0.0, 5.0).unwrap(),
                    random.float() * 8.0,
                    random.float() * 4.0,
                )
            };
            let from = point();
            let way = (point() - from).as_vec3();
            let cast = match nth % 2 {
                0 => Cast::ray(from, way, 12.0),
                _ => Cast::shape(&Collider::ball(0.4), &Transform::at(from), way, 12.0),
            };
            let found = first(&mut sim, &cast);
            assert_eq!(found, cast.first_in(sim.world()));
            assert_eq!(found.as_ref(), sim.world_mut().derived::<Colliders>()?.all(&cast).first());
            hits += u32::from(found.is_some());
        }
    }
    assert!(hits > 300, "{hits}");
    Ok(())
}

#[test]
fn nonsense_hits_nothing_and_nor_does_anything_in_an_empty_world() -> Result {
    let mut sim = floored()?;
    for cast in [
        Cast::ray(DVec3::NAN, Vec3::NEG_Y, 9.0),
        Cast::ray(DVec3::Y, Vec3::ZERO, 9.0),
        Cast::ray(DVec3::Y, Vec3::NEG_Y, f32::NAN),
        Cast::shape(&Collider::ball(0.0), &at(0.0, 1.0, 0.0), Vec3::NEG_Y, 9.0),
    ] {
        assert_eq!(first(&mut sim, &cast), None);
    }
    assert!(first(&mut sim, &down_from(0.0)).is_some());
    sim.world_mut().despawn(Entity::from_number(0))?;
    assert_eq!(first(&mut sim, &down_from(0.0)), None);
    Ok(())
}

#[test]
fn outlines_lie_on_their_shapes() -> Result {
    let mut sim = setup(rules()).build("test")?;
    let centre = at(5.0, 6.0, 7.0);
    let shapes = [
        (Collider::cuboid(Vec3::splat(2.0)), Some(12), 3.0),
        (octahedron(1.0), Some(12), 1.0),
        (square(2.0), Some(5), 2.0),
        (Collider::ball(2.0), None, 4.0),
        (Collider::cylinder(1.0, 2.0), None, 2.0),
        (Collider::capsule(1.0, 6.0), None, 9.0),
    ];
    for (collider, count, squared_reach) in shapes {
        let entity = sim.spawn((centre, collider))?;
        let mut lines = Vec::new();
        outlines(sim.world(), |owner, line| lines.extend((owner == entity).then_some(line)));
        assert!(count.is_none_or(|count| lines.len() == count));
        let reaches = lines.iter().flatten().map(|end| end.distance_squared(centre.translation));
        assert_near(reaches.fold(0.0, math::max), squared_reach, 1e-4);
    }
    Ok(())
}

#[test]
fn a_collider_under_a_mirror_is_turned_the_other_way() -> Result {
    let mut sim = setup(rules()).build("test")?;
    let mirror =
        sim.spawn(Transform { scale: Vec3::new(-1.0, 1.0, 1.0), ..Transform::IDENTITY })?;
    let turned = Transform { rotation: Quat::from_rotation_y(0.5), ..Transform::IDENTITY };
    sim.spawn((turned, Collider::cuboid(Vec3::new(9.0, 1.0, 1.0)), Pair::new(ChildOf, mirror)))?;
    let hit = Cast::ray(DVec3::Z * 5.0, Vec3::NEG_Z, 9.0).first_in(sim.world()).unwrap();
    assert!(hit.normal.abs_diff_eq(Quat::from_rotation_y(-0.5) * Vec3::Z, 1e-4), "{}", hit.normal);
    Ok(())
}
