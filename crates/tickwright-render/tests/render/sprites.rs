//! Sprites, pixel for pixel.

use std::collections::BTreeMap;
use std::io;

use tickwright_core::math::DVec2;

use super::*;

/// Images that a test makes.
#[derive(Default)]
pub struct Images(BTreeMap<String, Vec<u8>>);

impl Images {
    pub fn with(
        mut self,
        path: &str,
        [width, height]: [u32; 2],
        pixel: impl Fn(u32, u32) -> Colour,
    ) -> Self {
        let image = image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).to_array().into());
        let mut bytes = io::Cursor::new(Vec::new());
        image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
        self.0.insert(path.into(), bytes.into_inner());
        self
    }

    /// A black scene, whose files load as soon as they are asked for.
    pub fn scene(self) -> Scene {
        let mut scene = Scene::new(&Assets::new(self).run_on(wait));
        scene.set_backdrop(Colour::BLACK);
        scene
    }
}

impl AssetSource for Images {
    async fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

/// Each pixel of 16 by 16 has a colour of its own.
pub fn motley(x: u32, y: u32) -> Colour {
    Colour::rgb((x * 17) as u8, (y * 17) as u8, (x * 16 + y) as u8)
}

pub fn pixels(photo: &Photo) -> impl Iterator<Item = (u32, u32, Colour)> {
    let size = photo.shot.size();
    let places = (0..size.y).flat_map(move |y| (0..size.x).map(move |x| (x, y)));
    places.map(|(x, y)| (x, y, photo.shot.pixel(UVec2::new(x, y)).unwrap()))
}

fn look_at(scene: &mut Scene, target: DVec2, side: f64) -> Result {
    let mut camera = Camera2d::new(DVec2::splat(side));
    camera.target = target;
    camera.apply(scene, UVec2::splat(96), 0.0)
}

#[test]
fn each_pixel_keeps_its_colour_and_its_size_wherever_the_sprite_is() -> Result {
    on_each_backend(|studio| {
        for place in [DVec2::ZERO, DVec2::new(0.5, 0.5) / 48.0, DVec2::new(1e7 + 0.3, -1e7 - 0.77)]
        {
            let mut scene = Images::default().with("a.png", [16, 16], motley).scene();
            look_at(&mut scene, place.round(), 1.9)?;
            let near = place.round() + (place - place.round()) / 2.0;
            scene.draw_sprite(Sprite::new("a.png"), Transform::at(near.extend(0.0)), None);
            let photo = studio.shoot(scene)?;
            // Its top left pixel is black, and the next is not.
            let (second, top, _) = pixels(&photo).find(|own| own.2 != Colour::BLACK).unwrap();
            for (x, y, colour) in pixels(&photo) {
                let own = [(x + 3).wrapping_sub(second) / 3, y.wrapping_sub(top) / 3];
                let expected =
                    if own[0] < 16 && own[1] < 16 { motley(own[0], own[1]) } else { Colour::BLACK };
                assert_eq!(colour, expected, "at {x}, {y}, with the sprite at {place}");
            }
        }
        Ok(())
    })
}

#[test]
fn a_frame_takes_nothing_from_its_neighbours_even_smooth_and_turned() -> Result {
    on_each_backend(|studio| {
        for sampling in [Sampling::Nearest, Sampling::Linear] {
            let middle = |x, y| if (x / 8, y / 8) == (1, 1) { GREEN } else { RED };
            let mut scene = Images::default().with("a.png", [24, 24], middle).scene();
            scene.set_sprite_sampling(sampling);
            look_at(&mut scene, DVec2::ZERO, 2.0)?;
            for (x, scale) in [(-0.3, 1.7), (0.7, 0.1)] {
                let turned = Transform { rotation: Quat::from_rotation_z(0.4), ..at(x, 0.01, 0.0) };
                scene.draw_sprite(
                    Sprite::new("a.png#8x8").frame(4),
                    scaled(turned, [scale; 3]),
                    None,
                );
            }
            let photo = studio.shoot(scene)?;
            assert_eq!(photo.at([-0.3, 0.0, 0.0]), [0, 255, 0]);
            assert!(pixels(&photo).all(|(_, _, colour)| colour.to_array()[0] == 0));
        }
        Ok(())
    })
}

#[test]
fn many_sheets_of_any_size_interleave_in_one_call() -> Result {
    on_each_backend(|studio| {
        let shade = |nth: u32| Colour::rgb(10 * nth as u8, 200, 0);
        // It is wider than a page, and fills more than the first two.
        let mut images =
            Images::default().with("wide.png", [3000, 720], |x, y| motley(x % 16, y % 16));
        for nth in 0..20 {
            images = images.with(&format!("{nth}.png"), [nth + 1, 7], |_, _| shade(nth));
        }
        let mut scene = images.scene();
        look_at(&mut scene, DVec2::ZERO, 6.0)?;
        for nth in 0..1000 {
            let sprite = Sprite::new(format!("{}.png", nth % 20)).sized(Vec2::ONE);
            scene.draw_sprite(sprite, at(f64::from(nth % 5) - 2.0, 0.0, 0.0), None);
        }
        let corner = Sprite::new("wide.png").anchored(Vec2::X);
        scene.draw_sprite(corner, at(0.0, 2.0, 0.0), None);
        let photo = studio.shoot(scene)?;
        assert_eq!(photo.at([2.0, 0.0, 0.0]), [190, 200, 0]);
        assert_eq!(photo.at([-2.0, 0.0, 0.0]), [150, 200, 0]);
        assert_eq!(photo.at([-0.03, 2.03, 0.0]), motley(2999 % 16, 719 % 16).to_array()[..3]);
        let stats = studio.screen.stats();
        assert_eq!((stats.instances, stats.draw_calls), (1001, 2), "the other is the backdrop");
        Ok(())
    })
}

#[test]
fn light_adds_a_shadow_is_as_dark_as_painted_and_a_mesh_hides_what_is_behind_it() -> Result {
    on_each_backend(|studio| {
        let mut scene = stage();
        scene.draw_sprite(
            Sprite::plain(Colour::rgb(200, 0, 0)).sized(Vec2::splat(4.0)),
            at(0.0, 0.0, 0.0),
            None,
        );
        scene.draw_sprite(Sprite::plain(GREEN).additive(), at(-1.0, 1.0, 0.0), None);
        scene.draw_sprite(Sprite::plain(Colour::BLACK.with_alpha(128)), at(1.0, 1.0, 0.0), None);
        let unlit = square(|material| *material = Material::unlit(BLUE));
        scene.add(unlit.clone(), at(-1.0, -1.0, 1.0))?;
        scene.add(unlit, at(1.0, -1.0, -1.0))?;
        let photo = studio.shoot(scene)?;
        assert_eq!(photo.at([-1.0, 1.0, 0.0]), [200, 255, 0]);
        assert!(photo.at([1.0, 1.0, 0.0])[0].abs_diff(100) < 8, "{:?}", photo.at([1.0, 1.0, 0.0]));
        assert_eq!([photo.hue([-1.0, -1.0, 0.0]), photo.hue([1.0, -1.0, 0.0])], ["b", "r"]);
        // It was drawn for one frame.
        assert_eq!(studio.again()?.at([-1.0, 1.0, 0.0]), [0; 3]);
        Ok(())
    })
}

#[test]
fn the_camera_fits_its_view_to_any_screen_by_whole_pixels() -> Result {
    let mut scene = Images::default().scene();
    let screens =
        [([1920, 1080], 6.0), ([1919, 1080], 5.0), ([1170, 2532], 3.0), ([160, 300], 0.5)];
    for (pixels, zoom) in screens {
        let mut camera = Camera2d::new(DVec2::new(20.0, 11.0));
        camera.target = DVec2::new(1e6 + 0.123, -7.77);
        camera.apply(&mut scene, pixels.into(), 0.0)?;
        assert_eq!(camera.zoom(), zoom);
        let surface = UVec2::from(pixels).as_vec2();
        let place = DVec3::new(1e6 + 3.0, -5.0, 0.0);
        let pixel = scene.project(place, surface).unwrap();
        assert!(pixel.abs_diff_eq(pixel.round(), 1e-3), "{pixel}");
        let next = scene.project(place + DVec3::X, surface).unwrap();
        assert!((f64::from(next.x - pixel.x) - 16.0 * zoom).abs() < 1e-3);
        let back = scene.screen_ray(pixel, surface)?.origin;
        assert!(back.truncate().abs_diff_eq(place.truncate(), 1e-4));
    }
    let error = Camera2d::new(DVec2::ZERO).apply(&mut scene, UVec2::ONE, 0.0).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Argument);
    Ok(())
}

