//! What the straight line of one tick runs into: spheres, and the ground. It is swept, so nothing is
//! passed through at any speed.

use tickwright_core::Result;
use tickwright_core::math::{self, DVec3};

use super::Drive;
use super::airspace::{Airspace, Arrival};
use super::course::Course;
use crate::ground::Approach;
use crate::places::{Anchor, Kinematics, Sphere};
use crate::surroundings::Surroundings;
use crate::{Address, Body, Happening, LIGHT_YEAR, Motion};

/// Any that a tick has left over are found by the next.
const MOST_CROSSINGS: usize = 32;

/// A line through a sphere: a tick's, or what is left of one.
#[derive(Clone, Copy)]
struct Line {
    from: DVec3,
    to: DVec3,
    /// The boundaries at its two ends, and the share of it that is behind.
    ticks: [u64; 2],
    behind: f64,
}

impl Line {
    /// The first share of it, from here on, that `find` picks out of what is left of it as seen from a
    /// centre that goes from one place to another.
    fn first(
        &self,
        [start, end]: [DVec3; 2],
        find: impl Fn(DVec3, DVec3) -> Option<f64>,
    ) -> Option<f64> {
        let (from, to) = (self.from - start, self.to - end);
        find(from.lerp(to, self.behind), to).map(|share| self.behind + share * (1.0 - self.behind))
    }
}

impl Airspace<'_> {
    /// Follows a tick's line through every sphere that it crosses, unless nothing happens on it.
    pub fn cross(
        &self,
        from: DVec3,
        to: Kinematics,
        drive: &Drive,
        tick: u64,
    ) -> Result<Option<Arrival>> {
        self.follow(Line { from, to: to.position, ticks: [tick, tick + 1], behind: 0.0 }, to, drive)
    }

    fn follow(
        &self,
        mut line: Line,
        mut end: Kinematics,
        drive: &Drive,
    ) -> Result<Option<Arrival>> {
        let (mut entered, mut happenings) = (None, Vec::new());
        let seconds = line.ticks.map(|tick| self.around.clock.seconds(tick, 0.0));
        for _ in 0..MOST_CROSSINGS {
            let here: &Airspace<'_> = entered.as_ref().unwrap_or(self);
            let next = here.next_sphere(&line, seconds)?;
            let shares = line.behind..next.as_ref().map_or(1.0, |(share, _)| *share);
            let approach = Approach { from: line.from, end, seconds, shares };
            if let Some((landed, speed)) =
                here.sphere.body().and_then(|body| approach.landing(body, &self.around.supports))
            {
                let is_hard = speed >= Approach::SOFT_SPEED;
                happenings.push(Happening::Landed { site: landed.site().into(), speed, is_hard });
                return Ok(Some(Arrival { course: Course::Landed(landed), happenings }));
            }
            let Some((share, sphere)) = next else { break };
            let [first, last] = seconds.map(|seconds| here.sphere.shift_to(&sphere, seconds));
            end = end.shifted(last);
            line = Line { from: line.from + first.0, to: end.position, behind: share, ..line };
            happenings.push(Happening::SphereChanged { from: here.frame, to: sphere.frame() });
            entered = Some(Airspace::new(self.around, sphere));
        }
        Ok(entered
            .map(|here| Arrival { course: here.course(end, drive, line.ticks[1]), happenings }))
    }

    /// The first other sphere that a line comes to, and at what share of it.
    fn next_sphere(&self, line: &Line, seconds: [f64; 2]) -> Result<Option<(f64, Sphere)>> {
        let galaxy = &self.around.galaxy;
        let body = match &self.sphere {
            Sphere::Of(body) => body,
            Sphere::Void(anchor) => {
                let (radius, mut first) = (Body::ENTRY * LIGHT_YEAR, None::<(f64, _)>);
                let reach = math::min(LIGHT_YEAR + line.from.distance(line.to), 200.0 * LIGHT_YEAR);
                galaxy.visit_stars(anchor.position() + line.from, reach, |star, position| {
                    let share = line.first([position - anchor.position(); 2], |from, to| {
                        entry(from, to, radius)
                    });
                    let sooner =
                        share.filter(|share| first.is_none_or(|(known, _)| *share < known));
                    first = sooner.map(|share| (share, star)).or(first);
                });
                return first
                    .map(|(share, star)| Ok((share, Sphere::Of(galaxy.body(star)?))))
                    .transpose();
            }
        };
        let (distance, stride) = (line.to.length(), line.from.distance(line.to));
        let near = body.satellites().iter().filter(|own| {
            own.reach().start < distance + stride && distance - stride < own.reach().end
        });
        let entries = near.filter_map(|satellite| {
            let (orbit, radius) = (satellite.orbit()?, Body::ENTRY * satellite.sphere_radius());
            let share = line.first(seconds.map(|seconds| orbit.at(seconds).0), |from, to| {
                entry(from, to, radius)
            });
            share.map(|share| (share, satellite))
        });
        let first = entries.min_by(|a, b| math::total_cmp(a.0, b.0));
        let leaves = line
            .first([DVec3::ZERO; 2], |from, to| exit(from, to, Body::EXIT * body.sphere_radius()));
        Ok(match (first, leaves) {
            (_, Some(share)) if first.is_none_or(|(sooner, _)| share <= sooner) => {
                let outside = || Sphere::Void(Anchor::near(body.star_position() + line.to));
                let parent =
                    body.address().parent().map(|parent| galaxy.body(parent)).transpose()?;
                Some((share, parent.map_or_else(outside, Sphere::Of)))
            }
            _ => first.map(|(share, satellite)| (share, Sphere::Of(satellite.clone()))),
        })
    }
}

