//! The readouts, the ship's switches, and the marks on the sky.

use tickwright::prelude::*;
use tickwright::render::Label;
use tickwright::render::egui::{self, Align2, Color32, FontId, Painter, Pos2, RichText, vec2};
use tickwright::scene::Colour;
use tickwright::space::{ASTRONOMICAL_UNIT, Address, Conic, Happening, LIGHT_YEAR, Situation};
use tickwright::{Bus, Frame, Inbox};

use super::Focus;
use super::controls::Desk;
use super::stage::Stage;
use crate::crew;
use crate::helmsman::{self, Aim};
use crate::orders::{Order, Refused, STAR_DRIVE};

/// For how many seconds news is shown.
const NEWS_SECONDS: f32 = 4.0;
pub const GREEN: Color32 = Color32::from_rgb(150, 235, 130);
pub const AMBER: Color32 = Color32::from_rgb(255, 190, 90);

pub struct Hud {
    refusals: Inbox<Refused>,
    happenings: Inbox<Happening>,
    news: String,
    news_seconds_left: f32,
}

impl Hud {
    pub fn new(bus: &Bus) -> Self {
        let news = String::new();
        Self { refusals: bus.inbox(), happenings: bus.inbox(), news, news_seconds_left: 0.0 }
    }

    fn hear_news_of(&mut self, ship: Entity) {
        for event in self.happenings.take().iter().filter(|event| event.sender == Some(ship)) {
            match event.data {
                Happening::Landed { is_hard: true, .. } => self.announce("A hard landing"),
                Happening::Landed { .. } => self.announce("Touchdown"),
                Happening::LiftedOff { .. } => self.announce("Lift-off"),
                _ => {}
            }
        }
        for event in self.refusals.take().iter().filter(|event| event.sender == Some(ship)) {
            self.announce(&format!("No: {}", event.data.0));
        }
    }

    fn announce(&mut self, news: &str) {
        self.news = news.into();
        self.news_seconds_left = NEWS_SECONDS;
    }

    pub fn show(
        &mut self,
        frame: &Frame<'_>,
        stage: &Stage<'_>,
        focus: Focus,
        desk: &Desk,
        is_on_the_map: &mut bool,
    ) -> Result {
        let area = frame.ui.available_rect_before_wrap();
        let painter = &frame.ui.painter_at(area);
        if *is_on_the_map {
            // The planner is where the buttons would be.
            frame.screen.hide_touch_controls();
        } else {
            mark_the_sky(frame, painter, stage, focus)?;
        }
        if frame.is_played_by_touch && area.width() < area.height() {
            let above = area.center() - vec2(0.0, 100.0);
            write(painter, above, "Turn the screen on its side", 18.0, Color32::WHITE);
        }
        self.hear_news_of(focus.ship);
        if self.news_seconds_left > 0.0 {
            write(painter, area.center_top() + vec2(0.0, 110.0), &self.news, 24.0, Color32::WHITE);
            self.news_seconds_left -= frame.seconds;
        }

        let rows = readouts(frame.simulation.world(), stage, focus)?;
        let standing = crew::standing(&stage.chart, focus.ship, &focus.pilot)?;
        panel(frame, "readouts", Align2::LEFT_TOP, |ui| {
            ui.label(RichText::new(format!("The ship is {standing}")).color(Color32::WHITE));
            egui::Grid::new("rows").show(ui, |ui| {
                for (name, value) in rows {
                    ui.label(name);
                    ui.label(RichText::new(value).monospace().color(Color32::WHITE));
                    ui.end_row();
                }
            });
        });
        if frame.is_played() { switches(frame, stage, focus, desk, is_on_the_map) } else { Ok(()) }
    }
}

fn readouts(
    world: &World,
    stage: &Stage<'_>,
    Focus { ship, pilot, .. }: Focus,
) -> Result<Vec<(&'static str, String)>> {
    let (chart, motion) = (&stage.chart, helmsman::inertial(&stage.chart, ship)?);
    let seconds = |ticks: u64| ticks as f64 * chart.clock().tick_seconds();
    let mut rows = vec![("Time", duration(seconds(stage.tick)))];
    if chart.situation(ship) != Some(Situation::Landed) {
        rows.extend(chart.altitude(ship)?.map(|own| ("Altitude", length(own))));
        rows.push(("Speed", format!("{}/s", length(helmsman::travel(chart, ship)?.length()))));
    }
    if let Some(body) =
        stage.body.as_ref().filter(|_| chart.situation(ship) != Some(Situation::Landed))
    {
        let orbit = Conic::new(body.gravitational_parameter(), motion.position, motion.velocity)?;
        rows.push((
            "Climb",
            format!("{}/s", length(motion.velocity.dot(motion.position.normalize()))),
        ));
        let apsides = [("Highest", orbit.apoapsis()), ("Lowest", Some(orbit.periapsis()))];
        rows.extend(apsides.into_iter().filter_map(|(name, own)| {
            Some((name, length(own.filter(|own| *own > body.radius())? - body.radius())))
        }));
    }
    let drive = chart.drive(ship)?;
    rows.extend(
        pilot.walker.is_none().then(|| ("Throttle", format!("{:.0}%", 100.0 * drive.throttle))),
    );
    rows.extend(pilot.burn.map(|burn| {
        let wait =
            seconds(burn.start(world, drive.ship.main_drive, 0.0).saturating_sub(stage.tick));
        ("Burn", format!("{}/s in {}", length(burn.change.length()), duration(wait)))
    }));
    Ok(rows)
}

