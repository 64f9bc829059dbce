//! Beams, sparks and confetti.

use tickwright::prelude::*;
use tickwright::scene::{Colour, ParticleEffect, ParticleShape};
use tickwright::{Bus, Frame, Inbox};

use super::colour_of;
use crate::pitch::{self, Goal, Team};
use crate::score::Scored;
use crate::shots::Shot;

/// How long a goal is announced for, in seconds.
const CHEERING: f32 = 2.0;
const GLARE: Colour = Colour::rgb(255, 240, 150);
const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.0);

const BEAM: ParticleEffect =
    ParticleEffect::single(0.3).shape(ParticleShape::Disc).sizes([0.09, 0.04]).colour(GLARE);
const FLASH: ParticleEffect = ParticleEffect::single(0.2).sizes([1.6]).colour(GLARE).additive();
const SPARKS: ParticleEffect = ParticleEffect::new()
    .life(0.3..0.6)
    .speed(2.0..7.0)
    .towards(Vec3::Y, 2.0)
    .gravity(GRAVITY)
    .shape(ParticleShape::Disc)
    .sizes([0.07])
    .stretch(0.03)
    .colours([Colour::WHITE, GLARE, GLARE.with_alpha(0)]);
const CONFETTI: ParticleEffect = ParticleEffect::new()
    .count(240)
    .life(1.4..2.4)
    .speed(6.0..24.0)
    .towards(Vec3::Y, 1.3)
    .gravity(GRAVITY)
    .drag(1.5)
    .spin(-8.0..8.0)
    .shape(ParticleShape::Square)
    .sizes([0.28]);

pub struct Effects {
    shots: Inbox<Shot>,
    /// A goal is not cheered until it is certain.
    goals: Inbox<Scored>,
    goal: Option<(Team, f32)>,
}

impl Effects {
    pub fn new(bus: &Bus) -> Self {
        Self { shots: bus.predicted_inbox().with_capacity(256), goals: bus.inbox(), goal: None }
    }

    /// The team that has just scored, if one has.
    pub fn last_goal(&self) -> Option<Team> {
        self.goal.map(|(team, _)| team)
    }

    pub fn update(&mut self, Frame { simulation, scene, seconds, .. }: &mut Frame<'_>) {
        self.goal =
            self.goal.map(|(team, left)| (team, left - *seconds)).filter(|(_, left)| *left > 0.0);
        for shot in self.shots.take() {
            scene.beam(&BEAM, shot.from, shot.to);
            scene.burst(&FLASH, shot.to);
            scene.burst(&SPARKS, shot.to);
        }
        for Event { data: Scored(team), .. } in self.goals.take() {
            self.goal = Some((team, CHEERING));
            if let Some(mouth) = pitch::place_of::<Goal>(simulation.world(), team.opponent()) {
                let colour = colour_of(team);
                scene.burst(&CONFETTI.colours([colour, colour, colour.with_alpha(0)]), mouth);
            }
        }
    }
}
