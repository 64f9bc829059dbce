//! The component that plays a model's clips.

use tickwright_core::{State, Tick, math};

use crate::shared_field::SharedField;
use crate::stopwatch::Stopwatch;

/// The most clips that fade out at once. Under so many later fades, little is left of an older one.
const MOST_FADING: usize = 15;

/// Plays the clips of the model that is its entity's [`Visual`](crate::Visual), and cross-fades between them.
///
/// It holds only when each clip began, so it changes only when the game changes clip, and the pose is
/// right after a rewind, a seek or a load. The default one leaves the model at rest.
///
/// ```
/// # use tickwright_core::*;
/// # use tickwright_scene::*;
/// # #[derive(State, Clone)] struct Speed(f32);
/// fn animate(_: Entity, (speed, clips): (&Speed, &mut ClipPlayer), tick: Tick) {
///     clips.play(if speed.0 > 0.1 { "run" } else { "idle" }, 0.2, tick);
/// }
/// ```
#[derive(State, Clone, Debug, Default, PartialEq)]
#[state(name = "scene::ClipPlayer")]
pub struct ClipPlayer {
    current: Track,
    /// Those that the current one fades in over, the oldest first. Each may still be fading in itself, and
    /// goes on doing so, which is why a fade can be interrupted without a jump.
    earlier: SharedField<Vec<Track>>,
}

/// One playing of one clip.
#[derive(State, Clone, Debug, PartialEq)]
#[state(name = "scene::Track")]
pub struct Track {
    /// If it is empty, the model is at rest.
    pub clip: SharedField<String>,
    pub once: bool,
    pub speed: f32,
    /// The time in the clip at which it began, had it always had its present speed.
    offset: f64,
    fade_seconds: f32,
    began: Stopwatch,
}

impl ClipPlayer {
    /// One that has looped a clip since the level began.
    pub fn looping(clip: &str) -> Self {
        let current = Track { clip: SharedField::new(clip.into()), ..Track::default() };
        Self { current, earlier: SharedField::default() }
    }

    /// Fades to a clip over so many seconds, and loops it. If it is the current one, that goes on as it
    /// is, so a system can call this in every tick.
    pub fn play(&mut self, clip: &str, fade_seconds: f32, now: Tick) {
        self.change_to(clip, false, fade_seconds, now);
    }

    /// The same, for a clip that is to hold its last pose.
    pub fn play_once(&mut self, clip: &str, fade_seconds: f32, now: Tick) {
        self.change_to(clip, true, fade_seconds, now);
    }

    /// Fades to the beginning of the current clip, as for a second blow.
    pub fn restart(&mut self, fade_seconds: f32, now: Tick) {
        self.fade_to(self.current.clone(), fade_seconds, now);
    }

    /// Fades to the model's pose at rest.
    pub fn stop(&mut self, fade_seconds: f32, now: Tick) {
        self.play("", fade_seconds, now);
    }

    /// Changes how fast the current clip plays, from where it is. Each clip starts at a speed of 1, and
    /// below 0 goes backwards. A speed that is not finite is passed over.
    pub fn set_speed(&mut self, speed: f32, now: Tick) {
        if !speed.is_finite() {
            return;
        }
        let track = &mut self.current;
        track.offset += (f64::from(track.speed) - f64::from(speed)) * track.began.seconds(now);
        track.speed = speed;
    }

    /// The name of the current clip, which is empty at rest.
    pub fn clip(&self) -> &str {
        &self.current.clip
    }

    /// How far the current clip has played, in its own seconds. That goes on past its end, since the
    /// rules do not know how long it is.
    pub fn seconds(&self, now: Tick) -> f64 {
        self.current.time_at(self.current.began.seconds(now))
    }

    /// The tracks that can be seen so long before a tick starts, the oldest first, each with its age.
    pub(crate) fn tracks(&self, now: Tick, early: f64) -> impl Iterator<Item = (&Track, f64)> {
        let aged = move |track| (track, math::max(Track::age(track, now) - early, 0.0));
        let all = self.earlier.iter().chain([&self.current]).map(aged);
        let whole = all.clone().enumerate().filter(|(_, (track, age))| track.weight(*age) == 1.0);
        let covered = whole.last().map_or(0, |(place, _)| place);
        all.skip(covered)
    }

    fn change_to(&mut self, clip: &str, once: bool, fade_seconds: f32, now: Tick) {
        if self.clip() != clip || self.current.once != once {
            let track = Track { clip: SharedField::new(clip.into()), once, ..Track::default() };
            self.fade_to(track, fade_seconds, now);
        }
    }

    fn fade_to(&mut self, track: Track, fade_seconds: f32, now: Tick) {
        // One that began in this very tick has not been seen, and need not be faded from.
        let seen = self.tracks(now, 0.0).filter(|(track, age)| track.weight(*age) > 0.0);
        let mut earlier: Vec<_> = seen.map(|(track, _)| track.clone()).collect();
        if earlier.len() > MOST_FADING {
            earlier.drain(..earlier.len() - MOST_FADING);
            // It would otherwise fade in over the pose at rest.
            earlier[0].fade_seconds = 0.0;
        }
        self.earlier = SharedField::new(earlier);
        self.current = Track { offset: 0.0, fade_seconds, began: Stopwatch::start(now), ..track };
    }
}

impl Default for Track {
    fn default() -> Self {
        Self {
            clip: SharedField::default(),
            once: false,
            speed: 1.0,
            offset: 0.0,
            fade_seconds: 0.0,
            began: Stopwatch::default(),
        }
    }
}

impl Track {
    fn age(&self, now: Tick) -> f64 {
        self.began.seconds(now)
    }

    pub fn time_at(&self, age: f64) -> f64 {
        self.offset + f64::from(self.speed) * age
    }

    /// How much it covers of the tracks before it, from 0 to 1. It eases in and out.
    pub fn weight(&self, age: f64) -> f64 {
        let fade = f64::from(self.fade_seconds);
        let share = if age < fade { age / fade } else { 1.0 };
        share * share * (3.0 - 2.0 * share)
    }
}
