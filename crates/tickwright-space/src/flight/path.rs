//! Where something is going. It is found by the code that will take it there, so it is exact.

use std::ops::Range;

use tickwright_core::math::DVec3;
use tickwright_core::{Entity, Result};

use super::airspace::{Airspace, Arrival, Coast};
use super::course::{Course, Flying, Rails};
use super::{Drive, Helm};
use crate::chart::not_a;
use crate::error::require;
use crate::{Address, Chart, Clock, Conic, Happening, Motion, ReferenceFrame};

const MOST_LEGS: usize = 32;
/// The most ticks that one path integrates or looks at: over an hour in air.
const MOST_WORK: u32 = 1 << 18;
const TICKS_IN_A_STEP_OF_A_TRACK: u64 = 32;

/// The way that something is going, with its engines off.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// Its stretches, in order. One that has landed has none.
    pub legs: Vec<Leg>,
    /// Whether it ends before the time that was asked for, though it has not landed.
    pub is_cut_short: bool,
}

/// A stretch of a [`Path`] in one sphere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leg {
    /// The frame of the sphere.
    pub frame: ReferenceFrame,
    /// The boundaries at its two ends.
    pub ticks: Range<u64>,
    /// How long it takes.
    pub seconds: f64,
    /// The conic that it begins on, with time 0 at its start. On rails that is the whole of it.
    pub conic: Conic,
    /// Points along it if it is integrated, as it is in air and near the ground, and otherwise none.
    pub track: Vec<DVec3>,
    /// What happens in its last tick.
    pub happenings: Vec<Happening>,
}

/// The nearest or the furthest point of a [`Leg`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Apsis {
    /// From the start of the leg.
    pub seconds: f64,
    /// In its frame.
    pub position: DVec3,
}

impl Path {
    /// The legs in the spheres of the bodies that it comes to from their parents' or from the void. A
    /// sphere that is crossed within one tick has no leg, and is among the happenings of the one before.
    pub fn encounters(&self) -> impl Iterator<Item = (Address, &Leg)> {
        self.legs.windows(2).filter_map(|pair| {
            let body = pair[1].frame.body().filter(|body| body.parent() == pair[0].frame.body());
            body.map(|body| (body, &pair[1]))
        })
    }

    /// The number of the tick in which it lands, if it does, and how.
    pub fn impact(&self) -> Option<(u64, Happening)> {
        let last = self.legs.last()?;
        let landing = last.happenings.last().filter(|own| matches!(own, Happening::Landed { .. }));
        landing.map(|landing| (last.ticks.end - 1, *landing))
    }
}

impl Leg {
    /// Its first periapsis, if it gets that far on rails.
    pub fn periapsis(&self) -> Option<Apsis> {
        self.apsis(self.conic.until_periapsis())
    }

    /// Its first apoapsis, likewise.
    pub fn apoapsis(&self) -> Option<Apsis> {
        self.apsis(self.conic.until_apoapsis())
    }

    fn apsis(&self, seconds: Option<f64>) -> Option<Apsis> {
        let seconds = seconds.filter(|own| *own <= self.seconds && self.track.is_empty())?;
        Some(Apsis { seconds, position: self.conic.at(seconds).0 })
    }
}

