//! The camera, which circles the ship, its character, or on the map a body.

use tickwright::Frame;
use tickwright::engine::Player;
use tickwright::math::glam::dcamera::rh::view::look_at_quat;
use tickwright::math::{DMat3, DQuat};
use tickwright::prelude::*;
use tickwright::render::{Orbit, Steer};
use tickwright::scene::{Perspective, Scene};

use super::Focus;
use super::map::Survey;
use super::stage::Stage;

/// It stays this far above the ground.
const HEADROOM: f64 = 1.0;

pub struct Camera {
    pub player: Player<Steer>,
    aboard: Orbit,
    on_foot: Orbit,
    /// Its distance is a multiple of the survey's.
    map: Orbit,
}

impl Camera {
    pub fn new(player: Player<Steer>) -> Self {
        let orbit = |distance, yaw, pitch| Orbit::new(DVec3::ZERO, distance).yaw(yaw).pitch(pitch);
        Self {
            player,
            aboard: orbit(48.0, 0.9, -0.2).between(2.0, 5e3),
            on_foot: orbit(11.0, 0.0, -0.1).between(2.0, 5e3),
            map: orbit(1.0, 0.0, -1.1),
        }
    }

    pub fn furnish(scene: &mut Scene) -> Result {
        let node = scene.add(Perspective::default().fov_y(1.0), Transform::IDENTITY)?;
        scene.set_active_camera(node)
    }

    /// The way that it faces on foot, in degrees from north towards east.
    pub fn heading(&self) -> f64 {
        f64::from(-self.on_foot.yaw.to_degrees()).round()
    }

    /// Keeps the horizon level. It gives where it is.
    pub fn follow(
        &mut self,
        frame: &mut Frame<'_>,
        stage: &Stage<'_>,
        focus: Focus,
    ) -> Result<DVec3> {
        let motion = stage.motion_of(focus.subject)?;
        let up = if stage.body.is_some() { motion.position.normalize() } else { DVec3::Z };
        let (orbit, target) = match focus.pilot.walker {
            Some(_) => (&mut self.on_foot, motion.position + up * 1.7),
            None => (&mut self.aboard, motion.position + motion.forward() * 9.0),
        };
        if !frame.is_covered {
            orbit.steer_by(&self.player, frame.ui);
        }
        let mut rotation = upright(up) * facing(orbit);
        let mut eye = target + rotation * DVec3::Z * orbit.distance;
        if let Some(body) = &stage.body {
            let lowest = stage.chart.contact_radius(body.address(), eye)? + HEADROOM;
            if eye.length() < lowest {
                eye = eye.normalize() * lowest;
                rotation = look_at_quat(eye, target, up).conjugate();
            }
        }
        place(frame.scene, eye, rotation)
    }

    /// Keeps the stars still.
    pub fn survey(
        &mut self,
        frame: &mut Frame<'_>,
        stage: &Stage<'_>,
        survey: Survey,
    ) -> Result<DVec3> {
        self.map = self.map.between(survey.nearest / survey.distance, 1e6);
        if !frame.is_covered {
            self.map.steer_by(&self.player, frame.ui);
        }
        let rotation = stage.sky_rotation() * upright(DVec3::Z) * facing(&self.map);
        place(
            frame.scene,
            survey.centre + rotation * DVec3::Z * (self.map.distance * survey.distance),
            rotation,
        )
    }
}

fn place(scene: &mut Scene, eye: DVec3, rotation: DQuat) -> Result<DVec3> {
    let node = scene.active_camera().ok_or("the scene has no camera")?;
    scene.set_transform(
        node,
        Transform { rotation: rotation.as_quat().normalize(), ..Transform::at(eye) },
    )?;
    Ok(eye)
}

fn facing(orbit: &Orbit) -> DQuat {
    DQuat::from_rotation_y(orbit.yaw.into()) * DQuat::from_rotation_x(orbit.pitch.into())
}

/// X east, Y up, and -Z north.
fn upright(up: DVec3) -> DQuat {
    let east = DVec3::Z.cross(up).normalize_or(DVec3::X);
    DQuat::from_mat3(&DMat3::from_cols(east, up, east.cross(up)))
}
