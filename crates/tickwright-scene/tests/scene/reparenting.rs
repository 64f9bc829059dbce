//! Blending across a change of parent.

use tickwright_core::math::DAffine3;

use crate::fixture::*;

/// A scene that follows a simulation, from tick to tick.
struct Film {
    sim: Simulation,
    scene: Scene,
}

impl Film {
    fn new() -> Self {
        Self { sim: simulation(), scene: scene() }
    }

    fn spawn(&mut self, transform: Transform, parent: Option<Entity>) -> Result<Entity> {
        let entity = self.sim.spawn((transform, cube()))?;
        self.put(entity, transform, parent)?;
        Ok(entity)
    }

    fn put(&mut self, entity: Entity, transform: Transform, parent: Option<Entity>) -> Result {
        let world = self.sim.world_mut();
        if let Some(old) = world.parent(entity) {
            world.unrelate::<ChildOf>(entity, old)?;
        }
        if let Some(parent) = parent {
            world.relate(entity, ChildOf, parent)?;
        }
        world.insert(entity, transform)
    }

    fn advance(&mut self, ticks: f64) -> Result {
        self.sim.advance(ticks / 4.0)?;
        self.scene.follow(&self.sim);
        Ok(())
    }

    /// Where an entity is drawn, which every way of asking has to agree on.
    #[track_caller]
    fn drawn(&self, entity: Entity) -> DAffine3 {
        let node = self.scene.node(self.scene.node_of(entity).unwrap()).unwrap();
        let blended = self.sim.blended::<Transform>(entity).unwrap();
        assert_near(blended.translation, node.transform().translation.into());
        let located = self.sim.locate(entity, self.sim.step_fraction()).unwrap();
        assert!(
            located.abs_diff_eq(node.matrix().translation, 1e-3),
            "{located} is not where {node:?} is"
        );
        node.matrix()
    }

    #[track_caller]
    fn x(&self, entity: Entity) -> f64 {
        self.drawn(entity).translation.x
    }
}

#[test]
fn a_crate_stays_where_it_is_as_it_is_loaded_passed_on_and_put_down() -> Result {
    let mut film = Film::new();
    let truck = film.spawn(at(100.0, 0.0, 0.0), None)?;
    let barge = film.spawn(at(-50.0, 0.0, 0.0), None)?;
    let load = film.spawn(at(101.0, 0.0, 0.0), None)?;
    film.advance(2.5)?;
    for (x, parent) in [(1.0, Some(truck)), (151.0, Some(barge)), (101.0, None)] {
        film.put(load, at(x, 0.0, 0.0), parent)?;
        // Before the tick that seals the change, halfway through that, and after it.
        for ticks in [0.0, 1.0, 1.0] {
            film.advance(ticks)?;
            assert_eq!(film.x(load), 101.0, "{parent:?}");
        }
    }
    film.sim.rewind_to(3)?;
    film.advance(0.0)?;
    assert_eq!(film.x(load), 101.0);
    Ok(())
}

#[test]
fn it_moves_evenly_onto_a_moving_parent_and_off_one_that_is_then_despawned() -> Result {
    let mut film = Film::new();
    let truck = film.spawn(at(92.0, 0.0, 0.0), None)?;
    film.sim.world_mut().insert(truck, Stride(DVec3::X * 4.0))?;
    let load = film.spawn(at(101.0, 0.0, 0.0), None)?;
    film.advance(2.0)?;
    film.put(load, at(1.0, 0.0, 0.0), Some(truck))?;
    film.advance(1.25)?;
    assert_eq!(film.x(load), 102.0);
    film.advance(0.5)?;
    assert_eq!(film.x(load), 104.0);

    film.put(load, at(107.0, 0.0, 0.0), None)?;
    film.sim.world_mut().despawn(truck)?;
    film.advance(0.75)?;
    assert_eq!(film.x(load), 106.0);
    Ok(())
}

#[test]
fn a_new_parent_alone_is_a_move_like_any_other_unless_it_is_a_teleport() -> Result {
    for (is_teleport, halfway) in [(false, 51.0), (true, 101.0)] {
        let mut film = Film::new();
        let truck = film.spawn(at(100.0, 0.0, 0.0), None)?;
        let load = film.spawn(at(1.0, 0.0, 0.0), None)?;
        film.advance(2.0)?;
        film.sim.world_mut().relate(load, ChildOf, truck)?;
        if is_teleport {
            film.sim.world_mut().mark_teleported(load);
        }
        film.advance(1.5)?;
        assert_eq!(film.x(load), halfway);
        film.advance(1.0)?;
        assert_eq!(film.x(load), 101.0);
    }
    Ok(())
}

