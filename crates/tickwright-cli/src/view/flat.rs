//! What maps and sheets share.

use std::time::Duration;

use tickwright::math::DVec2;
use tickwright::render::{Camera2d, Screen, egui};
use tickwright::scene::{Sampling, Scene};
use tickwright::{Result, Simulation};

/// A camera that starts with all of something in view.
pub struct Lookout {
    screen: Screen,
    camera: Camera2d,
}

impl Lookout {
    pub fn new(screen: &Screen, bounds: [DVec2; 2]) -> Self {
        Self { screen: screen.clone(), camera: Camera2d::around(bounds) }
    }

    pub fn steer(&mut self, ui: &egui::Ui) {
        self.camera.steer(ui);
    }

    pub fn apply(&mut self, scene: &mut Scene) -> Result {
        self.camera.apply(scene, self.screen.scene_size(), 0.0)?;
        // Made smaller, pixel art would lose whole rows.
        let is_small = self.camera.zoom() < 1.0;
        scene.set_sprite_sampling(if is_small { Sampling::Linear } else { Sampling::Nearest });
        Ok(())
    }
}

/// Runs a simulation until its frames show the moment so many seconds in.
pub fn wind_on(simulation: &mut Simulation, seconds: f32) -> Result {
    // A frame is blended from the tick before.
    simulation.run_ticks(simulation.rate().ticks_in(seconds).saturating_add(1)).map(drop)
}

/// The scene, once it has all the pictures that a simulation needs.
pub fn loaded(mut scene: Scene, simulation: &Simulation) -> Scene {
    scene.follow(simulation);
    while scene.is_loading() {
        std::thread::sleep(Duration::from_millis(1));
        scene.follow(simulation);
    }
    scene
}

/// Widgets on a ground of their own, since a map can be of any colour.
pub fn framed<T>(ui: &mut egui::Ui, add: impl FnOnce(&mut egui::Ui) -> T) -> T {
    egui::Frame::popup(ui.style()).show(ui, add).inner
}
