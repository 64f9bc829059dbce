//! Showing a map from Tiled or LDtk.

use tickwright::engine::Engine;
use tickwright::maps::MapFile;
use tickwright::math::DVec2;
use tickwright::render::{Screen, egui};
use tickwright::scene::Scene;
use tickwright::tiles::{EditTiles, LayerId, Tiles};
use tickwright::{Result, Simulation};

use super::View;
use super::flat::{self, Lookout};

pub fn show(
    screen: &Screen,
    engine: &Engine,
    map: &MapFile,
    scene: Scene,
    options: &View,
) -> Result {
    let mut simulation = crate::map::build(map)?;
    flat::wind_on(&mut simulation, options.time)?;
    let scene = flat::loaded(scene, &simulation);
    let bounds = scene.map_bounds().unwrap_or([DVec2::ZERO, DVec2::ONE]);
    let mut lookout = Lookout::new(screen, bounds);
    engine.show(scene)?;

    let has_window = options.screenshot.is_none();
    screen.on_ui(move |engine, ui| {
        if has_window {
            lookout.steer(ui);
            simulation.advance(ui.input(|input| input.unstable_dt).into())?;
        }
        engine.with_scene(|scene| {
            if has_window {
                let panel = egui::Area::new(egui::Id::unique("help")).fixed_pos([8.0, 8.0]);
                panel
                    .show(ui, |ui| flat::framed(ui, |ui| legend(ui, &mut simulation, scene)))
                    .inner?;
            }
            scene.follow(&simulation);
            lookout.apply(scene)
        })?
    });
    Ok(())
}

/// A box to tick for each layer, and what the pointer is on.
fn legend(ui: &mut egui::Ui, simulation: &mut Simulation, scene: &Scene) -> Result {
    ui.label("Drag to move, and the wheel to zoom.");
    let tiles = Tiles::of(simulation.world())?;
    let mut toggled: Option<(LayerId, bool)> = None;
    for (id, layer) in tiles.layers() {
        let mut is_visible = layer.is_visible;
        if ui.checkbox(&mut is_visible, layer.path()).changed() {
            toggled = Some((id, is_visible));
        }
    }
    let surface = <[f32; 2]>::from(ui.viewport_rect().size()).into();
    if let Some(point) = ui.pointer_hover_pos()
        && let Ok(ray) = scene.screen_ray([point.x, point.y].into(), surface)
        && let Some(pick) = scene.pick_tile(ray)
        && let Some((layer, set)) = tiles.layer(pick.layer).zip(tiles.tile_set(pick.tile))
    {
        ui.label(format!("{} {}: tile {} of {}", layer.name, pick.cell, pick.tile.index, set.name));
    }
    toggled.map_or(Ok(()), |(id, is_visible)| simulation.world_mut().show_layer(id, is_visible))
}
