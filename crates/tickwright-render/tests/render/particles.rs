//! Particles, as pixels.

use crate::*;

fn spot(shape: ParticleShape, colour: Colour) -> ParticleEffect {
    ParticleEffect::single(1.0).shape(shape).sizes([1.8]).colours([colour])
}

#[test]
fn each_shape_is_drawn_and_any_number_take_one_call() -> Result {
    on_each_backend(|studio| {
        studio.shoot(stage())?;
        let calls_without = studio.screen.stats().draw_calls;
        let mut scene = stage();
        scene.burst(&spot(ParticleShape::Soft, RED), DVec3::new(-1.0, 1.0, 0.0));
        scene.burst(&spot(ParticleShape::Disc, RED).count(50), DVec3::new(1.0, 1.0, 0.0));
        scene.burst(&spot(ParticleShape::Ring, RED).additive(), DVec3::new(-1.0, -1.0, 0.0));
        scene.burst(&spot(ParticleShape::Square, RED), DVec3::new(1.0, -1.0, 0.0));
        let photo = studio.shoot(scene)?;
        // At the middle, just inside the edge, and in the corner.
        let reds = |x: f64, y: f64| {
            [[0.0, 0.0], [0.84, 0.0], [0.8, 0.8]]
                .map(|[a, b]| photo.at([x + a, y + b, 0.0])[0] > 128)
        };
        assert_eq!(reds(-1.0, 1.0), [true, false, false]);
        assert_eq!(reds(1.0, 1.0), [true, true, false]);
        assert_eq!(reds(-1.0, -1.0), [false, true, false]);
        assert_eq!(reds(1.0, -1.0), [true, true, true]);
        assert_eq!(studio.screen.stats().draw_calls, calls_without + 1);
        Ok(())
    })
}

#[test]
fn they_cover_or_add_to_what_is_behind_and_are_hidden_by_what_is_in_front() -> Result {
    on_each_backend(|studio| {
        let mut scene = stage();
        let wall = square(|material| material.unlit = true);
        add(&mut scene, wall, scaled(at(0.0, 0.0, 0.0), [4.0; 3]), BLUE);
        let disc = |colour| spot(ParticleShape::Disc, colour);
        scene.burst(&disc(GREEN), DVec3::new(-1.0, 1.0, 2.0));
        scene.burst(&disc(RED), DVec3::new(-1.0, 1.0, 1.0));
        scene.burst(&disc(RED).additive(), DVec3::new(1.0, 1.0, 1.0));
        scene.burst(&disc(RED), DVec3::new(0.0, -1.0, -1.0));
        let photo = studio.shoot(scene)?;
        let hues = [[-1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, -1.0, 0.0]].map(|own| photo.hue(own));
        assert_eq!(hues, ["g", "rb", "b"]);
        Ok(())
    })
}

#[test]
fn they_keep_the_games_time() -> Result {
    let studio = Studio::new([32, 32], Graphics::new(), Rules::new())?;
    let (engine, mut scene) = (&studio.engine, stage());
    scene.burst(&ParticleEffect::single(1.0), DVec3::ZERO);
    studio.shoot(scene)?;
    let count_after = |seconds| {
        engine.frame(seconds)?;
        engine.with_scene(|scene| scene.particle_count())
    };
    engine.pause("a test");
    assert_eq!(count_after(5.0)?, 1);
    engine.resume("a test");
    engine.set_time_scale(0.5)?;
    assert_eq!([count_after(1.5)?, count_after(0.5)?], [1, 0]);
    Ok(())
}
