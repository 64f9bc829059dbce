//! Particles, floating words and shaking, from the rules' events.

use tickwright::prelude::*;
use tickwright::render::{Camera2d, Label};
use tickwright::scene::{Colour, ParticleEffect, ParticleShape};
use tickwright::{Bus, Frame, Inbox};

use super::{GOLD, OVER_ALL, place_of, sprites};
use crate::heroes::{Hero, Wounded};
use crate::loot::{Effect, Gained, Item};
use crate::monsters::Slain;
use crate::quest::Advanced;
use crate::weapons::Blast;

const PIXELS: ParticleEffect = ParticleEffect::new().in_layer(OVER_ALL).sizes([0.16, 0.12, 0.06]);
const REMAINS: ParticleEffect = PIXELS.count(7).life(0.25..0.5).speed(1.5..6.0).drag(5.0);
const SPARKS: ParticleEffect =
    PIXELS.count(14).life(0.3..0.7).speed(2.0..7.0).drag(3.0).colour(GOLD);
const DUST: ParticleEffect =
    PIXELS.count(2).life(0.2..0.4).speed(0.2..1.0).colour(Colour::rgb(220, 220, 240));
const FIRE: [Colour; 3] =
    [Colour::rgb(255, 240, 180), Colour::rgb(255, 130, 40), Colour::rgb(120, 20, 20).with_alpha(0)];
/// These two are for a blast with a radius of 1.
const FLAMES: ParticleEffect = ParticleEffect::new()
    .in_plane(Vec3::Z)
    .count(26)
    .life(0.2..0.45)
    .speed(1.0..5.5)
    .drag(6.0)
    .sizes([0.5, 0.7, 0.3])
    .colours(FIRE)
    .additive();
const SHOCK: ParticleEffect = ParticleEffect::single(0.22)
    .in_plane(Vec3::Z)
    .shape(ParticleShape::Ring)
    .sizes([0.4, 1.7, 2.0])
    .colours(FIRE)
    .additive();
const BLOOD: Colour = Colour::rgb(255, 90, 80);

pub struct Effects {
    deaths: Inbox<Slain>,
    blasts: Inbox<Blast>,
    wounds: Inbox<Wounded>,
    gains: Inbox<Gained>,
    advances: Inbox<Advanced>,
}

impl Effects {
    pub fn new(bus: &Bus) -> Self {
        Self {
            deaths: bus.predicted_inbox(),
            blasts: bus.predicted_inbox(),
            wounds: bus.predicted_inbox(),
            gains: bus.predicted_inbox(),
            advances: bus.inbox(),
        }
    }

    /// `own` is the hero that the camera follows.
    pub fn show(
        &self,
        frame: &mut Frame<'_>,
        camera: &mut Camera2d,
        own: Option<Entity>,
    ) -> Result {
        let world = frame.simulation.world();
        for death in self.deaths.take() {
            let remains = REMAINS.colour(remains_of(death.breed.name()));
            frame.scene.burst(&remains, death.place.extend(0.0).as_dvec3() + sprites::WAIST);
        }
        for blast in self.blasts.take() {
            let place = blast.place.extend(0.0).as_dvec3();
            frame.scene.burst(&FLAMES.scaled(blast.radius), place);
            frame.scene.burst(&SHOCK.scaled(blast.radius), place);
            if blast.radius > 3.0 && place.truncate().distance(camera.target) < 15.0 {
                camera.shake(0.35);
            }
        }
        for wound in self.wounds.take() {
            let Some(hero) = wound.target.filter(|hero| Some(*hero) == own) else { continue };
            frame.screen.float_label(
                hero,
                Label::new(format!("-{}", wound.data.0)).colour(BLOOD).above(0.9),
            );
            camera.shake(0.15);
        }
        for gain in self.gains.take() {
            let item = &world.table::<Item>()?[gain.data.0];
            let Some(hero) = gain.target.filter(|hero| Some(*hero) == own) else { continue };
            if !matches!(item.effect, Effect::Gold(_)) {
                frame
                    .screen
                    .float_label(hero, Label::new(&item.title).size(18.0).colour(GOLD).above(1.0));
            }
        }
        let is_advancing = !self.advances.take().is_empty();
        for (entity, hero) in &world.query::<&Hero, ()>()? {
            let Some(place) = place_of(frame, entity) else { continue };
            if hero.dash.is_running(world.tick()) && frame.seconds > 0.0 {
                frame.scene.burst(&DUST, place);
            }
            if is_advancing {
                frame.scene.burst(&SPARKS, place);
            }
        }
        Ok(())
    }
}

fn remains_of(breed: &str) -> Colour {
    match breed {
        "slime" => Colour::rgb(120, 208, 84),
        "bat" => Colour::rgb(176, 112, 224),
        "skeleton" | "king" => Colour::rgb(236, 232, 224),
        _ => Colour::rgb(200, 60, 66),
    }
}
