//! What a game gives the shell.

use super::person::Outbox;
use crate::engine::{Engine, Mouse, Player, Scenery};
use crate::math::{DVec3, Vec2};
use crate::render::{Orbit, Screen, Steer, egui};
use crate::scene::Scene;
use crate::{Controls, Feed, Result, Seat, Session, Simulation, State, World};

/// A game's front: what a person sees, hears and does. [`Game`](crate::Game) puts the standard menus,
/// saves, hosting and joining around it. None of it is state.
pub trait Front: Sized + 'static {
    /// Whether the person has a seat. If not, they watch the bots.
    const HAS_SEAT: bool = true;
    /// The controls to show besides those of its [labelled](crate::engine::Bindings::label) actions: each
    /// as what to press, and what that does.
    const CONTROLS: &[(&str, &str)] = &[];
    /// The levels that the menu offers: each as what to call it, and its path among the assets.
    const LEVELS: &[(&str, &str)] = &[];
    /// The names of the audio's channels.
    const CHANNELS: &[&str] = &["effects"];

    /// Makes it, once, before the engine starts. The menus show and change the bindings of the
    /// [players](Engine::player) that it adds here.
    fn new(engine: &Engine, screen: &Screen) -> Result<Self>;

    /// What the person of this name [joins](crate::Rules::join_data) with, if the rules want anything.
    fn join_data(_name: String) -> Option<impl State> {
        None::<Nothing>
    }

    /// The name of the player in a seat, for the screen to say whom a match waits for.
    fn name_of(_world: &World, _seat: Seat) -> Option<String> {
        None
    }

    /// Forgets the last match, as the person is about to play a new one.
    fn begin(&mut self) {}

    /// What plays their seat, in a match that is about to begin. A front that only
    /// [sends](Frame::send) commands needs none.
    fn feed(&mut self) -> Box<dyn Feed> {
        Box::new(|_: &mut Controls<'_>| Ok(()))
    }

    /// Adds lights and whatever else it wants to a scene that is new, and was made from these files.
    fn furnish(&mut self, _scene: &mut Scene, _scenery: &Scenery) -> Result {
        Ok(())
    }

    /// Moves the camera, shows the HUD, and brings up to date what the scene does not follow by itself.
    fn frame(&mut self, frame: Frame<'_>) -> Result;
}

#[derive(tickwright_core::State, Clone)]
struct Nothing;

/// What a [`Front`] has in each frame.
#[non_exhaustive]
pub struct Frame<'a> {
    /// The simulation.
    pub simulation: &'a Simulation,
    /// Its scene.
    pub scene: &'a mut Scene,
    /// The user interface.
    pub ui: &'a mut egui::Ui,
    /// The screen.
    pub screen: &'a Screen,
    /// The person's seat, unless they are watching.
    pub seat: Option<Seat>,
    /// The game's time since the last frame, which is 0 while it is paused.
    pub seconds: f32,
    /// Whether a menu is over the game, which is then to show no HUD and take no orders.
    pub is_covered: bool,
    /// Whether the game is [played by touch](Engine::is_played_by_touch), for the wording of its hints.
    pub is_played_by_touch: bool,
    /// How fast time passes.
    pub warp: &'a mut Warp,
    pub(super) outbox: Option<&'a Outbox>,
}

/// The [warp](Simulation::set_warp) of a match, or if it is hosted, its server's speed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warp {
    /// The one that is asked for, which a front may change. One who has joined another's match has none.
    pub wanted: Option<f64>,
    /// What it comes to.
    pub achieved: f64,
}

impl Warp {
    pub(super) fn of(session: &Session) -> Self {
        Self { wanted: session.speed(), achieved: session.achieved_speed() }
    }
}

impl Frame<'_> {
    /// Whether a person is playing, and so can [send](Self::send). One who watches a match, a replay or
    /// the bots behind the menu is not.
    pub fn is_played(&self) -> bool {
        self.outbox.is_some()
    }

    /// Sends a command from the person's seat with the next tick, before any of their feed's. It is
    /// dropped unless a person [is playing](Self::is_played).
    pub fn send(&self, command: impl State) {
        if let Some(outbox) = self.outbox {
            outbox.push(command);
        }
    }

    /// The size of the screen, in the points of the user interface.
    pub fn size(&self) -> Vec2 {
        <[f32; 2]>::from(self.ui.viewport_rect().size()).into()
    }

    /// Where on it a place in the world is, unless that is behind the camera.
    pub fn on_screen(&self, place: DVec3) -> Option<egui::Pos2> {
        self.scene.project(place, self.size()).map(|point| point.to_array().into())
    }
}

/// The front of a game that has none: a camera to watch its bots through.
pub struct Onlooker {
    player: Player<Steer>,
    /// There is none until the scene has something to fit it to.
    orbit: Option<Orbit>,
    /// In its place, for a scene that has a map or nothing but sprites.
    #[cfg(feature = "sprites")]
    flat: Option<crate::render::Camera2d>,
}

impl Front for Onlooker {
    const HAS_SEAT: bool = false;
    const CHANNELS: &[&str] = &[];

    fn new(engine: &Engine, _: &Screen) -> Result<Self> {
        let bindings = Steer::orbit()
            .bind(Steer::CONTEXT, Steer::Slide, Mouse::Right)
            .bind(Steer::CONTEXT, Steer::Slide, Mouse::Middle)
            .label([Steer::Slide], "drag to slide");
        Ok(Self {
            player: engine.frame_player(bindings),
            orbit: None,
            #[cfg(feature = "sprites")]
            flat: None,
        })
    }

    fn furnish(&mut self, _: &mut Scene, _: &Scenery) -> Result {
        self.orbit = None;
        #[cfg(feature = "sprites")]
        self.flat.take();
        Ok(())
    }

    fn frame(&mut self, frame: Frame<'_>) -> Result {
        let Frame { scene, ui, .. } = frame;
        #[cfg(feature = "sprites")]
        if self.orbit.is_none()
            && let Some(camera) = self.flat_camera(scene)
        {
            camera.steer(ui);
            return camera.apply(scene, frame.screen.scene_size(), 0.0);
        }
        let is_empty = || scene.is_loading() || scene.nodes().all(|(_, node)| node.mesh.is_none());
        if self.orbit.is_none() && is_empty() {
            return Ok(());
        }
        let orbit = self.orbit.get_or_insert_with(|| Orbit::around(scene));
        orbit.steer_by(&self.player, ui);
        orbit.apply(scene)
    }
}

#[cfg(feature = "sprites")]
impl Onlooker {
    fn flat_camera(&mut self, scene: &Scene) -> Option<&mut crate::render::Camera2d> {
        if self.flat.is_none() && !scene.is_loading() {
            let has_no_meshes = scene.nodes().all(|(_, node)| node.mesh.is_none());
            let bounds =
                scene.map_bounds().or_else(|| scene.sprite_bounds().filter(|_| has_no_meshes));
            self.flat = bounds.map(crate::render::Camera2d::around);
        }
        self.flat.as_mut()
    }
}
