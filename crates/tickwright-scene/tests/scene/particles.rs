//! Bursts, beams and emitters, as a renderer is given them.

use allocation_counter::measure;
use tickwright_core::math::UVec2;
use tickwright_scene::preparation::{Billboard, Preparation, View};

use crate::fixture::*;

const STILL: ParticleEffect = ParticleEffect::single(1.0).rate(8.0);
const EYE: DVec3 = DVec3::new(0.0, 0.0, 50.0);

/// A scene whose camera looks at a place from +Z.
fn stage(centre: DVec3) -> Scene {
    let mut scene = scene();
    let camera = scene.add(Perspective::default(), Transform::at(centre + EYE)).unwrap();
    scene.set_active_camera(camera).unwrap();
    scene
}

fn gather(scene: &Scene, preparation: &mut Preparation) {
    preparation.gather(Some(scene), &View::of(Some(scene), UVec2::splat(100)));
}

fn billboards(scene: &Scene) -> Vec<Billboard> {
    let mut preparation = Preparation::default();
    gather(scene, &mut preparation);
    preparation.billboards().to_vec()
}

/// Where each particle is, from what the camera looks at.
fn places(scene: &Scene) -> Vec<Vec3> {
    billboards(scene).iter().map(|own| Vec3::from(own.centre) + EYE.as_vec3()).collect()
}

/// Runs the frame in which the latest bursts are new, and then so long in so many frames.
fn run(scene: &mut Scene, seconds: f32, frames: u16) {
    scene.advance_particles(0.0);
    for _ in 0..frames {
        scene.advance_particles(seconds / f32::from(frames));
    }
}

fn frame(scene: &mut Scene, sim: &Simulation) {
    scene.follow(sim);
    scene.advance_particles(0.25);
}

#[test]
fn a_particle_flies_the_same_at_any_frame_rate_and_far_from_the_origin() {
    let thrown = ParticleEffect::single(2.0).speed(4.0..4.0).towards(Vec3::X, 0.0);
    let falling = thrown.gravity(Vec3::NEG_Y * 2.0);
    let slowed = 1.0 - math::exp(-1.0);
    for (effect, expected) in [
        (falling.clone(), [4.0, -1.0, 0.0]),
        (falling.drag(1.0), [4.0 * slowed, 2.0 * slowed - 2.0, 0.0]),
    ] {
        for (centre, frames) in [(DVec3::ZERO, 1), (DVec3::ZERO, 64), (DVec3::splat(1e9), 8)] {
            let mut scene = stage(centre);
            scene.burst(&effect, centre);
            run(&mut scene, 1.0, frames);
            assert_near(places(&scene)[0], expected);
        }
    }
}

#[test]
fn size_and_colour_follow_their_keys_until_it_dies() {
    let colours = [Colour::rgb(200, 0, 0), Colour::rgb(0, 100, 0).with_alpha(55)];
    let mut scene = stage(DVec3::ZERO);
    scene.burst(&STILL.sizes([1.0, 3.0, 0.0]).colours(colours).scaled(2.0), DVec3::ZERO);
    run(&mut scene, 0.75, 3);
    let [own] = billboards(&scene)[..] else { panic!("there is one") };
    assert_eq!((own.along, own.across), ([1.5, 0.0, 0.0], [0.0, 1.5, 0.0]));
    assert_eq!(own.colour, [50, 75, 0, 105]);
    scene.advance_particles(0.25);
    assert_eq!(scene.particle_count(), 0);
}

#[test]
fn a_flash_that_is_shorter_than_a_frame_is_seen_once() {
    let mut scene = stage(DVec3::ZERO);
    scene.burst(&ParticleEffect::single(0.01), DVec3::ZERO);
    let seen = [(); 2].map(|()| {
        scene.advance_particles(0.1);
        billboards(&scene).len()
    });
    assert_eq!(seen, [1, 0]);
}

#[test]
fn a_burst_fills_its_cone_or_its_fan_and_is_drawn_furthest_first() {
    let spray = ParticleEffect::single(2.0).count(300).speed(1.0..1.0).towards(Vec3::X, 0.5);
    for (effect, is_flat) in [(spray.clone(), false), (spray.in_plane(Vec3::Z * 3.0), true)] {
        let mut scene = stage(DVec3::ZERO);
        scene.burst(&effect, DVec3::ZERO);
        run(&mut scene, 1.0, 1);
        let places = places(&scene);
        let widest = places.iter().map(|own| own.angle_between(Vec3::X)).fold(0.0, math::max);
        assert!((0.48..0.501).contains(&widest), "{widest}");
        assert!(places.iter().sum::<Vec3>().angle_between(Vec3::X) < 0.05);
        assert!(places.iter().all(|own| (own.length() - 1.0).abs() < 1e-4));
        assert_eq!(places.iter().all(|own| own.z == 0.0), is_flat);
        assert!(places.is_sorted_by_key(|own| own.z));
    }
}

