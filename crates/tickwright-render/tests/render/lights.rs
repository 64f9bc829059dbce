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
        let sky = HemisphericLight::default().intensity(0.6);
        assert_light(&studio.shoot(wall(sky, Transform::IDENTITY))?, [(0.0, 0.3), (1.5, 0.3)]);
        let sun = DirectionalLight::default().intensity(0.6);
        assert_light(
            &studio.shoot(wall(sun, turned(60f32.to_radians())))?,
            [(0.0, 0.3), (1.5, 0.3)],
        );
        // At 45 degrees it is twice as far squared, and slants.
        let bulb = PointLight::default().intensity(0.5);
        assert_light(&studio.shoot(wall(bulb, turned(0.0)))?, [(0.0, 0.5), (1.0, 0.177)]);
        assert_light(
            &studio.shoot(wall(bulb.range(1.3), turned(0.0)))?,
            [(0.0, 0.325), (1.0, 0.0)],
        );
        let spot = SpotLight::default().intensity(0.5).inner_angle(0.3).outer_angle(0.6);
        assert_light(&studio.shoot(wall(spot, turned(0.0)))?, [(0.0, 0.5), (0.8, 0.0)]);
        // A square of side 2, at a distance of 1, fills 0.554 of what a surface under it takes in.
        let panel = AreaLight::default().size(Vec2::splat(2.0));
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
            let sun = DirectionalLight::default()
                .shadows(shadows)
                .shadow_reach(shadow_reach)
                .intensity(0.7);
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
            let sun = DirectionalLight::default()
                .colour(Colour::rgb(255, 160, 0))
                .intensity(intensity)
                .shadows(false);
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

#[test]
fn air_is_blue_by_day_red_at_sunset_black_at_night_and_a_rim_from_space() -> Result {
    on_each_backend(|studio| {
        let view = |eye: Transform, to_sun: Vec3| {
            let mut scene = stage();
            let camera = scene.add(Perspective::default(), eye)?;
            scene.set_active_camera(camera)?;
            let rotation = Quat::from_rotation_arc(Vec3::Z, to_sun.normalize());
            scene
                .add(DirectionalLight::default(), Transform { rotation, ..Transform::IDENTITY })?;
            scene.set_air(Air::EARTH)?;
            studio.shoot(scene)
        };
        let sky =
            |to_sun, height| view(at(0.0, 2.0, 0.0), to_sun).map(|own| own.at([0.0, height, -1e3]));
        let [red, green, blue] = sky(Vec3::Y, 350.0)?;
        assert!(red < green && green < blue && blue > 100, "{red} {green} {blue}");
        let [red, _, blue] = sky(Vec3::NEG_Z, 15.0)?;
        assert!(red > blue.saturating_add(30), "{red} {blue}");
        assert!(sky(Vec3::NEG_Y, 350.0)?.iter().all(|own| *own < 3));

        let edge = view(at(0.0, 1e4, 2e6), Vec3::Y)?;
        assert!(edge.at([0.0, 1e4, 0.0])[2] > 100);
        assert!(edge.at([0.0, 3e5, 0.0]).iter().all(|own| *own < 3));
        Ok(())
    })
}
