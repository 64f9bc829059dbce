//! The frame and the moment that are drawn.

use std::sync::Arc;

use tickwright::prelude::*;
use tickwright::space::{Address, Body, Chart, InSpace, Motion, Position, ReferenceFrame};

/// The scene is in the frame that turns with the player's body. So the ground under them never moves in
/// it, and cannot jitter.
pub struct Stage<'w> {
    pub chart: Chart<'w>,
    pub frame: ReferenceFrame,
    pub body: Option<Arc<Body>>,
    pub tick: u64,
    fraction: f64,
    pub seconds: f64,
}

impl<'w> Stage<'w> {
    pub fn new(simulation: &'w Simulation, subject: Entity) -> Result<Self> {
        let (chart, tick, fraction) =
            (simulation.world().chart()?, simulation.tick(), simulation.step_fraction() - 1.0);
        let body = chart.body_of(subject).map(|body| chart.galaxy().body(body)).transpose()?;
        let frame = match &body {
            Some(body) => ReferenceFrame::fixed_to(body.address()),
            None => Motion::at_position(chart.position(subject)?).frame,
        };
        Ok(Self {
            seconds: chart.clock().seconds(tick, fraction),
            chart,
            frame,
            body,
            tick,
            fraction,
        })
    }

    /// A motion, as it is in the scene.
    pub fn bring(&self, motion: Motion) -> Result<Motion> {
        self.chart.galaxy().reframe(motion, self.frame, self.seconds)
    }

    pub fn motion_of(&self, entity: Entity) -> Result<Motion> {
        self.bring(self.chart.motion_at(entity, self.tick, self.fraction)?)
    }

    /// A body's centre, with the axes that turn with it.
    pub fn pose_of(&self, body: Address) -> Result<Motion> {
        self.bring(Motion::at(ReferenceFrame::fixed_to(body), DVec3::ZERO))
    }

    /// What takes the axes that do not turn to the scene's.
    pub fn sky_rotation(&self) -> math::DQuat {
        self.body
            .as_ref()
            .map_or(math::DQuat::IDENTITY, |body| body.rotation(self.seconds).conjugate())
    }

    pub fn position_of(&self, place: DVec3) -> Result<Position> {
        self.chart.galaxy().position(Motion::at(self.frame, place), self.seconds)
    }

    /// The bodies of the player's system.
    pub fn bodies(&self) -> Result<Vec<Arc<Body>>> {
        let star = self.body.as_ref().map(|body| self.chart.galaxy().body(body.address().system()));
        Ok(star.transpose()?.iter().flat_map(Body::family).collect())
    }
}

pub fn transform(motion: &Motion) -> Transform {
    Transform { rotation: motion.rotation.as_quat(), ..Transform::at(motion.position) }
}
