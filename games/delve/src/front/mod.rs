//! What a player sees and hears. None of it is state, and a server is built without it.

mod effects;
mod hud;
mod lights;
mod signs;
mod sounds;
mod sprites;

use tickwright::engine::{Control, Engine, Player, Scenery};
use tickwright::math::DVec2;
use tickwright::prelude::*;
use tickwright::render::{Camera2d, Screen};
use tickwright::scene::{Colour, Scene};
use tickwright::{Frame, Front, Shared};

use crate::controls::{self, Act};
use crate::heroes::{Hero, Name};
use crate::online;

/// The least that the screen shows, in tiles, whichever way round it is held.
const VIEW: DVec2 = DVec2::splat(19.0);
/// The sprites' layers. Heroes, monsters and furniture are in layer 0.
const OVER_ALL: i16 = 1;
/// Of the heroes, by seat.
const COLOURS: [Colour; crate::SEATS as usize] = [
    Colour::rgb(255, 120, 110),
    Colour::rgb(120, 185, 255),
    Colour::rgb(140, 230, 120),
    Colour::rgb(255, 220, 100),
];
const GOLD: Colour = Colour::rgb(255, 220, 92);

/// A player's view of the dungeon.
pub struct Lantern {
    player: Player<Act>,
    /// The way from their hero to their mouse.
    pointer: Shared<Vec2>,
    /// The hero that the camera follows.
    watched: Shared<Option<Entity>>,
    camera: Camera2d,
    effects: effects::Effects,
}

impl Front for Lantern {
    const CHANNELS: &[&str] = &[sounds::EFFECTS, sounds::MUSIC];

    fn new(engine: &Engine, _: &Screen) -> Result<Self> {
        let watched = Shared::default();
        let listener = watched.clone();
        engine.spawn(async move |engine| match engine.audio() {
            Some(audio) => sounds::connect(audio, engine.assets(), engine.bus(), listener).await,
            None => Ok(()),
        });
        Ok(Self {
            player: engine.player(controls::bindings(), None),
            pointer: Shared::default(),
            watched,
            camera: camera(),
            effects: effects::Effects::new(engine.bus()),
        })
    }

    fn join_data(name: String) -> Option<impl State> {
        Some(Name(name))
    }

    fn name_of(world: &World, seat: Seat) -> Option<String> {
        world.join_data(seat).map(|Name(name)| name)
    }

    fn feed(&mut self) -> Box<dyn Feed> {
        Box::new(controls::person(self.player.clone(), self.pointer.clone()))
    }

    fn furnish(&mut self, _: &mut Scene, _: &Scenery) -> Result {
        self.camera = camera();
        Ok(())
    }

    fn frame(&mut self, mut frame: Frame<'_>) -> Result {
        let world = frame.simulation.world();
        let own = frame.seat.and_then(|seat| world.entity_of(seat));
        // One who only watches follows the first hero.
        let watched = own.or(world.query::<(), Hero>()?.iter().map(|(hero, ())| hero).next());
        self.watched.set(watched);
        self.effects.show(&mut frame, &mut self.camera, watched)?;
        self.look_at(&mut frame, watched)?;
        sprites::draw(&mut frame)?;
        lights::draw(&mut frame)?;
        if let Some(hero) = watched.filter(|_| !frame.is_covered) {
            signs::show(&frame, hero, &self.buy_key(&frame))?;
            hud::show(&mut frame, hero)?;
        }
        Ok(())
    }
}

impl Lantern {
    fn buy_key(&self, frame: &Frame<'_>) -> String {
        let key = self.player.bindings().controls(controls::PLAY, Act::Buy).next();
        key.filter(|_| !frame.is_played_by_touch).map_or_else(|| "Buy".into(), Control::in_words)
    }

    fn look_at(&mut self, frame: &mut Frame<'_>, hero: Option<Entity>) -> Result {
        let world = frame.simulation.world();
        let entrance = world.tagged("entrance").next();
        let Some(place) = hero.or(entrance).and_then(|entity| place_of(frame, entity)) else {
            return Ok(());
        };
        self.camera.target = place.truncate();
        self.camera.apply(frame.scene, frame.screen.scene_size(), frame.seconds.into())?;
        if let Some((mouse, hero)) =
            frame.ui.input(|input| input.pointer.latest_pos()).zip(frame.on_screen(place))
        {
            // The screen's Y goes down.
            self.pointer.set(Vec2::new(mouse.x - hero.x, hero.y - mouse.y));
        }
        Ok(())
    }
}

/// It shows nothing that is past the monsters which are sent.
fn camera() -> Camera2d {
    let mut camera = Camera2d::new(VIEW);
    camera.largest_view = 2.0 * online::VIEW;
    camera
}

/// Where an entity is drawn.
fn place_of(frame: &Frame<'_>, entity: Entity) -> Option<DVec3> {
    frame.simulation.blended::<Transform>(entity).map(|own| own.translation)
}

/// The game's time in seconds, for what flickers and bobs.
fn time(frame: &Frame<'_>) -> f32 {
    let tick = frame.simulation.world().tick();
    (tick.number() as f32 + frame.simulation.step_fraction() as f32) * tick.seconds()
}

fn colour_of(seat: Seat) -> Colour {
    COLOURS[usize::from(seat.0) % COLOURS.len()]
}
