//! The map: the coming path, the bodies' orbits, and a burn to plan.

use std::cell::RefCell;
use std::sync::Arc;

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::render::egui::{self, Align2, Color32, FontId, Painter, Rect, vec2};
use tickwright::space::{
    Body, Conic, Happening, LIGHT_YEAR, Leg, Motion, Path, ReferenceFrame, Situation,
};

use super::Focus;
use super::controls::Desk;
use super::hud::{self, AMBER, GREEN};
use super::stage::Stage;
use crate::helmsman::{self, Aim, Burn};
use crate::orders::Order;

const POINTS: usize = 240;
/// The paths are worked out again once in so many frames, since one through air is integrated.
const FRAMES_BETWEEN_PATHS: u32 = 6;
const BLUE: Color32 = Color32::from_rgb(110, 190, 255);

#[derive(Default)]
pub struct Map {
    pub is_open: bool,
    /// The ship's path, and that after its burn.
    paths: [Option<Path>; 2],
    frames: u32,
    /// How far the map reaches, as it was when it came to this frame.
    reach: Option<(ReferenceFrame, f64)>,
}

/// What the camera is to take in.
pub struct Survey {
    pub centre: DVec3,
    pub distance: f64,
    pub nearest: f64,
}

impl Map {
    pub fn survey(&mut self, stage: &Stage<'_>, focus: Focus) -> Result<Survey> {
        let place = stage.motion_of(focus.ship)?.position;
        let Some(body) = &stage.body else {
            return Ok(Survey { centre: place, distance: 12.0 * LIGHT_YEAR, nearest: 1e12 });
        };
        let motion = helmsman::inertial(&stage.chart, focus.ship)?;
        let highest = Conic::new(body.gravitational_parameter(), motion.position, motion.velocity)?
            .apoapsis();
        let wanted = math::min(highest.unwrap_or(2.0 * place.length()), body.sphere_radius());
        // It holds still, unless the path has become of quite another size.
        let kept = self.reach.filter(|(frame, reach)| {
            *frame == stage.frame && (reach / 20.0..reach * 1.5).contains(&wanted)
        });
        let (_, reach) = *self.reach.insert(kept.unwrap_or((stage.frame, wanted)));
        Ok(Survey {
            centre: DVec3::ZERO,
            distance: 1.7 * reach + 1.5 * body.radius(),
            nearest: 1.3 * body.radius(),
        })
    }

    pub fn show(
        &mut self,
        frame: &Frame<'_>,
        stage: &Stage<'_>,
        focus: Focus,
        desk: &Desk,
    ) -> Result {
        if self.frames.is_multiple_of(FRAMES_BETWEEN_PATHS) {
            self.paths = paths(stage, focus)?;
        }
        self.frames = self.frames.wrapping_add(1);
        let eye = frame.scene.active_camera().map_or(Ok(DVec3::ZERO), |own| {
            frame.scene.node(own).map(|own| own.transform().translation)
        })?;
        let pen = Pen {
            frame,
            stage,
            eye,
            painter: frame.ui.painter_at(frame.ui.available_rect_before_wrap()),
            labels: RefCell::default(),
        };
        let places = pen.bodies()?;
        for (path, colour) in self
            .paths
            .iter()
            .zip([BLUE, AMBER])
            .filter_map(|(path, colour)| Some((path.as_ref()?, colour)))
        {
            path.legs.iter().try_for_each(|leg| pen.leg(leg, colour))?;
        }
        pen.mark(stage.motion_of(focus.ship)?.position, "Ship", GREEN);
        if frame.is_played() && stage.chart.situation(focus.ship) != Some(Situation::Landed) {
            planner(frame, stage, focus, desk, &places)
        } else {
            Ok(())
        }
    }
}

fn paths(stage: &Stage<'_>, Focus { ship, pilot, .. }: Focus) -> Result<[Option<Path>; 2]> {
    let chart = &stage.chart;
    // One turn, or long enough to cross the sphere.
    let span = |motion: Motion| -> Result<f64> {
        let (gravity, reach) = stage.body.as_ref().map_or((0.0, 10.0 * LIGHT_YEAR), |own| {
            (own.gravitational_parameter(), 3.0 * own.sphere_radius())
        });
        let period = Conic::new(gravity, motion.position, motion.velocity)?.period();
        Ok(math::min(
            period.unwrap_or(f64::INFINITY),
            math::min(3.0 * reach / motion.velocity.length(), 1e10),
        ))
    };
    let own = chart.path(ship, span(helmsman::inertial(chart, ship)?)?)?;
    let Some(burn) = pilot.burn else { return Ok([Some(own), None]) };
    let (tick, before) = (burn.tick.max(stage.tick), at_the_burn(stage, ship, burn.tick)?);
    let after = before.moving(before.velocity + burn.change);
    Ok([Some(own), span(after).and_then(|span| chart.path_from(after, tick, span)).ok()])
}