#[test]
fn a_beam_reaches_from_end_to_end_and_faces_the_eye() {
    let mut scene = stage(DVec3::ZERO);
    scene.beam(&STILL.sizes([0.5]), DVec3::NEG_Y * 4.0, DVec3::Y * 4.0);
    let [beam] = billboards(&scene)[..] else { panic!("there is one") };
    assert_near(Vec3::from(beam.along), [0.0, 4.25, 0.0]);
    assert_near(Vec3::from(beam.across).abs(), [0.25, 0.0, 0.0]);
}

#[test]
fn an_emitter_leaves_an_even_trail_behind_a_child_with_no_visual_and_ends_with_it() -> Result {
    let (mut sim, mut scene) = (simulation(), stage(DVec3::ZERO));
    let cart = sim.spawn((Transform::IDENTITY, Stride(DVec3::X * 2.0)))?;
    let torch = sim.spawn(at(0.0, 3.0, 0.0))?;
    sim.world_mut().relate(torch, ChildOf, cart)?;
    let emitter = scene.emit(&STILL, torch)?;
    scene.follow(&sim);
    scene.advance_particles(0.0);
    for _ in 0..2 {
        sim.run_ticks(1)?;
        sim.set_step_fraction(1.0);
        frame(&mut scene, &sim);
    }
    assert_eq!(places(&scene), [1.0, 2.0, 3.0, 4.0].map(|x| Vec3::new(x, 3.0, 0.0)));

    sim.world_mut().despawn(torch)?;
    frame(&mut scene, &sim);
    assert!(scene.node(emitter).is_err());
    assert_eq!(scene.particle_count(), 4);
    Ok(())
}

#[test]
fn an_emitter_lays_no_trail_along_a_teleport_of_its_parent_in_any_tick_of_a_frame() -> Result {
    for ticks_after in [1, 3] {
        let (mut sim, mut scene) = (simulation(), stage(DVec3::ZERO));
        let cart = sim.spawn(Transform::IDENTITY)?;
        let torch = sim.spawn(Transform::IDENTITY)?;
        sim.world_mut().relate(torch, ChildOf, cart)?;
        scene.emit(&STILL.inherit(1.0), torch)?;
        sim.run_ticks(1)?;
        scene.follow(&sim);
        scene.advance_particles(0.0);

        sim.world_mut().insert(cart, at(8.0, 0.0, 0.0))?;
        sim.world_mut().mark_teleported(cart);
        sim.run_ticks(ticks_after)?;
        frame(&mut scene, &sim);
        assert_eq!(places(&scene), [Vec3::X * 8.0; 2]);
    }
    Ok(())
}

#[test]
fn an_emitter_turns_with_its_node_passes_on_its_velocity_and_pauses_while_hidden() -> Result {
    let mut scene = stage(DVec3::ZERO);
    let turned = |x| Transform { rotation: Quat::from_rotation_x(-1.0), ..at(x, 0.0, 0.0) };
    let nozzle = scene.add((), turned(0.0))?;
    let jet = STILL.rate(2.0).speed(2.0..2.0).towards(Vec3::Y, 0.0).inherit(0.5);
    scene.emit(&jet, nozzle)?;
    scene.advance_particles(0.0);
    scene.set_transform(nozzle, turned(2.0))?;
    scene.advance_particles(0.5);
    scene.set_visible(nozzle, false)?;
    scene.advance_particles(0.5);
    let [place] = places(&scene)[..] else { panic!("there is one") };
    assert_near(place, [3.0, math::cos(1.0), -math::sin(1.0)]);

    scene.dispose(nozzle)?;
    assert_fails(scene.emit(&jet, nozzle), &["disposed"]);
    Ok(())
}

#[test]
fn each_entity_of_a_class_has_one_emitter_through_pools_and_renumbering() -> Result {
    let (mut sim, mut scene) = (simulation(), stage(DVec3::ZERO));
    let emitters = |scene: &mut Scene, sim: &Simulation| {
        frame(scene, sim);
        scene.particle_count()
    };
    let early = sim.spawn(Spark::default())?;
    sim.spawn(Rock::default())?;
    sim.run_ticks(1)?;
    scene.follow(&sim);
    // One particle in each frame, which is gone by the next.
    scene.emit_from_each::<Spark>(&ParticleEffect::single(0.125).rate(4.0));
    assert_eq!(emitters(&mut scene, &sim), 1);

    sim.run_ticks(1)?;
    let shot = || (Spark::default(), Origin::key(&7u32));
    sim.spawn(shot())?;
    assert_eq!(emitters(&mut scene, &sim), 2);
    sim.rewind_to(1)?;
    sim.spawn(Rock::default())?;
    sim.spawn(shot())?;
    assert_eq!(emitters(&mut scene, &sim), 2);

    sim.world_mut().despawn(early)?;
    assert_eq!(emitters(&mut scene, &sim), 1);
    sim.spawn(Spark::default())?;
    assert_eq!(emitters(&mut scene, &sim), 2);
    Ok(())
}