#[test]
fn the_camera_follows_within_its_bounds_and_a_shake_dies_away() -> Result {
    let mut scene = Images::default().scene();
    let mut camera = Camera2d::new(DVec2::splat(10.0));
    camera.bounds = Some([DVec2::ZERO, DVec2::new(100.0, 4.0)]);
    let mut middle = |camera: &mut Camera2d, seconds| {
        camera.apply(&mut scene, UVec2::splat(160), seconds).unwrap();
        scene.forward_ray(scene.active_camera().unwrap()).unwrap().origin.truncate()
    };
    assert_eq!(middle(&mut camera, 0.0), DVec2::new(5.0, 2.0));
    camera.target.x = 9.0;
    let lag = camera.lag;
    assert_eq!(middle(&mut camera, lag).x, 7.5);
    camera.target.x = 500.0;
    assert_eq!(middle(&mut camera, 0.0).x, 95.0);
    camera.shake(1.0);
    assert!(middle(&mut camera, 0.02).distance(DVec2::new(95.0, 2.0)) > 0.5);
    assert_eq!(middle(&mut camera, 1.0), DVec2::new(95.0, 2.0));
    Ok(())
}

#[test]
fn steering_keeps_what_is_under_the_pointer_there() -> Result {
    let studio = Studio::new([96, 96], Graphics::new(), Rules::new())?;
    studio.engine.show(Images::default().scene())?;
    let mut camera = Camera2d::new(DVec2::splat(6.0));
    studio.screen.on_ui(move |engine, ui| {
        camera.steer(ui);
        engine.with_scene(|scene| camera.apply(scene, UVec2::splat(96), 0.0))?
    });
    let after = |event| {
        studio.screen.send(event);
        studio.engine.frame(0.1)
    };
    let under = |x, y| {
        let ray =
            studio.engine.with_scene(|scene| scene.screen_ray(Vec2::new(x, y), Vec2::splat(96.0)));
        ray.unwrap().unwrap().origin.truncate()
    };
    let (start, end) = (egui::pos2(80.0, 16.0), egui::pos2(32.0, 48.0));
    after(egui::Event::PointerMoved(start))?;
    after(egui::Event::PointerMoved(start))?;
    assert_eq!(under(80.0, 16.0), DVec2::splat(2.0));
    after(egui::Event::Zoom(2.0))?;
    assert_eq!([under(80.0, 16.0), under(48.0, 48.0)], [DVec2::splat(2.0), DVec2::ONE]);
    let button = egui::PointerButton::Primary;
    after(egui::Event::PointerButton {
        pos: start,
        button,
        pressed: true,
        modifiers: Default::default(),
    })?;
    after(egui::Event::PointerMoved(end))?;
    assert_eq!(under(32.0, 48.0), DVec2::splat(2.0));

    Ok(())
}