/// Where the ship is when a burn is due, as if it coasted there in this sphere.
fn at_the_burn(stage: &Stage<'_>, ship: Entity, tick: u64) -> Result<Motion> {
    let (now, gravity) = (
        helmsman::inertial(&stage.chart, ship)?,
        stage.body.as_ref().map_or(0.0, |body| body.gravitational_parameter()),
    );
    let seconds = tick.saturating_sub(stage.tick) as f64 * stage.chart.clock().tick_seconds();
    let (position, velocity) = Conic::new(gravity, now.position, now.velocity)?.at(seconds);
    Ok(Motion::at(now.frame, position).moving(velocity))
}

/// Edits the burn, along the ship's way at that time, and turns the ship to a body.
fn planner(
    frame: &Frame<'_>,
    stage: &Stage<'_>,
    Focus { ship, pilot, .. }: Focus,
    desk: &Desk,
    places: &[Arc<Body>],
) -> Result {
    let rate = frame.simulation.rate();
    let axes = |tick| {
        let Motion { position, velocity, .. } = at_the_burn(stage, ship, tick)?;
        let (forwards, sideways) =
            (velocity.normalize_or(DVec3::X), position.cross(velocity).normalize_or(DVec3::Z));
        Ok::<_, tickwright::Error>(math::DMat3::from_cols(
            forwards,
            sideways,
            forwards.cross(sideways),
        ))
    };
    let known = |burn: Burn| {
        Ok::<_, tickwright::Error>((
            burn.tick.saturating_sub(stage.tick) as f64 * rate.tick_seconds() / 60.0,
            axes(burn.tick)?.transpose() * burn.change,
        ))
    };
    let before = pilot.burn.map(known).transpose()?;
    let mut plan = before;
    hud::panel(frame, "planner", Align2::RIGHT_CENTER, |ui| {
        match &mut plan {
            None => plan = ui.button("Plan a burn").clicked().then_some((10.0, DVec3::ZERO)),
            Some((minutes, DVec3 { x, y, z })) => {
                egui::Grid::new("burn").show(ui, |ui| {
                    for (name, value, unit, speed) in [
                        ("In", minutes, " min", 0.2),
                        ("Forwards", x, " m/s", 5.0),
                        ("Sideways", y, " m/s", 5.0),
                        ("Outwards", z, " m/s", 5.0),
                    ] {
                        let mut edited = *value;
                        ui.label(name);
                        if ui
                            .add(
                                egui::DragValue::new(&mut edited)
                                    .speed(speed)
                                    .fixed_decimals(1)
                                    .suffix(unit),
                            )
                            .changed()
                            && edited.is_finite()
                        {
                            *value = edited;
                        }
                        ui.end_row();
                    }
                });
                plan = plan.filter(|_| !ui.button("Drop it").clicked());
            }
        }
        ui.separator();
        for body in places.iter().take(9) {
            let aim = Aim::At(body.address());
            if ui
                .selectable_label(pilot.aim == Some(aim), format!("Face {}", body.name()))
                .clicked()
            {
                desk.give(frame, Order::Aim(aim));
            }
        }
    });
    if plan != before {
        let burn = |(minutes, change): (f64, DVec3)| {
            let tick = stage.tick.saturating_add(rate.ticks_in(60.0 * minutes));
            axes(tick).map(|axes| Burn { tick, change: axes * change })
        };
        desk.give(frame, Order::Plan(plan.map(burn).transpose()?));
    }
    Ok(())
}

struct Pen<'a> {
    frame: &'a Frame<'a>,
    stage: &'a Stage<'a>,
    eye: DVec3,
    painter: Painter,
    /// Where it has written so far.
    labels: RefCell<Vec<Rect>>,
}