fn switches(
    frame: &Frame<'_>,
    stage: &Stage<'_>,
    Focus { ship, pilot, .. }: Focus,
    desk: &Desk,
    is_on_the_map: &mut bool,
) -> Result {
    let drive = stage.chart.drive(ship)?;
    panel(frame, "switches", Align2::RIGHT_BOTTOM, |ui| {
        let switch = |ui: &mut egui::Ui, name: &str, is_on: bool, order| {
            if ui.selectable_label(is_on, name).clicked() {
                desk.give(frame, order);
            }
        };
        if pilot.walker.is_none() {
            ui.horizontal(|ui| {
                ui.label("Face");
                for (name, aim) in
                    [("Forwards", Aim::Forwards), ("Backwards", Aim::Backwards), ("Up", Aim::Up)]
                {
                    switch(ui, name, pilot.aim == Some(aim), Order::Aim(aim));
                }
            });
        }
        ui.horizontal(|ui| {
            if pilot.walker.is_none() {
                let has_star_drive = drive.ship.main_drive == STAR_DRIVE;
                switch(ui, "Assist", drive.assist, Order::Assist(!drive.assist));
                switch(ui, "Star drive", has_star_drive, Order::StarDrive(!has_star_drive));
            }
            desk.has_autopilot.update(|is_on| ui.toggle_value(is_on, "Autopilot"));
            ui.toggle_value(is_on_the_map, "Map");
        });
    });
    Ok(())
}

/// The way that the ship is going and facing, and the bodies that are too far to see.
fn mark_the_sky(frame: &Frame<'_>, painter: &Painter, stage: &Stage<'_>, focus: Focus) -> Result {
    let (here, own) = (stage.motion_of(focus.subject)?, stage.frame.body());
    let is_hidden = |way: DVec3| {
        let (radius, towards) =
            (stage.body.as_ref().map_or(0.0, |body| body.radius()), -here.position.dot(way));
        towards > 0.0 && (here.position + way * towards).length() < radius
    };
    for body in stage.bodies()? {
        let offset = stage.pose_of(body.address())?.position - here.position;
        let is_of_note =
            body.address().parent() == own || Some(body.address()) == own.and_then(Address::parent);
        if is_of_note && !is_hidden(offset.normalize()) {
            let below = (body.radius() / offset.length()) as f32 * frame.size().y + 19.0;
            let name = Label::new(body.name()).size(12.0).colour(Colour::rgb(190, 190, 190));
            frame.screen.show_label(here.position + offset, name.shifted(0.0, below));
        }
    }
    let travel = stage.sky_rotation() * helmsman::travel(&stage.chart, focus.ship)?;
    if travel.length() > 1.0 {
        for (way, colour, name) in [(travel, GREEN, "forwards"), (-travel, AMBER, "backwards")] {
            let Some(at) = frame.on_screen(here.position + way.normalize() * 1e7) else { continue };
            painter.circle_stroke(at, 8.0, (1.5, colour));
            write(painter, at + vec2(0.0, 18.0), name, 11.0, colour);
        }
    }
    Ok(())
}

pub fn panel(frame: &Frame<'_>, name: &str, corner: Align2, fill: impl FnOnce(&mut egui::Ui)) {
    // A touch screen has its menu's button at the top right, and a thumb in each bottom corner.
    let (corner, inwards) = match corner {
        Align2::RIGHT_TOP if frame.is_played_by_touch => (corner, -60.0),
        Align2::RIGHT_BOTTOM if frame.is_played_by_touch => (Align2::LEFT_BOTTOM, 120.0),
        _ => (corner, 0.0),
    };
    let room = frame.ui.available_rect_before_wrap().shrink(8.0);
    let area = egui::Area::new(egui::Id::unique(name)).pivot(corner).fade_in(false);
    area.fixed_pos(corner.pos_in_rect(&room) + vec2(inwards, 0.0)).show(frame.ui.ctx(), |ui| {
        egui::Frame::new()
            .fill(Color32::from_black_alpha(180))
            .corner_radius(6)
            .inner_margin(8)
            .show(ui, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                fill(ui);
            });
    });
}

/// With a shadow, so that it can be read against anything.
pub fn write(painter: &Painter, at: Pos2, text: &str, size: f32, colour: Color32) {
    for (offset, colour) in [(1.0, Color32::from_black_alpha(160)), (0.0, colour)] {
        painter.text(
            at + vec2(offset, offset),
            Align2::CENTER_CENTER,
            text,
            FontId::proportional(size),
            colour,
        );
    }
}

pub fn length(metres: f64) -> String {
    match metres.abs() {
        ..100.0 => format!("{metres:.1} m"),
        ..1e4 => format!("{metres:.0} m"),
        ..1e10 => format!("{:.0} km", metres / 1e3),
        ..1e15 => format!("{:.2} AU", metres / ASTRONOMICAL_UNIT),
        _ => format!("{:.2} ly", metres / LIGHT_YEAR),
    }
}

pub fn duration(seconds: f64) -> String {
    let whole = seconds as u64;
    let clock = format!("{}:{:02}:{:02}", whole / 3600 % 24, whole / 60 % 60, whole % 60);
    match whole / 86_400 {
        0 => clock,
        days @ ..1000 => format!("{days} d {clock}"),
        days => format!("{:.1} years", days as f64 / 365.25),
    }
}
