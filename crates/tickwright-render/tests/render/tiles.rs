//! Tile layers, pixel for pixel.

use tickwright_core::math::{DVec2, IVec2};
use tickwright_tiles::{self as tiles, Cell, Flips, Layer, Map, MapData, TileId, TileSet, Tiles};

use super::sprites::{Images, pixels};
use super::*;

/// A square of green tiles, which in their image have red all round them.
fn lawn(side: i32, origin: DVec2) -> Result<(Simulation, Scene)> {
    let mut map = MapData::new(Map::new(UVec2::splat(side as u32), UVec2::splat(6)));
    let sheet = tiles::Sheet::new("a.png", UVec2::splat(3));
    let set = map.add_tile_set(TileSet::new("a", UVec2::splat(6), Some(sheet)))?;
    let mut layer = Layer::of_tiles("lawn");
    layer.origin = origin;
    let layer = map.add_layer(layer)?;
    for nth in 0..side * side {
        let flips =
            Flips { horizontal: nth % 2 == 0, vertical: nth % 3 == 0, diagonal: nth % 5 == 0 };
        map.set(
            layer,
            IVec2::new(nth % side, nth / side),
            Cell::new(TileId { set, index: 4 }, flips),
        )?;
    }
    let setup = Setup::new(TickRate::hz(60), Rules::new().plugin(Tiles::plugin));
    let middle = |x, y| if (x / 6, y / 6) == (1, 1) { GREEN } else { RED };
    let scene = Images::default().with("a.png", [18, 18], middle).scene();
    Ok((setup.fill(move |world| map.install(world)).build("lawn")?, scene))
}

#[test]
fn no_seam_opens_between_tiles_at_any_zoom_or_angle_far_from_the_origin() -> Result {
    on_each_backend(|studio| {
        let origin = DVec2::new(3e6 + 0.1, -1e7);
        let (sim, mut scene) = lawn(48, origin)?;
        scene.follow(&sim);
        let camera = scene.add(Orthographic::default(), Transform::IDENTITY)?;
        scene.set_active_camera(camera)?;
        studio.engine.show(scene)?;
        let mut random = Random::new(5);
        for nth in 0..12 {
            let middle = origin + 24.0 + DVec2::new(random.float(), random.float());
            let rotation = Quat::from_rotation_z(if nth % 3 == 2 { 0.3 } else { 0.0 });
            let lens = Orthographic::default().height(random.range(1.0..30.0)?);
            studio.engine.with_scene(|scene| {
                scene.set_sprite_sampling([Sampling::Nearest, Sampling::Linear][nth % 2]);
                scene.set_camera(camera, Camera::Orthographic(lens))?;
                scene.set_transform(
                    camera,
                    Transform { rotation, ..Transform::at(middle.extend(9.0)) },
                )
            })??;
            let photo = studio.again()?;
            assert_eq!(pixels(&photo).find(|(_, _, colour)| *colour != GREEN), None, "view {nth}");
            assert_eq!(studio.screen.stats().draw_calls, 2, "the other is the backdrop");
        }
        Ok(())
    })
}

#[test]
fn a_map_with_more_cells_than_the_screen_has_pixels_is_drawn_whole() -> Result {
    let (sim, _) = lawn(520, DVec2::ZERO)?;
    on_each_backend(|studio| {
        let (_, mut scene) = lawn(1, DVec2::ZERO)?;
        scene.follow(&sim);
        Camera2d::around(scene.map_bounds().unwrap()).apply(&mut scene, UVec2::splat(96), 0.0)?;
        let photo = studio.shoot(scene)?;
        assert_eq!(pixels(&photo).find(|(_, _, colour)| *colour != GREEN), None);
        assert_eq!(studio.screen.stats().draw_calls, 2);
        Ok(())
    })
}