impl Pen<'_> {
    /// Draws the satellites' orbits, and marks them and the nearest stars. It gives those that it marked.
    fn bodies(&self) -> Result<Vec<Arc<Body>>> {
        let (stage, galaxy) = (self.stage, self.stage.chart.galaxy());
        let mut places: Vec<_> =
            stage.body.iter().flat_map(|body| body.satellites()).cloned().collect();
        for orbit in places.iter().filter_map(|body| body.orbit()) {
            self.line(orbit.points(0.0..f64::MAX, POINTS), Color32::from_white_alpha(45));
        }
        let (here, own) = (stage.position_of(DVec3::ZERO)?, stage.frame.body());
        let stars = galaxy
            .stars_within(here, 15.0 * LIGHT_YEAR)?
            .into_iter()
            .map(|(star, _)| star)
            .filter(|star| Some(*star) != own.map(|own| own.system()));
        for body in own.and_then(|own| own.parent()).into_iter().chain(stars.take(4)) {
            places.push(galaxy.body(body)?);
        }
        for body in places.iter().chain(&stage.body) {
            let place = stage.pose_of(body.address())?.position;
            if body.radius() < 0.01 * place.distance(self.eye)
                && place.length() < 100.0 * self.eye.length()
            {
                self.mark(place, body.name(), Color32::LIGHT_GRAY);
            }
        }
        Ok(places)
    }

    /// One in another sphere is drawn as it is seen from this one, so that the path is whole.
    fn leg(&self, leg: &Leg, colour: Color32) -> Result {
        let (stage, galaxy) = (self.stage, self.stage.chart.galaxy());
        let (start, own) = (
            stage.chart.clock().seconds(leg.ticks.start, 0.0),
            stage.frame.body().map_or(stage.frame, ReferenceFrame::of),
        );
        let seen = |point, seconds| {
            galaxy
                .reframe(Motion::at(leg.frame, point), own, start + seconds)
                .map(|own| own.position)
        };
        let times = |count: usize| {
            (0..count).map(move |at| leg.seconds * at as f64 / (count.max(2) - 1) as f64)
        };
        let points: Vec<_> = match &leg.track[..] {
            [] if leg.frame == own => leg.conic.points(0.0..leg.seconds, POINTS).collect(),
            [] => times(POINTS)
                .map(|seconds| seen(leg.conic.at(seconds).0, seconds))
                .collect::<Result<_>>()?,
            track => track
                .iter()
                .zip(times(track.len()))
                .map(|(point, seconds)| seen(*point, seconds))
                .collect::<Result<_>>()?,
        };
        self.line(points.iter().copied(), colour);

        let Some(body) = galaxy.binding(leg.frame)? else { return Ok(()) };
        let wait = |seconds: f64| hud::duration(start + seconds - stage.seconds);
        for (name, apsis) in [("Lowest", leg.periapsis()), ("Highest", leg.apoapsis())] {
            let Some(apsis) = apsis else { continue };
            let text = format!(
                "{name} over {}: {}\nin {}",
                body.name(),
                hud::length(apsis.position.length() - body.radius()),
                wait(apsis.seconds)
            );
            self.mark(stage.sky_rotation() * seen(apsis.position, apsis.seconds)?, &text, colour);
        }
        let text = match leg.happenings.last() {
            Some(Happening::Landed { speed, .. }) => format!("Lands at {speed:.0} m/s"),
            Some(Happening::SphereChanged { to, .. }) if to.parent() == Some(leg.frame) => {
                format!("Meets {}", galaxy.binding(*to)?.as_deref().map_or("", Body::name))
            }
            _ => return Ok(()),
        };
        if let Some(end) = points.last() {
            let text = format!("{text}\nin {}", wait(leg.seconds));
            self.mark(stage.sky_rotation() * *end, &text, colour);
        }
        Ok(())
    }

    /// Through points along the axes that do not turn. It is faint behind the body.
    fn line(&self, points: impl Iterator<Item = DVec3>, colour: Color32) {
        let rotation = self.stage.sky_rotation();
        let spots: Vec<_> = points
            .map(|point| (self.frame.on_screen(rotation * point), self.is_hidden(rotation * point)))
            .collect();
        for pair in spots.windows(2) {
            if let [(Some(from), is_hidden), (Some(to), _)] = *pair {
                self.painter.line_segment(
                    [from, to],
                    (1.5, colour.gamma_multiply(if is_hidden { 0.15 } else { 1.0 })),
                );
            }
        }
    }

    /// A name goes under its spot, and a note over it. Either moves on until it covers no other.
    fn mark(&self, place: DVec3, text: &str, colour: Color32) {
        let is_in_view = |at: &egui::Pos2| self.painter.clip_rect().contains(*at);
        let Some(at) = self.frame.on_screen(place).filter(is_in_view) else { return };
        self.painter.circle_filled(at, 3.0, colour);
        let size =
            self.painter.layout_no_wrap(text.into(), FontId::proportional(12.0), colour).size();
        let step = vec2(0.0, if text.contains('\n') { -6.0 } else { 6.0 });
        let mut label = Rect::from_center_size(at + step * (1.0 + size.y / 12.0), size);
        let labels = &mut *self.labels.borrow_mut();
        while labels.iter().any(|other| other.intersects(label)) {
            label = label.translate(step);
        }
        labels.push(label);
        hud::write(&self.painter, label.center(), text, 12.0, colour);
    }

    fn is_hidden(&self, place: DVec3) -> bool {
        let (way, radius) =
            (place - self.eye, self.stage.body.as_ref().map_or(0.0, |body| body.radius()));
        (self.eye + way * (-self.eye.dot(way) / way.length_squared()).clamp(0.0, 1.0)).length()
            < 0.998 * radius
    }
}
