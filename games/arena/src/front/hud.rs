//! The score, the clock, names and the crosshair.

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::render::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, vec2};

use super::colour_of;
use crate::pitch::Team;
use crate::runners::{Athlete, Name};
use crate::score::{Playing, Score, Terms, outcome};
use crate::shots::MUZZLE;

/// How far along a shot's way the crosshair is, in metres.
const SIGHTING: f32 = 12.0;

pub fn show(frame: &Frame<'_>, own: Option<(Entity, Vec3)>, goal: Option<Team>) -> Result {
    let (simulation, area) = (frame.simulation, frame.ui.available_rect_before_wrap());
    let (world, painter) = (simulation.world(), &frame.ui.painter_at(area));
    for (runner, athlete) in &world.query::<&Athlete, ()>()? {
        let Some(Transform { translation, .. }) = simulation.blended(runner) else { continue };
        match own.filter(|(own, _)| *own == runner) {
            Some((_, aim)) => {
                let Some(at) = frame.on_screen(translation + MUZZLE + (aim * SIGHTING).as_dvec3())
                else {
                    continue;
                };
                let colour =
                    Color32::from_white_alpha(if athlete.reload.is_running(world.tick()) {
                        60
                    } else {
                        255
                    });
                painter.circle_stroke(at, 9.0, (2.0, colour));
                painter.circle_filled(at, 1.5, colour);
            }
            None => {
                let name = world.join_data::<Name>(athlete.seat);
                if let Some((at, Name(name))) =
                    frame.on_screen(translation + DVec3::Y * 1.35).zip(name)
                {
                    write(
                        painter,
                        at,
                        &name.chars().take(24).collect::<String>(),
                        13.0,
                        Color32::WHITE,
                    );
                }
            }
        }
    }

    let (&Score { red, blue }, terms, tick) =
        (world.resource()?, world.resource::<Terms>()?, world.tick());
    let (top, is_playing) =
        (area.center_top() + vec2(0.0, 34.0), world.phase::<Playing>().is_some());
    let left = if is_playing {
        (terms.playing_time - tick.number() as f32 * tick.seconds()).ceil() as u32
    } else {
        0
    };
    painter.rect_filled(
        Rect::from_center_size(top, vec2(230.0, 52.0)),
        8.0,
        Color32::from_black_alpha(170),
    );
    write(painter, top - vec2(78.0, 0.0), &red.to_string(), 34.0, ink(Team::Red));
    write(painter, top + vec2(78.0, 0.0), &blue.to_string(), 34.0, ink(Team::Blue));
    write(
        painter,
        top - vec2(0.0, 8.0),
        &format!("{}:{:02}", left / 60, left % 60),
        22.0,
        Color32::WHITE,
    );
    write(
        painter,
        top + vec2(0.0, 14.0),
        &format!("first to {}", terms.winning_score),
        12.0,
        Color32::LIGHT_GRAY,
    );

    let banner = top + vec2(0.0, 100.0);
    match goal {
        _ if !is_playing => write(
            painter,
            banner,
            outcome(world).split("; ").next().unwrap_or_default(),
            48.0,
            Color32::WHITE,
        ),
        Some(team) => write(painter, banner, &format!("{team:?} scores!"), 48.0, ink(team)),
        None => {}
    }
    Ok(())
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
