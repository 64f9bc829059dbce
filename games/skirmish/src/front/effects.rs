//! Flashes and sounds.

use std::f32::consts::TAU;

use tickwright::engine::{Audio, Cue, Engine, Sound};
use tickwright::prelude::*;
use tickwright::scene::{Colour, Member};
use tickwright::{Frame, Inbox};

use super::camera::Camera;
use super::fleet::{Crowds, emptied, placed};
use crate::gunnery::Hit;
use crate::ships::Position;
use crate::wrecks::Explosion;

const FIRE: Colour = Colour::rgb(255, 215, 130);
const WAVE: Colour = Colour::rgb(255, 230, 190);
const SAMPLE_RATE: u32 = 22_050;
/// The most events of a kind that one frame shows.
const MOST: usize = 1024;

pub struct Effects {
    audio: Option<Audio>,
    explosions: Inbox<Explosion>,
    hits: Inbox<Hit>,
    flashes: Vec<Flash>,
    boom: Noise,
    ping: Noise,
    beep: Cue,
}

struct Flash {
    place: Vec2,
    radius: f32,
    colour: Colour,
    is_ring: bool,
    age: f32,
    life: f32,
}

/// A sound that is not played again until it has rested, since a battle has hundreds a second.
struct Noise {
    cue: Cue,
    rest: f32,
    resting: f32,
}

impl Effects {
    pub fn new(engine: &Engine) -> Result<Self> {
        Ok(Self {
            audio: engine.audio().cloned(),
            explosions: engine.bus().predicted_inbox().with_capacity(MOST),
            hits: engine.bus().predicted_inbox().with_capacity(MOST),
            flashes: Vec::new(),
            boom: Noise { cue: note(0.7, [90.0, 30.0], 0.8)?, rest: 0.13, resting: 0.0 },
            ping: Noise { cue: note(0.09, [1500.0, 500.0], 0.2)?, rest: 0.08, resting: 0.0 },
            beep: note(0.1, [660.0, 990.0], 0.0)?.volume(0.4),
        })
    }

    /// Shows where an order was given.
    pub fn acknowledge(&mut self, place: Vec2, is_attack: bool) -> Result {
        let colour = if is_attack { Colour::rgb(255, 80, 60) } else { Colour::rgb(140, 255, 170) };
        self.flashes.push(Flash::ring(place, 28.0, colour, 0.5));
        self.audio.iter().try_for_each(|audio| audio.play(&self.beep).map(drop))
    }

    pub fn update(&mut self, frame: &mut Frame<'_>, crowds: &Crowds, camera: &Camera) -> Result {
        self.flashes.retain_mut(|flash| {
            flash.age += frame.seconds;
            flash.age < flash.life
        });
        self.boom.resting -= frame.seconds;
        self.ping.resting -= frame.seconds;
        for Event { data: Explosion { position, radius }, .. } in self.explosions.take() {
            self.flashes.push(Flash::ball(position, 2.2 * radius, FIRE, 0.3 + radius / 30.0));
            self.flashes.push(Flash::ring(position, 4.0 * radius, WAVE, 0.4 + radius / 20.0));
            self.boom.play(&self.audio, camera, position, math::min(radius / 12.0, 1.0))?;
        }
        for ship in self.hits.take().iter().filter_map(|hit| hit.target) {
            let Some(Position(place)) = frame.simulation.blended(ship) else { continue };
            self.flashes.push(Flash::ball(place, 3.5, Colour::WHITE, 0.12));
            self.ping.play(&self.audio, camera, place, 0.12)?;
        }
        for (node, is_ring) in [(crowds.flashes, false), (crowds.waves, true)] {
            let own = self.flashes.iter().filter(|flash| flash.is_ring == is_ring);
            emptied(frame.scene, node)?
                .extend(own.map(|flash| flash.member(camera.magnification())));
        }
        Ok(())
    }
}

impl Noise {
    fn play(&mut self, audio: &Option<Audio>, camera: &Camera, place: Vec2, volume: f32) -> Result {
        let (centre, reach) = camera.sight();
        let nearness = 1.0 - place.distance(centre) / reach;
        let Some(audio) = audio else { return Ok(()) };
        if self.resting <= 0.0 && nearness > 0.0 {
            self.resting = self.rest;
            audio.play(&self.cue.clone().volume(volume * nearness))?;
        }
        Ok(())
    }
}

impl Flash {
    fn ball(place: Vec2, radius: f32, colour: Colour, life: f32) -> Self {
        Self { place, radius, colour, is_ring: false, age: 0.0, life }
    }

    fn ring(place: Vec2, radius: f32, colour: Colour, life: f32) -> Self {
        Self { is_ring: true, ..Self::ball(place, radius, colour, life) }
    }

    /// A ring swells and fades, and a ball of fire shrinks.
    fn member(&self, size: f32) -> Member {
        let left = 1.0 - self.age / self.life;
        let share = if self.is_ring { 1.0 - 0.7 * left * left } else { left };
        let mut place = placed(self.place, Vec2::X, self.radius * size * share);
        place.translation.y += 3.0;
        Member::new(
            place,
            self.colour.with_alpha((240.0 * if self.is_ring { left * left } else { 1.0 }) as u8),
        )
    }
}

/// A note that slides between two pitches and dies away, with a share of rumble.
fn note(seconds: f32, [from, to]: [f32; 2], rumble: f32) -> Result<Cue> {
    let (count, mut random) = ((seconds * SAMPLE_RATE as f32) as u32, Random::new("rumble"));
    let (mut phase, mut noise) = (0.0, 0.0);
    let samples = (0..count).map(|nth| {
        let left = 1.0 - nth as f32 / count as f32;
        phase += TAU * (to + (from - to) * left) / SAMPLE_RATE as f32;
        noise += (random.float() as f32 * 2.0 - 1.0 - noise) * 0.12;
        let wave = math::sin(phase) * (1.0 - rumble) + 2.5 * noise * rumble;
        0.6 * wave * left * left * math::min(nth as f32 / 40.0, 1.0)
    });
    Ok(Sound::from_samples(SAMPLE_RATE, samples)?.on("effects"))
}
