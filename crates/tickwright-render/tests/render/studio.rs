//! An engine on a small screen, and its pixels.

use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

pub use tickwright_core::math::{DVec3, Quat, Transform, UVec2, Vec2, Vec3};
pub use tickwright_core::*;
pub use tickwright_engine::{Engine, Options, log};
pub use tickwright_render::*;
pub use tickwright_scene::*;

pub struct Studio {
    pub screen: Screen,
    pub engine: Engine,
    _turn: MutexGuard<'static, ()>,
}

pub fn wait<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => std::thread::yield_now(),
        }
    }
}

/// Drivers are not all safe to start and stop on several threads at once.
pub fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Studio {
    pub fn new(size: [u32; 2], graphics: Graphics, rules: Rules) -> Result<Self> {
        let (_turn, screen) = (turn(), Screen::offscreen(size.into(), graphics)?);
        let engine = screen.boot(rules, Options::new().log_level(log::Level::Warn))?;
        wait(engine.start()).map(|()| Self { screen, engine, _turn })
    }

    pub fn shoot(&self, scene: Scene) -> Result<Photo> {
        self.engine.show(scene)?;
        self.again()
    }

    pub fn again(&self) -> Result<Photo> {
        Ok(Photo { shot: self.screen.screenshot(&self.engine)?, engine: self.engine.clone() })
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        _ = wait(self.engine.stop());
    }
}

pub struct Photo {
    pub shot: Screenshot,
    engine: Engine,
}

impl Photo {
    /// The pixel at which a place in the scene that is now shown is.
    pub fn at(&self, place: impl Into<DVec3>) -> [u8; 3] {
        let size = self.shot.size().as_vec2();
        let pixel =
            self.engine.with_scene(|scene| scene.project(place.into(), size)).unwrap().unwrap();
        assert!(pixel.min_element() >= 0.0, "{pixel} is off the screen");
        let [red, green, blue, _] = self.shot.pixel(pixel.as_uvec2()).unwrap().to_array();
        [red, green, blue]
    }

    /// The channels that are bright there, as in `rg` for yellow.
    pub fn hue(&self, place: impl Into<DVec3>) -> String {
        let pixel = self.at(place);
        let is_bright = |own: u8| {
            own > 40 && f32::from(own) > 0.7 * f32::from(pixel.into_iter().max().unwrap())
        };
        "rgb".chars().zip(pixel).filter(|(_, own)| is_bright(*own)).map(|(name, _)| name).collect()
    }
}

/// A black scene, seen from +Z, with 4 metres from the bottom of the view to its top.
pub fn stage() -> Scene {
    let mut scene = Scene::new(&Assets::embedded(&[]));
    let camera = scene.add(Orthographic::default().height(4.0), at(0.0, 0.0, 50.0)).unwrap();
    scene.set_active_camera(camera).unwrap();
    scene.set_backdrop(Colour::BLACK);
    scene
}

pub fn at(x: f64, y: f64, z: f64) -> Transform {
    Transform::at(DVec3::new(x, y, z))
}