#[test]
fn a_parent_that_is_new_or_that_is_scaled_to_nothing_does_no_harm() -> Result {
    let mut film = Film::new();
    let load = film.spawn(at(101.0, 0.0, 0.0), None)?;
    film.advance(2.5)?;
    let pallet = film.spawn(at(100.0, 0.0, 0.0), None)?;
    film.put(load, at(1.0, 0.0, 0.0), Some(pallet))?;
    film.advance(1.0)?;
    assert_eq!(film.x(load), 101.0);
    let speck = film.spawn(Transform { scale: Vec3::ZERO, ..at(7.0, 0.0, 0.0) }, None)?;
    film.put(load, at(1.0, 0.0, 0.0), Some(speck))?;
    film.advance(1.0)?;
    assert_eq!(film.x(load), 7.0);
    Ok(())
}

#[test]
fn a_load_keeps_its_shape_under_a_parent_that_is_stretched_and_mirrored() -> Result {
    let mut film = Film::new();
    let quarter = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let deck =
        film.spawn(Transform { scale: Vec3::new(-4.0, 1.0, 1.0), ..at(100.0, 0.0, 0.0) }, None)?;
    let load = film.spawn(Transform { rotation: quarter, ..at(104.0, 0.0, 0.0) }, None)?;
    film.advance(2.5)?;
    let before = film.drawn(load);
    let aboard = Transform {
        translation: DVec3::NEG_X,
        rotation: quarter,
        scale: Vec3::new(1.0, 1.0, -0.25),
    };
    film.put(load, aboard, Some(deck))?;
    for _ in 0..2 {
        film.advance(1.0)?;
        assert!(film.drawn(load).abs_diff_eq(before, 1e-5), "{}", film.drawn(load));
    }
    Ok(())
}

#[test]
fn nothing_jumps_at_a_tick_however_a_deep_family_is_turned_scaled_and_rearranged() -> Result {
    let mut random = Random::new(3);
    let anywhere = |random: &mut Random| -> Result<Transform> {
        let mut number = || random.range(-3.0..3.0);
        let axis = DVec3::new(number()?, number()?, number()?);
        Ok(Transform {
            translation: DVec3::new(number()?, number()?, number()?),
            rotation: Quat::from_scaled_axis(axis.as_vec3()),
            scale: Vec3::splat(1.0 + number()? as f32 / 8.0),
        })
    };
    let mut film = Film::new();
    let family =
        (0..8).map(|_| film.spawn(Transform::IDENTITY, None)).collect::<Result<Vec<_>>>()?;
    film.advance(1.0)?;
    for _ in 0..40 {
        // With the fraction next to 1, this is where the last tick left them.
        film.advance(1.0 - 1e-7 - film.sim.step_fraction())?;
        let before: Vec<_> = family.iter().map(|own| film.drawn(*own)).collect();
        for _ in 0..4 {
            let (child, parent) = (*random.pick(&family)?, *random.pick(&family)?);
            let parent = random.chance(0.8)?.then_some(parent);
            // One that would make a cycle is refused, and leaves the child with no parent.
            _ = film.put(child, anywhere(&mut random)?, parent);
        }
        film.advance(2e-7)?;
        for (entity, before) in family.iter().zip(before) {
            let after = film.drawn(*entity);
            assert!(after.abs_diff_eq(before, 1e-3), "{after} is not {before}");
        }
    }
    Ok(())
}

/// The ship flies at 1 m a tick from x = 500. Nothing else is found by the locator.
fn film_with_a_ship() -> Result<(Film, Entity)> {
    #[derive(State, Clone)]
    struct Ship;

    let rules = Rules::new().component::<Visual>().component::<Transform>().component::<Ship>();
    let rules = rules.locator(|world, entity, fraction| {
        world.get::<Ship>(entity)?;
        Some(DVec3::X * (500.0 + world.tick().number() as f64 + fraction))
    });
    let sim = Simulation::new("fleet", TickRate::hz(4), rules)?;
    let mut film = Film { sim, scene: scene() };
    let ship = film.sim.spawn((Ship, Transform::IDENTITY, cube()))?;
    Ok((film, ship))
}

