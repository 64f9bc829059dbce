//! What an admiral sees, hears and does. None of it is state, and a server is built without it.

mod camera;
mod command;
mod effects;
mod fleet;
mod hud;
mod models;
mod stars;

use tickwright::engine::{Engine, Player, Scenery};
use tickwright::prelude::*;
use tickwright::render::Screen;
use tickwright::scene::{Colour, DirectionalLight, HemisphericLight, Scene};
use tickwright::{Frame, Front};

use crate::fleets::Admiral;
use crate::ships::Side;

/// An admiral's bridge.
pub struct Bridge {
    keys: Player<command::Act>,
    camera: camera::Camera,
    command: command::Command,
    effects: effects::Effects,
    crowds: Option<fleet::Crowds>,
}

impl Front for Bridge {
    const CONTROLS: &[(&str, &str)] = &[
        ("Drag, click", "select"),
        ("Right click", "advance, or attack"),
        ("Shift + right click", "move without stopping"),
    ];
    const LEVELS: &[(&str, &str)] = &[
        ("Battle", "battle.toml"),
        ("Duel", "duel.toml"),
        ("Frontier", "frontier.toml"),
        ("Armada", "armada.toml"),
    ];

    fn new(engine: &Engine, screen: &Screen) -> Result<Self> {
        screen.add_pass(stars::Stars::default())?;
        Ok(Self {
            keys: engine.frame_player(command::bindings()),
            camera: camera::Camera::new(engine),
            command: command::Command::default(),
            effects: effects::Effects::new(engine)?,
            crowds: None,
        })
    }

    fn join_data(name: String) -> Option<impl State> {
        Some(Admiral { name })
    }

    fn name_of(world: &World, seat: Seat) -> Option<String> {
        world.join_data(seat).map(|Admiral { name }| name)
    }

    fn begin(&mut self) {
        self.camera.level = None;
        self.command = command::Command::default();
    }

    fn furnish(&mut self, scene: &mut Scene, _: &Scenery) -> Result {
        scene.set_backdrop(Colour::rgb(5, 7, 14));
        let glow = HemisphericLight::default().sky(Colour::rgb(190, 205, 255)).intensity(0.45);
        scene.add(glow, Transform::IDENTITY)?;
        let sun = DirectionalLight::default().shadows(false).intensity(1.3);
        let sun = scene.add(sun, Transform::at(DVec3::new(-1.0, 1.2, -0.8)))?;
        scene.look_at(sun, DVec3::ZERO)?;
        self.crowds = Some(fleet::Crowds::new(scene)?);
        Ok(())
    }

    fn frame(&mut self, mut frame: Frame<'_>) -> Result {
        let keys = self.keys.take().buttons;
        let Self { camera, command, effects, crowds: Some(crowds), .. } = self else {
            return Ok(());
        };
        camera.update(&mut frame)?;
        let side = frame.seat.map(Side).filter(|_| !frame.is_covered);
        if let Some(side) = side {
            command.take_orders(&frame, side, keys, camera, crowds, effects)?;
        }
        crowds.fill(&mut frame, command.selected(), camera.magnification())?;
        effects.update(&mut frame, camera)?;
        if frame.is_covered { Ok(()) } else { hud::show(&frame, side, command.selected().len()) }
    }
}

/// The field lies flat, with its Y along the world's Z.
fn in_space(place: Vec2) -> DVec3 {
    DVec3::new(place.x.into(), 0.0, place.y.into())
}

fn livery(Side(seat): Side) -> Colour {
    const LIVERIES: [Colour; 4] = [
        Colour::rgb(255, 96, 72),
        Colour::rgb(72, 160, 255),
        Colour::rgb(96, 220, 120),
        Colour::rgb(255, 205, 70),
    ];
    LIVERIES[usize::from(seat.0) % LIVERIES.len()]
}
