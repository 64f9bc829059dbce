//! How the battle stands.

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::render::egui::{self, Align2, Color32, Key, RichText};

use super::livery;
use crate::fleets::{Fleet, Fleets};
use crate::orders::Order;
use crate::phases::{Aftermath, Battle, Deploy, Terms, headline, name_of};
use crate::ships::Side;

/// That of the panel, in points, where the screen has room.
const WIDTH: f32 = 340.0;
const MARGIN: i8 = 10;
/// The width that a touch screen has its menu's button in, at the top right.
const MENU_BUTTON: f32 = 64.0;

pub fn show(frame: &Frame<'_>, side: Option<Side>, selected: usize) -> Result {
    let world = frame.simulation.world();
    let Fleets(fleets) = world.resource()?;
    let terms = world.resource::<Terms>()?;
    let mut room = frame.ui.available_rect_before_wrap();
    if frame.is_played_by_touch {
        room.max.x -= MENU_BUTTON;
    }
    let area = egui::Area::new(egui::Id::unique("standing")).constrain_to(room);
    let panel = egui::Frame::new()
        .fill(Color32::from_black_alpha(190))
        .corner_radius(8)
        .inner_margin(MARGIN);
    area.anchor(Align2::CENTER_TOP, [0.0, 8.0]).show(&*frame.ui, |ui| {
        panel.show(ui, |ui| {
            ui.set_width((room.width() - 2.0 * f32::from(MARGIN)).clamp(0.0, WIDTH));
            for (own, fleet) in fleets {
                let you = if side == Some(*own) { " (you)" } else { "" };
                ui.add(bar(*own, fleet, &format!("{}{you}", name_of(world, *own)), terms));
            }
            show_phase(frame, terms, selected, ui);
            if world.phase::<Deploy>().is_some() {
                show_aim(side, terms, ui);
                if frame.is_played_by_touch && side.is_some() {
                    ui.label(
                        "Drag to select. Touch and hold to send them. Two fingers move the view.",
                    );
                }
            }
        });
    });
    Ok(())
}

/// A fleet breaks when its bar is empty.
fn bar(side: Side, fleet: &Fleet, name: &str, terms: &Terms) -> egui::ProgressBar {
    let [red, green, blue, _] = livery(side).to_array().map(|part| part / 3 * 2);
    let text = format!("{name}: {}", fleet.ships_in_words());
    egui::ProgressBar::new((1.0 - fleet.losses() / terms.breaking_point) as f32)
        .fill(Color32::from_rgb(red, green, blue))
        .corner_radius(3)
        .text(RichText::new(text).color(Color32::WHITE))
}

fn show_aim(side: Option<Side>, terms: &Terms, ui: &mut egui::Ui) {
    if let Some(side) = side {
        let [red, green, blue, _] = livery(side).to_array();
        let text = format!("You command the {} fleet.", side.colour().to_lowercase());
        ui.label(RichText::new(text).size(15.0).color(Color32::from_rgb(red, green, blue)));
    }
    let share = terms.breaking_point.clamp(0.0, 1.0) * 100.0;
    let text = format!("Destroy {share:.0}% of the enemy's fleet to win.");
    ui.label(RichText::new(text).size(15.0).color(Color32::WHITE));
}

fn show_phase(frame: &Frame<'_>, terms: &Terms, selected: usize, ui: &mut egui::Ui) {
    let world = frame.simulation.world();
    let large = |text: String| RichText::new(text).size(17.0).color(Color32::WHITE);
    let (title, button, order) = if let Some(deploy) = world.phase::<Deploy>() {
        if Deploy::is_waiting(world) {
            ui.label(large("Waiting for a player".into()));
            return;
        }
        let left = clock(world.tick(), deploy.ends_at(world.tick(), terms));
        (format!("Deploy {left}"), "Ready", Order::Ready)
    } else if let Some(battle) = world.phase::<Battle>() {
        (format!("Battle {}", clock(world.tick(), battle.ends_at)), "Surrender", Order::Surrender)
    } else {
        // It has a name in it, which may be long, so it has a row to itself.
        ui.add(egui::Label::new(large(headline(world))).wrap());
        if frame.seat.is_some() && world.phase::<Aftermath>().is_some() {
            offer("Go on", Order::Ready, frame, ui);
        }
        return;
    };
    ui.horizontal(|ui| {
        ui.label(large(title));
        if frame.seat.is_none() {
            return;
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            offer(button, order, frame, ui);
            if selected > 0 {
                ui.label(format!("{selected} selected"));
            }
        });
    });
}

/// A button that gives an order.
fn offer(label: &str, order: Order, frame: &Frame<'_>, ui: &mut egui::Ui) {
    let is_given = if order == Order::Surrender {
        // It asks twice, since it takes the place of a button that is clicked in haste.
        ui.menu_button(label, |ui| ui.button("Yes, give up").clicked()).inner == Some(true)
    } else {
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        let key = if frame.is_played_by_touch { "" } else { " (Enter)" };
        ui.button(format!("{label}{key}")).clicked()
            || (is_entered && !ui.egui_wants_keyboard_input())
    };
    if is_given {
        frame.send(order);
    }
}

/// The minutes and seconds until a tick.
fn clock(now: Tick, end: u64) -> String {
    let seconds = (end.saturating_sub(now.number()) as f32 * now.seconds()).ceil() as u32;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