#[test]
fn what_a_locator_finds_is_drawn_there_whatever_its_parent() -> Result {
    let (mut film, ship) = film_with_a_ship()?;
    let rotation = Quat::from_rotation_y(1.0);
    let fleet =
        film.spawn(Transform { rotation, scale: Vec3::splat(3.0), ..at(70.0, 0.0, 0.0) }, None)?;
    let mast = film.spawn(at(2.0, 0.0, 0.0), Some(ship))?;
    film.advance(1.5)?;
    let x_of = |film: &Film, entity| {
        film.scene.node(film.scene.node_of(entity).unwrap()).unwrap().matrix().translation.x
    };
    for parent in [Some(fleet), Some(fleet), None] {
        let before = x_of(&film, ship);
        film.put(ship, Transform::IDENTITY, parent)?;
        film.advance(1.0)?;
        assert_eq!(x_of(&film, ship), before + 1.0);
        assert_eq!(film.x(mast), before + 3.0);
    }
    Ok(())
}

#[test]
fn a_located_child_looks_at_a_point_from_where_it_is() -> Result {
    let (mut film, ship) = film_with_a_ship()?;
    let fleet =
        film.spawn(Transform { rotation: Quat::from_rotation_y(1.0), ..at(70.0, 0.0, 0.0) }, None)?;
    film.put(ship, Transform::IDENTITY, Some(fleet))?;
    film.advance(2.0)?;
    let node = film.scene.node_of(ship).unwrap();
    let place = film.scene.node(node)?.matrix().translation;
    film.scene.look_at(node, place + DVec3::X)?;
    let ahead = film.scene.node(node)?.matrix().transform_point3(DVec3::NEG_Z);
    assert!(ahead.abs_diff_eq(place + DVec3::X, 1e-4), "{ahead}");
    Ok(())
}

#[test]
fn a_crate_does_not_jump_as_it_is_loaded_on_a_located_child() -> Result {
    let (mut film, ship) = film_with_a_ship()?;
    let fleet = film.spawn(at(70.0, 0.0, 0.0), None)?;
    film.put(ship, Transform::IDENTITY, Some(fleet))?;
    let load = film.spawn(at(503.0, 0.0, 0.0), None)?;
    film.advance(2.0)?;
    film.put(load, at(1.0, 0.0, 0.0), Some(ship))?;
    film.advance(1.0)?;
    assert!((film.x(load) - 503.0).abs() < 1e-3, "it starts at {}", film.x(load));
    Ok(())
}

/// On where a point of a child is, and that `relative_to` gives the child's own transform back.
#[track_caller]
fn assert_world_and_scene_agree(above: Transform, arm: Transform) -> Result {
    let mut film = Film::new();
    let parent = film.spawn(above, None)?;
    let child = film.spawn(arm, Some(parent))?;
    film.advance(2.5)?;
    let in_world = film.sim.world().world_transform(child).unwrap();
    let tip = DVec3::new(1.0, -2.0, 0.5);
    let drawn = film.drawn(child).transform_point3(tip);
    assert!(in_world.transform_point(tip).abs_diff_eq(drawn, 1e-4), "{arm:?} under {above:?}");

    let back = in_world.relative_to(&above);
    assert!(back.transform_point(tip).abs_diff_eq(arm.transform_point(tip), 1e-4));
    Ok(())
}

#[test]
fn the_world_and_the_scene_agree_under_any_mirror() -> Result {
    for signs in 0..8_u8 {
        let scale = Vec3::from([1, 2, 4].map(|bit| if signs & bit == 0 { 2.0 } else { -2.0 }));
        let turned =
            |angles| Transform { rotation: Quat::from_scaled_axis(angles), ..at(1.0, 2.0, 3.0) };
        let mirror = Transform { scale, ..turned(Vec3::new(0.4, -0.2, 0.9)) };
        let arm = turned(Vec3::new(0.3, 0.5, 0.7));
        assert_world_and_scene_agree(mirror, arm)?;
    }
    Ok(())
}

#[test]
fn they_agree_on_which_way_an_uneven_parent_stretches_a_turned_child() -> Result {
    for scale in [Vec3::new(4.0, 1.0, 0.5), Vec3::new(-4.0, 1.0, 0.5)] {
        for axis in Vec3::AXES {
            let stretched = Transform { scale, ..at(1.0, 2.0, 3.0) };
            let rotation = Quat::from_axis_angle(axis, std::f32::consts::FRAC_PI_2);
            let arm = Transform { rotation, scale: Vec3::new(1.0, 2.0, 3.0), ..at(0.5, 0.0, 1.0) };
            assert_world_and_scene_agree(stretched, arm)?;
        }
    }
    Ok(())
}
