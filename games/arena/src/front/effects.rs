//! Beams, sparks and confetti.

use tickwright::prelude::*;
use tickwright::scene::{Colour, Cuboid, Member, NodeId, Scene};
use tickwright::{Bus, Frame, Inbox};

use super::colour_of;
use crate::pitch::{self, Goal, Team};
use crate::score::Scored;
use crate::shots::Shot;

const GLARE: Colour = Colour::rgb(255, 240, 150);
/// How long a goal is announced for, in seconds.
const CHEERING: f32 = 2.0;

pub struct Effects {
    shots: Inbox<Shot>,
    /// A goal is not cheered until it is certain.
    goals: Inbox<Scored>,
    /// A crowd of glowing cubes.
    node: Option<NodeId>,
    specks: Vec<Speck>,
    goal: Option<(Team, f32)>,
    random: Random,
}

struct Speck {
    place: Transform,
    /// One that has none hangs in the air.
    velocity: Option<Vec3>,
    colour: Colour,
    /// The share of its life that is left, and how long all of that is.
    left: f32,
    life: f32,
}

impl Effects {
    pub fn new(bus: &Bus) -> Self {
        Self {
            shots: bus.predicted_inbox().with_capacity(256),
            goals: bus.inbox(),
            node: None,
            specks: Vec::new(),
            goal: None,
            random: Random::new("sparks"),
        }
    }

    pub fn furnish(&mut self, scene: &mut Scene) -> Result {
        let node = *self.node.insert(scene.add(Cuboid::default(), Transform::IDENTITY)?);
        scene.node_mut(node)?.make_unlit();
        scene.crowd(node).map(drop)
    }

    /// The team that has just scored, if one has.
    pub fn last_goal(&self) -> Option<Team> {
        self.goal.map(|(team, _)| team)
    }

    pub fn update(&mut self, Frame { simulation, scene, seconds, .. }: &mut Frame<'_>) -> Result {
        self.goal =
            self.goal.map(|(team, left)| (team, left - *seconds)).filter(|(_, left)| *left > 0.0);
        self.specks.retain_mut(|speck| speck.advance(*seconds));
        for shot in self.shots.take() {
            self.beam(shot.data);
            self.burst(shot.to, GLARE, 14, 4.0, 0.45);
        }
        for Event { data: Scored(team), .. } in self.goals.take() {
            self.goal = Some((team, CHEERING));
            if let Some(mouth) = pitch::place_of::<Goal>(simulation.world(), team.opponent()) {
                self.burst(mouth, colour_of(team), 160, 11.0, 1.8);
            }
        }
        let Some(node) = self.node else { return Ok(()) };
        let member =
            |own: &Speck| Member::new(own.place, own.colour.with_alpha((254.0 * own.left) as u8));
        *scene.crowd(node)? = self.specks.iter().map(member).collect();
        Ok(())
    }

    fn beam(&mut self, Shot { from, to }: Shot) {
        let (along, length) = (to - from).as_vec3().normalize_and_length();
        let rotation = Quat::from_rotation_arc(Vec3::Z, along);
        let scale = Vec3::new(0.07, 0.07, length);
        let place = Transform { translation: from.midpoint(to), rotation, scale };
        self.specks.push(Speck { place, velocity: None, colour: GLARE, left: 1.0, life: 0.3 });
    }

    fn burst(&mut self, at: DVec3, colour: Colour, count: usize, speed: f32, life: f32) {
        for _ in 0..count {
            let way = Vec3::from(std::array::from_fn(|_| self.random.float() as f32 * 2.0 - 1.0));
            let place = Transform {
                translation: at,
                rotation: Quat::from_scaled_axis(way * 3.0),
                scale: Vec3::splat(speed / 50.0),
            };
            self.specks.push(Speck {
                place,
                velocity: Some((way + Vec3::Y * 0.6) * speed),
                colour,
                left: 1.0,
                life,
            });
        }
    }
}

impl Speck {
    /// Says whether it is still there.
    fn advance(&mut self, seconds: f32) -> bool {
        if let Some(velocity) = &mut self.velocity {
            velocity.y -= 9.8 * seconds;
            self.place.translation += (*velocity * seconds).as_dvec3();
        }
        self.left -= seconds / self.life;
        self.left > 0.0
    }
}