#[test]
fn a_frame_of_a_sheet_is_a_widget_too() -> Result {
    let studio = Studio::new([96, 96], Graphics::new(), Rules::new())?;
    let screen = studio.screen.clone();
    studio.screen.on_ui(move |engine, ui| {
        let mut sprite = Sprite::new("a.png#8x8").frame(3);
        sprite.flip_x = true;
        let image = engine.with_scene(|scene| screen.sprite_image(scene, &sprite))?;
        image.paint_at(ui, egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(32.0)));
        Ok(())
    });
    studio.shoot(Images::default().with("a.png", [16, 16], motley).scene())?;
    let photo = studio.again()?;
    for (x, y, colour) in pixels(&photo).filter(|(x, y, _)| *x < 32 && *y < 32) {
        let wanted = motley(15 - x / 4, 8 + y / 4).to_array();
        let channels = colour.to_array().into_iter().zip(wanted);
        assert!(channels.into_iter().all(|(own, wanted)| own.abs_diff(wanted) <= 1), "{x}, {y}");
    }
    Ok(())
}

#[test]
fn a_flat_camera_is_heard_from_beside_what_it_shows_and_shows_no_more_than_it_may() -> Result {
    let mut scene = Scene::new(&Assets::embedded(&[]));
    let mut camera = Camera2d::new(DVec2::splat(19.0));
    camera.target = DVec2::new(30.0, 8.0);
    camera.largest_view = 48.0;
    for (pixels, zoom) in [([1920, 1080], 3.0), ([1920, 900], 2.5), ([900, 1920], 2.5)] {
        camera.apply(&mut scene, pixels.into(), 0.0)?;
        assert_eq!(camera.zoom(), zoom);
        let ears = scene.ears().ok_or("it has no camera")?.translation;
        assert!(ears.distance(camera.target.extend(0.0)) < 12.1, "{ears}");
    }
    Ok(())
}