#[test]
fn an_emitter_out_of_sight_launches_nothing_and_is_in_full_flow_when_it_is_seen() -> Result {
    let far = DVec3::X * 1000.0;
    let mut scene = stage(DVec3::ZERO);
    scene.emit(&STILL, far)?;
    run(&mut scene, 10.0, 40);
    assert_eq!(scene.particle_count(), 0);
    scene.set_transform(scene.active_camera().unwrap(), Transform::at(far + EYE))?;
    scene.advance_particles(0.0);
    assert_eq!(billboards(&scene).len(), 8);
    Ok(())
}

#[test]
fn at_the_limit_the_oldest_go_and_wild_numbers_do_no_harm() -> Result {
    let mut scene = stage(DVec3::ZERO);
    scene.burst(&STILL.count(u32::MAX), DVec3::X);
    scene.burst(&STILL.count(10), DVec3::Y);
    assert_eq!(scene.particle_count(), MOST_PARTICLES);
    assert_eq!(places(&scene).iter().filter(|own| own.y == 1.0).count(), 10);

    for wild in [f32::NAN, f32::INFINITY, -1.0, 0.0] {
        let mut scene = stage(DVec3::ZERO);
        let vector = Vec3::splat(wild);
        let aimed = STILL.towards(vector, wild).in_plane(vector);
        for effect in [STILL.life(wild..wild), STILL.rate(wild), STILL.drag(wild), aimed] {
            scene.burst(&effect, DVec3::ZERO);
            scene.emit(&effect, DVec3::ZERO)?;
        }
        run(&mut scene, 0.25, 1);
        scene.advance_particles(wild);
        assert!(places(&scene).iter().all(|own| own.is_finite()), "with {wild}");
    }
    Ok(())
}

#[test]
fn meshes_are_one_batch_each_however_they_are_mixed_and_a_steady_frame_allocates_nothing() -> Result
{
    let (mut scene, mut preparation) = (stage(DVec3::ZERO), Preparation::default());
    let puff = ParticleEffect::new().rate(400.0).life(0.5..0.5).spin(1.0..2.0);
    for content in [Content::from(Cuboid::default()), Sphere::default().into()] {
        let node = scene.add(content, Transform::IDENTITY)?;
        let mesh = scene.node_mut(node)?.mesh.take().unwrap();
        scene.emit(&puff.clone().mesh(mesh), node)?;
    }
    for frame in 0..20 {
        let cost = measure(|| {
            scene.burst(&puff, DVec3::ZERO);
            scene.advance_particles(0.125);
            gather(&scene, &mut preparation);
        });
        assert!(frame < 10 || cost.count_total == 0, "{cost:?} in frame {frame}");
    }
    assert!(preparation.batches().iter().map(|batch| batch.seen.len()).eq([200, 200]));
    assert!(preparation.blended_runs().is_empty());
    Ok(())
}

#[cfg(feature = "sprites")]
#[test]
fn in_two_dimensions_they_are_sorted_among_sprites_and_play_a_sheet_from_their_birth() {
    let mut scene = Scene::new(&Memory::of([("smoke.png", png(48, 16))]).assets());
    let smoke = ParticleEffect::single(1.0).sheet("smoke.png#16x16", "all").in_layer(1);
    scene.burst(&smoke, DVec3::NEG_Z * 9.0);
    let (from, to) = (DVec3::new(0.0, -1.0, -9.0), DVec3::new(0.0, 1.0, -9.0));
    scene.beam(&STILL.sizes([0.5]).in_layer(-1), from, to);
    let mut preparation = Preparation::default();
    for (seconds, first_texel) in [(0.0, 0), (0.25, 32)] {
        scene.draw_sprite(Sprite::plain(Colour::BLACK), at(0.0, 0.0, -9.0), None);
        scene.follow_nothing();
        scene.advance_particles(seconds);
        gather(&scene, &mut preparation);
        let [beam, sprite, smoke] = preparation.quads().list() else { panic!("there are three") };
        assert_near(Vec3::from(beam.corners[0]), [-0.25, -1.25, -9.0]);
        assert_eq!(sprite.colour, Colour::BLACK.to_array());
        assert_near(Vec3::from(smoke.corners[0]), [-0.5, 0.5, -9.0]);
        assert_eq!(smoke.first_texel % 2048, first_texel);
        assert!(preparation.billboards().is_empty());
    }
}