/// Paths. One [is cut short](Path::is_cut_short) after 32 legs, or after about an hour in air.
impl Chart<'_> {
    /// The path that an entity flies in so many seconds, if its throttle is shut and its helm centred
    /// now, and it is then left alone.
    pub fn path(&self, entity: Entity, seconds: f64) -> Result<Path> {
        let course =
            Course::of(self.world, entity).ok_or_else(|| not_a(self.world, entity, "in flight"))?;
        let drive = Drive {
            helm: Helm::default(),
            throttle: 0.0,
            ..*Drive::or_inert(self.world.get(entity))
        };
        let course = match course {
            Course::Flying(Flying { sphere, state, tick, .. }) => {
                Airspace::of(&self.around, sphere)?.course(state, &drive, tick)
            }
            Course::Landed(landed) => match Airspace::of(&self.around, landed.body.into())? {
                here if here.lets_go(&landed, &drive) => here.release(landed, self.tick())?,
                _ => course,
            },
            Course::Rails(_) => course,
        };
        self.trace(course, &drive, self.tick(), seconds)
    }

    /// That of a plain entity with this motion when so many ticks are complete: for planning a burn.
    pub fn path_from(&self, motion: Motion, tick: u64, seconds: f64) -> Result<Path> {
        self.trace(
            self.around.course_for(motion, &Drive::INERT, tick)?,
            &Drive::INERT,
            tick,
            seconds,
        )
    }

    fn trace(&self, mut course: Course, drive: &Drive, tick: u64, seconds: f64) -> Result<Path> {
        require(
            seconds >= 0.0 && seconds.is_finite(),
            "a path's time",
            "finite and not negative",
            seconds,
        )?;
        let end = tick
            .saturating_add((seconds / self.clock().tick_seconds()).ceil() as u64)
            .min(u64::MAX - 1);
        let (mut tracer, mut legs) =
            (Tracer { drive, tick, end, work: MOST_WORK, track: Vec::new() }, Vec::new());
        while legs.len() < MOST_LEGS && tracer.goes_on() {
            let (airspace, start) = (Airspace::of(&self.around, course.frame())?, tracer.tick);
            let Motion { position, velocity, .. } = course.motion(&self.around, start, 0.0)?;
            let arrival = match course {
                Course::Flying(flying) => tracer.fly(&airspace, flying)?,
                Course::Rails(rails) => tracer.coast(&airspace, &rails)?,
                Course::Landed(_) => break,
            };
            let (next, happenings) =
                arrival.map_or((course, Vec::new()), |own| (own.course, own.happenings));
            let leg = Leg {
                frame: airspace.frame,
                ticks: start..tracer.tick,
                seconds: Clock::ticks_between(start, tracer.tick) * self.clock().tick_seconds(),
                conic: Conic::through(
                    airspace.sphere.gravitational_parameter(),
                    position,
                    velocity,
                ),
                track: std::mem::take(&mut tracer.track),
                happenings,
            };
            legs.extend((!leg.ticks.is_empty()).then_some(leg));
            course = next;
        }
        Ok(Path { legs, is_cut_short: tracer.tick < end && !matches!(course, Course::Landed(_)) })
    }
}

struct Tracer<'a> {
    drive: &'a Drive,
    tick: u64,
    end: u64,
    work: u32,
    track: Vec<DVec3>,
}

impl Tracer<'_> {
    fn goes_on(&self) -> bool {
        self.tick < self.end && self.work > 0
    }

    fn fly(&mut self, airspace: &Airspace<'_>, mut flying: Flying) -> Result<Option<Arrival>> {
        let (start, mut arrival) = (self.tick, None);
        while self.goes_on() && arrival.is_none() {
            if (self.tick - start).is_multiple_of(TICKS_IN_A_STEP_OF_A_TRACK) {
                self.track.push(flying.state.position);
            }
            arrival = airspace.fly(&mut flying, self.drive, self.tick)?;
            (self.tick, self.work) = (self.tick + 1, self.work - 1);
        }
        self.track.push(flying.state.position);
        Ok(arrival)
    }

    fn coast(&mut self, airspace: &Airspace<'_>, rails: &Rails) -> Result<Option<Arrival>> {
        while self.goes_on() {
            self.work -= 1;
            match airspace.coast(rails, self.drive, self.tick)? {
                Coast::Sleeps(wake) => self.tick = wake.min(self.end),
                Coast::Descends(flying) => {
                    return Ok(Some(Arrival {
                        course: Course::Flying(flying),
                        happenings: Vec::new(),
                    }));
                }
                Coast::Arrives(arrival) => {
                    self.tick += 1;
                    return Ok(Some(arrival));
                }
            }
        }
        Ok(None)
    }
}