impl Surroundings {
    /// The way of moving for what is put somewhere at a boundary: in whichever sphere that is in, and
    /// landed if it is on the ground.
    pub fn course_for(&self, motion: Motion, drive: &Drive, tick: u64) -> Result<Course> {
        let (motion, airspace) =
            (motion.checked()?.within(motion.frame), Airspace::of(self, motion.frame)?);
        let state = airspace.state_of(motion, tick);
        let point =
            Line { from: state.position, to: state.position, ticks: [tick; 2], behind: 0.0 };
        let arrival = airspace.follow(point, state, drive)?;
        Ok(arrival.map_or_else(|| airspace.course(state, drive, tick), |arrival| arrival.course))
    }

    /// The body whose sphere a place is in at a boundary, whichever frame it is given in.
    pub fn body_at(&self, motion: Motion, tick: u64) -> Result<Option<Address>> {
        Ok(self.course_for(motion, &Drive::INERT, tick)?.frame().body())
    }
}

/// The shares of the whole line through two points at which it enters a ball at the origin and leaves
/// it. They are measured from the nearest point, which keeps them right for a tiny ball and a long line.
pub fn chord(from: DVec3, to: DVec3, radius: f64) -> Option<(f64, f64)> {
    let (stride, length) = (to - from, (to - from).length_squared());
    if length == 0.0 {
        return (from.length() < radius).then_some((f64::NEG_INFINITY, f64::INFINITY));
    }
    let nearest = -from.dot(stride) / length;
    let depth = radius * radius - (from + stride * nearest).length_squared();
    (depth > 0.0).then(|| (nearest - (depth / length).sqrt(), nearest + (depth / length).sqrt()))
}

/// The first share of the way from one to the other that is in the ball.
pub fn entry(from: DVec3, to: DVec3, radius: f64) -> Option<f64> {
    chord(from, to, radius)
        .filter(|(first, last)| *first <= 1.0 && *last > 0.0)
        .map(|(first, _)| math::max(first, 0.0))
}

/// The first that is outside it.
fn exit(from: DVec3, to: DVec3, radius: f64) -> Option<f64> {
    match (from.length() > radius, to.length() > radius) {
        (true, _) => Some(0.0),
        (_, true) => Some(chord(from, to, radius).map_or(0.0, |(_, last)| last.clamp(0.0, 1.0))),
        _ => None,
    }
}
