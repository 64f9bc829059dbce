//! Showing a glTF model.

use tickwright::engine::Engine;
use tickwright::math::{self, Transform};
use tickwright::render::{Orbit, Screen, egui};
use tickwright::scene::{Meshes, Model, ModelCopy, NodeId, Perspective, Scene};
use tickwright::{Error, Result};

use super::View;

struct Viewer {
    copy: ModelCopy,
    /// Which animations play.
    playing: Vec<bool>,
    seconds: f32,
    /// Unless it looks through one of the model's cameras.
    orbit: Option<Orbit>,
}

pub fn show(screen: &Screen, engine: &Engine, model: &Model, options: &View) -> Result {
    let mut scene = Scene::new(engine.assets());
    let copy = scene.instantiate(model, Meshes::Instanced);
    let mut viewer = Viewer {
        playing: chosen(model, &copy, options)?,
        copy,
        seconds: options.time,
        orbit: None,
    };
    viewer.pose(&mut scene);
    let camera = match options.camera {
        Some(nth) => own_camera(&scene, &viewer.copy, nth)?,
        None => {
            let orbit = viewer.orbit.insert(Orbit::around(&scene));
            options
                .from
                .iter()
                .for_each(|[right, above]| (orbit.yaw, orbit.pitch) = (*right, -above));
            scene.add(
                Perspective::default().near(orbit.distance as f32 / 1000.0),
                Transform::IDENTITY,
            )?
        }
    };
    scene.set_active_camera(camera)?;
    engine.show(scene)?;
    let has_window = options.screenshot.is_none();
    screen.on_ui(move |engine, ui| {
        if has_window {
            viewer.steer(ui);
        }
        engine.with_scene(|scene| {
            viewer.pose(scene);
            viewer.orbit.map_or(Ok(()), |orbit| orbit.apply(scene))
        })?
    });
    Ok(())
}

/// With none named, each that moves nothing that an earlier one does.
fn chosen(model: &Model, copy: &ModelCopy, options: &View) -> Result<Vec<bool>> {
    if let Some(name) = &options.animation {
        return copy
            .animation(name)
            .map(|_| model.clips.iter().map(|clip| clip.name() == name).collect());
    }
    let mut is_moved = vec![false; model.nodes.len()];
    let playing = model.clips.iter().map(|clip| {
        let plays = clip.nodes().all(|node| !is_moved[node]);
        clip.nodes().for_each(|node| is_moved[node] |= plays);
        plays
    });
    Ok(playing.collect())
}

fn own_camera(scene: &Scene, copy: &ModelCopy, nth: usize) -> Result<NodeId> {
    let cameras = || {
        copy.nodes
            .iter()
            .flatten()
            .filter(|id| scene.node(**id).is_ok_and(|own| own.camera().is_some()))
    };
    let missing =
        || Error::from(format!("there is no camera {nth}: the model has {}", cameras().count()));
    cameras().nth(nth).copied().ok_or_else(missing)
}

impl Viewer {
    fn steer(&mut self, ui: &mut egui::Ui) {
        self.seconds += ui.input(|input| input.unstable_dt);
        self.orbit.iter_mut().for_each(|orbit| orbit.steer(ui));
        egui::Area::new(egui::Id::unique("help")).fixed_pos([8.0, 8.0]).show(ui, |ui| {
            ui.label("Drag to turn, right drag to slide, and the wheel to zoom.");
            for (nth, (animation, plays)) in
                self.copy.animations.iter().zip(&mut self.playing).enumerate()
            {
                ui.checkbox(plays, format!("{nth} {}", animation.clip().name()));
            }
        });
    }

    fn pose(&self, scene: &mut Scene) {
        for (animation, _) in
            self.copy.animations.iter().zip(&self.playing).filter(|(_, plays)| **plays)
        {
            scene.animate(animation, self.seconds % math::max(animation.clip().duration(), 1e-3));
        }
    }
}
