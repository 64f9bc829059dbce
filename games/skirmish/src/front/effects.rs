//! Flashes and sounds.

use std::f32::consts::TAU;

use tickwright::engine::{Audio, Cue, Engine, Sound};
use tickwright::prelude::*;
use tickwright::scene::{Colour, ParticleEffect, ParticleShape};
use tickwright::{Frame, Inbox};

use super::camera::Camera;
use super::in_space;
use crate::gunnery::Hit;
use crate::ships::Position;
use crate::wrecks::Explosion;

const OVER_THE_HULLS: DVec3 = DVec3::new(0.0, 3.0, 0.0);
const FIRE: Colour = Colour::rgb(255, 215, 130);
const RED_HEAT: Colour = Colour::rgb(255, 110, 40);
const PALE: Colour = Colour::rgb(255, 230, 190);

const FLASH: ParticleEffect = ParticleEffect::single(0.12).sizes([16.0, 6.0]).additive();
// These are for a ship with a radius of 1.
const FIREBALL: ParticleEffect = ParticleEffect::single(0.5)
    .sizes([10.0, 8.0, 3.0])
    .colours([PALE, FIRE, RED_HEAT, RED_HEAT.with_alpha(0)])
    .additive();
const EMBERS: ParticleEffect = ParticleEffect::new()
    .count(8)
    .speed(6.0..18.0)
    .drag(3.0)
    .sizes([0.8, 0.4])
    .stretch(0.08)
    .colours([FIRE, RED_HEAT, RED_HEAT.with_alpha(0)])
    .additive();
const WAVE: ParticleEffect = ParticleEffect::single(0.5)
    .shape(ParticleShape::Ring)
    .in_plane(Vec3::Y)
    .sizes([2.4, 5.5, 7.4, 8.0])
    .colours([PALE, PALE.with_alpha(110), PALE.with_alpha(30), PALE.with_alpha(0)]);

const SAMPLE_RATE: u32 = 22_050;
/// The most events of a kind that one frame shows.
const MOST: usize = 1024;

pub struct Effects {
    audio: Option<Audio>,
    explosions: Inbox<Explosion>,
    hits: Inbox<Hit>,
    /// The place and the colour of an order that has yet to be shown.
    order: Option<(Vec2, Colour)>,
    boom: Noise,
    ping: Noise,
    beep: Cue,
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
            order: None,
            boom: Noise { cue: note(0.7, [90.0, 30.0], 0.8)?, rest: 0.13, resting: 0.0 },
            ping: Noise { cue: note(0.09, [1500.0, 500.0], 0.2)?, rest: 0.08, resting: 0.0 },
            beep: note(0.1, [660.0, 990.0], 0.0)?.volume(0.4),
        })
    }

    /// Shows where an order was given.
    pub fn acknowledge(&mut self, place: Vec2, is_attack: bool) -> Result {
        let colour = if is_attack { Colour::rgb(255, 80, 60) } else { Colour::rgb(140, 255, 170) };
        self.order = Some((place, colour));
        self.audio.iter().try_for_each(|audio| audio.play(&self.beep).map(drop))
    }

    pub fn update(&mut self, frame: &mut Frame<'_>, camera: &Camera) -> Result {
        self.boom.resting -= frame.seconds;
        self.ping.resting -= frame.seconds;
        let mut show = |effect: ParticleEffect, place, size: f32| {
            let effect = effect.scaled(size * camera.magnification());
            frame.scene.burst(&effect, in_space(place) + OVER_THE_HULLS);
        };
        if let Some((place, colour)) = self.order.take() {
            show(WAVE.colour(colour), place, 7.0);
        }
        for Event { data: Explosion { position, radius }, .. } in self.explosions.take() {
            let life = 0.4 + radius / 20.0;
            for effect in [FIREBALL, EMBERS, WAVE] {
                show(effect.life(0.7 * life..life), position, radius);
            }
            self.boom.play(&self.audio, camera, position, math::min(radius / 12.0, 1.0))?;
        }
        for ship in self.hits.take().iter().filter_map(|hit| hit.target) {
            let Some(Position(place)) = frame.simulation.blended(ship) else { continue };
            show(FLASH, place, 1.0);
            self.ping.play(&self.audio, camera, place, 0.12)?;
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
