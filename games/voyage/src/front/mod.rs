//! What a player sees and does. None of it is state, and a server is built without it.

mod camera;
mod controls;
mod hud;
mod map;
mod models;
mod palette;
mod planets;
mod sky;
mod stage;
mod terrain;
mod warp;

use tickwright::engine::{Engine, Player, Scenery};
use tickwright::prelude::*;
use tickwright::render::{Screen, Steer};
use tickwright::scene::Scene;
use tickwright::space::{Happening, InSpace};
use tickwright::{Frame, Front, Inbox};

use self::controls::{Desk, View};
use self::stage::Stage;
use crate::crew::{self, Name, Pilot};

/// One who only watches is shown the map from this height on.
const MAP_ALTITUDE: f64 = 5e6;

/// A player's view of their ship.
pub struct Cockpit {
    desk: Desk,
    view_keys: Player<View>,
    camera: camera::Camera,
    sky: sky::Sky,
    planets: planets::Planets,
    models: models::Models,
    map: map::Map,
    hud: hud::Hud,
    happenings: Inbox<Happening>,
    is_far: bool,
}

/// The ship that is shown, and what the camera is on: that, or its character.
#[derive(Clone, Copy)]
struct Focus {
    ship: Entity,
    pilot: Pilot,
    subject: Entity,
}

impl Front for Cockpit {
    const LEVELS: &[(&str, &str)] =
        &[("From the Earth", "cape.toml"), ("From the Moon", "moon.toml")];
    const CHANNELS: &[&str] = &[];

    fn new(engine: &Engine, screen: &Screen) -> Result<Self> {
        Ok(Self {
            desk: Desk::new(engine),
            view_keys: engine.frame_player(controls::view_bindings()),
            camera: camera::Camera::new(engine.frame_player(Steer::orbit())),
            sky: sky::Sky::new(screen)?,
            planets: planets::Planets::default(),
            models: models::Models::default(),
            map: map::Map::default(),
            hud: hud::Hud::new(engine.bus()),
            happenings: engine.bus().inbox(),
            is_far: false,
        })
    }

    fn join_data(name: String) -> Option<impl State> {
        Some(Name(name))
    }

    fn name_of(world: &World, seat: Seat) -> Option<String> {
        world.join_data(seat).map(|Name(name)| name)
    }

    fn begin(&mut self) {
        self.camera = camera::Camera::new(self.camera.player.clone());
        self.map = map::Map::default();
        self.desk.has_autopilot.set(false);
    }

    fn feed(&mut self) -> Box<dyn Feed> {
        Box::new(self.desk.person())
    }

    fn furnish(&mut self, scene: &mut Scene, _: &Scenery) -> Result {
        (self.planets, self.models) = Default::default();
        self.sky.furnish(scene).and_then(|()| camera::Camera::furnish(scene))
    }

    fn frame(&mut self, mut frame: Frame<'_>) -> Result {
        let keys = self.view_keys.take().buttons;
        warp::end_on_landing(&self.happenings, &mut frame.warp.wanted);
        let world = frame.simulation.world();
        let Some((ship, pilot)) = crew::ship_of(world, frame.seat.unwrap_or(Seat(0))) else {
            return Ok(());
        };
        let focus = Focus { ship, pilot, subject: pilot.walker.unwrap_or(ship) };
        let stage = Stage::new(frame.simulation, focus.subject)?;
        self.map.is_open ^= keys.pressed(View::Map) && !frame.is_covered;
        let is_far = world.chart()?.altitude(ship)?.is_none_or(|own| own > MAP_ALTITUDE);
        if std::mem::replace(&mut self.is_far, is_far) != is_far && !frame.is_played() {
            self.map.is_open = is_far;
        }

        let eye = match self.map.is_open {
            true => self.camera.survey(&mut frame, &stage, self.map.survey(&stage, focus)?)?,
            false => self.camera.follow(&mut frame, &stage, focus)?,
        };
        self.desk.heading.set(self.camera.heading());
        self.planets.update(frame.scene, &stage, eye, frame.seconds == 0.0)?;
        self.sky.update(frame.scene, &stage, eye)?;
        self.models.update(frame.scene, &stage, world)?;
        if frame.is_covered {
            return Ok(());
        }
        if self.map.is_open {
            self.map.show(&frame, &stage, focus, &self.desk)?;
        }
        warp::show(&mut frame, keys);
        self.hud.show(&frame, &stage, focus, &self.desk, &mut self.map.is_open)
    }
}
