//! The five lights, shadows and tone mapping.

use crate::*;

/// A white, matt wall under one light.
fn wall(light: impl Into<Content>, place: Transform) -> Scene {
    let mut scene = stage();
    scene.add(square(|own| own.roughness = 1.0), scaled(Transform::IDENTITY, [4.0; 3])).unwrap();
    scene.add(light, place).unwrap();
    scene
}

fn light_at(photo: &Photo, x: f64) -> f32 {
    Colour::rgb(photo.at([x, 0.0, 0.0])[0], 0, 0).linear().x
}

#[track_caller]
fn assert_light(photo: &Photo, expected: [(f64, f32); 2]) {
    for (x, expected) in expected {
        let found = light_at(photo, x);
        assert!(
            (found - expected).abs() <= 0.002 + 0.08 * expected,
            "{found} at {x}, and not {expected}"
        );
    }
}

#[test]
fn each_kind_gives_the_light_that_its_law_does() -> Result {
    on_each_backend(|studio| {
        let turned =
            |angle| Transform { rotation: Quat::from_rotation_y(angle), ..at(0.0, 0.0, 1.0) };
        let sky = HemisphericLight { intensity: 0.6, ..Default::default() };
        assert_light(&studio.shoot(wall(sky, Transform::IDENTITY))?, [(0.0, 0.3), (1.5, 0.3)]);
        let sun = DirectionalLight { intensity: 0.6, ..Default::default() };
        assert_light(
            &studio.shoot(wall(sun, turned(60f32.to_radians())))?,
            [(0.0, 0.3), (1.5, 0.3)],
        );
        // At 45 degrees it is twice as far squared, and slants.
        let bulb = PointLight { intensity: 0.5, ..Default::default() };
        assert_light(&studio.shoot(wall(bulb, turned(0.0)))?, [(0.0, 0.5), (1.0, 0.177)]);
        assert_light(
            &studio.shoot(wall(PointLight { range: 1.3, ..bulb }, turned(0.0)))?,
            [(0.0, 0.325), (1.0, 0.0)],
        );
        let spot =
            SpotLight { intensity: 0.5, inner_angle: 0.3, outer_angle: 0.6, ..Default::default() };
        assert_light(&studio.shoot(wall(spot, turned(0.0)))?, [(0.0, 0.5), (0.8, 0.0)]);
        // A square of side 2, at a distance of 1, fills 0.554 of what a surface under it takes in.
        let panel = AreaLight { size: Vec2::splat(2.0), ..Default::default() };
        assert_light(&studio.shoot(wall(panel, turned(0.0)))?, [(0.0, 0.554), (1.0, 0.335)]);
        assert_light(
            &studio.shoot(wall(panel, turned(std::f32::consts::PI)))?,
            [(0.0, 0.0), (1.0, 0.0)],
        );
        Ok(())
    })
}

#[test]
fn what_is_off_screen_casts_a_shadow_in_every_cascade() -> Result {
    on_each_backend(|studio| {
        for (shadows, shadow_reach) in
            [(true, 80.0), (true, 250.0), (true, 600.0), (false, 80.0), (true, 30.0)]
        {
            let sun =
                DirectionalLight { shadows, shadow_reach, intensity: 0.7, ..Default::default() };
            let mut scene = wall(
                sun,
                Transform {
                    rotation: Quat::from_rotation_y(45f32.to_radians()),
                    ..Transform::IDENTITY
                },
            );
            scene.add(square(|_| {}), scaled(at(7.0, 0.0, 8.0), [1.5; 3]))?;
            let shaded = if shadows && shadow_reach > 50.0 { 0.0 } else { 0.495 };
            assert_light(&studio.shoot(scene)?, [(-1.0, shaded), (1.0, 0.495)]);
            assert_eq!(studio.screen.stats().culled, 1);
        }
        Ok(())
    })
}

#[test]
fn light_beyond_white_keeps_its_order_and_its_hue() -> Result {
    on_each_backend(|studio| {
        let shoot = |intensity| {
            let sun = DirectionalLight {
                colour: Colour::rgb(255, 160, 0),
                intensity,
                shadows: false,
                ..Default::default()
            };
            studio.shoot(wall(sun, Transform::IDENTITY)).map(|photo| photo.at([0.0; 3]))
        };
        let [bright, brighter] = [shoot(1.5)?, shoot(4.0)?];
        assert!(
            bright[0] < brighter[0] && brighter[1] < 220 && brighter[2] < brighter[1],
            "{bright:?} {brighter:?}"
        );
        Ok(())
    })
}
