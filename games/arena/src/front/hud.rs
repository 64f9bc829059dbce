//! The score, the clock, the aim, names and the crosshair.

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::render::Label;
use tickwright::render::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, vec2};

use super::colour_of;
use crate::lobby::KickOff;
use crate::pitch::Team;
use crate::runners::{Athlete, Name};
use crate::score::{Playing, Score, Terms, headline};
use crate::shots::MUZZLE;

/// How far along a shot's way the crosshair is, in metres.
const SIGHTING: f32 = 12.0;
const SHADE: Color32 = Color32::from_black_alpha(170);

pub fn show(frame: &Frame<'_>, own: Option<(Entity, Vec3)>, goal: Option<Team>) -> Result {
    let world = frame.simulation.world();
    let area = frame.ui.available_rect_before_wrap();
    let painter = &frame.ui.painter_at(area);
    for (runner, athlete) in &world.query::<&Athlete, ()>()? {
        if let Some((_, aim)) = own.filter(|(own, _)| *own == runner) {
            show_crosshair(frame, painter, runner, aim, !athlete.reload.is_running(world.tick()));
        } else if let Some(Name(name)) = world.join_data(athlete.seat) {
            frame.screen.show_label(runner, Label::new(name).size(13.0).above(1.15));
        }
    }

    let top = area.center_top() + vec2(0.0, 34.0);
    let played = world.resource::<KickOff>()?.seconds_since(world.tick());
    show_score(painter, top, world, played)?;
    if let Some(seat) = frame.seat {
        show_aim(painter, top + vec2(0.0, 50.0), Team::of(seat));
    }

    let banner = top + vec2(0.0, 120.0);
    if world.phase::<Playing>().is_none() {
        write(painter, banner, headline(world), 36.0, Color32::WHITE);
    } else if let Some(team) = goal {
        write(painter, banner, &format!("{team:?} scores!"), 48.0, ink(team));
    } else if let Some(seconds @ ..1.0) = played {
        let call = if seconds < 0.0 { format!("{}", (-seconds).ceil()) } else { "Go!".into() };
        write(painter, banner, &call, 64.0, Color32::WHITE);
    }
    Ok(())
}

fn show_crosshair(
    frame: &Frame<'_>,
    painter: &Painter,
    runner: Entity,
    aim: Vec3,
    is_loaded: bool,
) {
    let Some(Transform { translation, .. }) = frame.simulation.blended(runner) else { return };
    let Some(at) = frame.on_screen(translation + MUZZLE + (aim * SIGHTING).as_dvec3()) else {
        return;
    };
    let colour = Color32::from_white_alpha(if is_loaded { 255 } else { 60 });
    painter.circle_stroke(at, 9.0, (2.0, colour));
    painter.circle_filled(at, 1.5, colour);
}

fn show_score(painter: &Painter, middle: Pos2, world: &World, played: Option<f64>) -> Result {
    let &Score { red, blue } = world.resource()?;
    let terms = world.resource::<Terms>()?;
    let is_over = played.is_some() && world.phase::<Playing>().is_none();
    let left = f64::from(terms.playing_time) - math::max(played.unwrap_or(0.0), 0.0);
    let left = if is_over { 0 } else { left.ceil() as u32 };

    painter.rect_filled(Rect::from_center_size(middle, vec2(230.0, 52.0)), 8.0, SHADE);
    write(painter, middle - vec2(78.0, 0.0), &red.to_string(), 34.0, ink(Team::Red));
    write(painter, middle + vec2(78.0, 0.0), &blue.to_string(), 34.0, ink(Team::Blue));
    let clock = format!("{}:{:02}", left / 60, left % 60);
    write(painter, middle - vec2(0.0, 8.0), &clock, 22.0, Color32::WHITE);
    let target = format!("first to {}", terms.winning_score);
    write(painter, middle + vec2(0.0, 14.0), &target, 12.0, Color32::LIGHT_GRAY);
    Ok(())
}

/// It stays up, since a person may join at any time.
fn show_aim(painter: &Painter, middle: Pos2, team: Team) {
    let goal = format!("{:?}", team.opponent()).to_lowercase();
    let aim = format!("Get the ball and the crates into the {goal} goal");
    painter.rect_filled(Rect::from_center_size(middle, vec2(300.0, 42.0)), 8.0, SHADE);
    write(painter, middle - vec2(0.0, 9.0), &format!("You are {team:?}"), 16.0, ink(team));
    write(painter, middle + vec2(0.0, 10.0), &aim, 13.0, Color32::WHITE);
}

fn ink(team: Team) -> Color32 {
    let [red, green, blue, _] = colour_of(team).to_array();
    Color32::from_rgb(red, green, blue)
}

/// With a shadow, so that it can be read against the sky.
fn write(painter: &Painter, at: Pos2, text: &str, size: f32, colour: Color32) {
    for (offset, colour) in [(1.0, Color32::from_black_alpha(200)), (0.0, colour)] {
        painter.text(
            at + vec2(offset, offset),
            Align2::CENTER_CENTER,
            text,
            FontId::proportional(size),
            colour,
        );
    }
}
