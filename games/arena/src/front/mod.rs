//! What a player sees and hears. None of it is state, and a server is built without it.

mod effects;
mod hud;

use std::f32::consts::FRAC_PI_2;

use tickwright::engine::{Engine, Player, Scenery};
use tickwright::prelude::*;
use tickwright::render::{Follow, Orbit, Screen};
use tickwright::scene::{
    Backdrop, Colour, DirectionalLight, Ground, HemisphericLight, Perspective, Scene,
};
use tickwright::{Frame, Front, Shared};

use crate::controls::{self, Act, Gaze};
use crate::pitch::{Solid, Team};
use crate::runners::Name;
use crate::sounds;

/// From a runner's middle to what the camera looks at.
const OVERHEAD: DVec3 = DVec3::new(0.0, 1.3, 0.0);
/// How far the camera looks below where its player aims, in radians.
const TILT: f32 = 0.22;

/// A player's view of the pitch.
pub struct Pitchside {
    player: Player<Act>,
    gaze: Shared<Gaze>,
    /// The runner that the camera is behind.
    runner: Option<Entity>,
    follow: Follow,
    stands: Orbit,
    effects: effects::Effects,
}

impl Front for Pitchside {
    const LEVELS: &[(&str, &str)] = &[("Court", "court.toml"), ("Ramps", "ramps.toml")];
    const CHANNELS: &[&str] = &[sounds::EFFECTS];

    fn new(engine: &Engine, _: &Screen) -> Result<Self> {
        engine.spawn(async |engine| match engine.audio() {
            Some(audio) => sounds::connect(audio, engine.assets(), engine.bus()).await,
            None => Ok(()),
        });
        Ok(Self {
            player: engine.player(controls::bindings(), None),
            gaze: Shared::default(),
            runner: None,
            follow: Follow::new(6.5),
            stands: Orbit::new(DVec3::ZERO, 30.0).yaw(0.4).pitch(-0.6),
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
        self.runner = None;
        Box::new(controls::person(self.player.clone(), self.gaze.clone()))
    }

    fn furnish(&mut self, scene: &mut Scene, _: &Scenery) -> Result {
        let (above, horizon) = (Colour::rgb(62, 118, 208), Colour::rgb(206, 224, 240));
        scene.set_backdrop(Backdrop { above, horizon, below: horizon });
        let sky = HemisphericLight::default()
            .sky(Colour::rgb(200, 220, 255))
            .ground(Colour::rgb(120, 125, 105))
            .intensity(0.55);
        scene.add(sky, Transform::IDENTITY)?;
        let sun = DirectionalLight::default()
            .colour(Colour::rgb(255, 244, 224))
            .intensity(1.1)
            .shadow_reach(70.0);
        let sun = scene.add(sun, Transform::at(DVec3::new(-0.45, 1.0, 0.6)))?;
        scene.look_at(sun, DVec3::ZERO)?;
        let plain = scene.add(
            Ground { width: 600.0, depth: 600.0, ..Default::default() },
            Transform::at(DVec3::NEG_Y),
        )?;
        scene.node_mut(plain)?.colour = Colour::rgb(122, 142, 104);
        let camera = scene.add(Perspective::default().fov_y(1.0), Transform::IDENTITY)?;
        scene.set_active_camera(camera)?;
        self.runner = None;
        Ok(())
    }

    fn frame(&mut self, mut frame: Frame<'_>) -> Result {
        let aim = self.move_camera(&mut frame)?;
        self.effects.update(&mut frame);
        if frame.is_covered {
            return Ok(());
        }
        if frame.seat.is_some() {
            frame.screen.capture_cursor();
        }
        hud::show(&frame, self.runner.zip(aim), self.effects.last_goal())
    }
}

impl Pitchside {
    /// Puts it behind the player's runner, and gives their aim; or with none, in the stands.
    fn move_camera(
        &mut self,
        Frame { simulation, scene, ui, seat, seconds, is_covered, .. }: &mut Frame<'_>,
    ) -> Result<Option<Vec3>> {
        let runner = seat.and_then(|seat| simulation.world().entity_of(seat));
        let place = runner.and_then(|runner| simulation.blended::<Transform>(runner));
        let (Some(seat), Some(runner), Some(place)) = (*seat, runner, place) else {
            if *is_covered {
                self.stands.yaw += 0.05 * *seconds;
            } else {
                self.stands.steer(ui);
            }
            return self.stands.apply(scene).map(|()| None);
        };
        if self.runner.replace(runner).is_none() {
            let towards_the_goal = if Team::of(seat) == Team::Red { FRAC_PI_2 } else { -FRAC_PI_2 };
            self.gaze.set(Gaze::fixed(Vec2::X * towards_the_goal));
        }
        let facing = self.gaze.get().facing(simulation.step_fraction());
        self.follow.apply(
            scene,
            place.translation + OVERHEAD,
            facing * Quat::from_rotation_x(-TILT),
            (*seconds).into(),
            |entity| simulation.world().class_of(entity) == Some(Solid::NAME),
        )?;
        Ok(Some(facing * Vec3::NEG_Z))
    }
}

fn colour_of(team: Team) -> Colour {
    match team {
        Team::Red => Colour::rgb(255, 90, 70),
        Team::Blue => Colour::rgb(90, 160, 255),
    }
}
