//! How the battle stands.

use tickwright::Frame;
use tickwright::prelude::*;
use tickwright::render::egui::{self, Align2, Color32, Key, RichText};

use super::command::Command;
use super::livery;
use crate::fleets::Fleets;
use crate::orders::Order;
use crate::phases::{Aftermath, Battle, Deploy, Terms, name_of, outcome};
use crate::ships::Side;

pub fn show(frame: &Frame<'_>, side: Option<Side>, command: &Command) -> Result {
    let (world, ui) = (frame.simulation.world(), &*frame.ui);
    let (Fleets(fleets), terms) = (world.resource()?, world.resource::<Terms>()?);
    let area =
        egui::Area::new(egui::Id::unique("standing")).constrain_to(ui.available_rect_before_wrap());
    area.anchor(Align2::CENTER_TOP, [0.0, 8.0]).show(ui, |ui| {
        egui::Frame::new()
            .fill(Color32::from_black_alpha(190))
            .corner_radius(8)
            .inner_margin(10)
            .show(ui, |ui| {
                ui.set_width(340.0);
                for (own, fleet) in fleets {
                    let [red, green, blue, _] = livery(*own).to_array().map(|part| part / 3 * 2);
                    let you = if side == Some(*own) { " (you)" } else { "" };
                    let text = format!("{}{you}: {} ships", name_of(world, *own), fleet.ships);
                    // A fleet breaks when its bar is empty.
                    let bar = egui::ProgressBar::new(
                        (1.0 - fleet.losses() / terms.breaking_point) as f32,
                    );
                    ui.add(
                        bar.fill(Color32::from_rgb(red, green, blue))
                            .corner_radius(3)
                            .text(RichText::new(text).color(Color32::WHITE)),
                    );
                }
                ui.horizontal(|ui| show_phase(world, terms, side.map(|_| command), ui));
            });
    });
    Ok(())
}

fn show_phase(world: &World, terms: &Terms, command: Option<&Command>, ui: &mut egui::Ui) {
    let tick = world.tick();
    let clock = |end: u64| {
        let seconds = (end.saturating_sub(tick.number()) as f32 * tick.seconds()).ceil() as u32;
        format!("{}:{:02}", seconds / 60, seconds % 60)
    };
    let (text, offer) = match world.phase::<Battle>() {
        Some(battle) => {
            (format!("Battle {}", clock(battle.ends_at)), Some(("Surrender", Order::Surrender)))
        }
        None if world.phase::<Deploy>().is_some() => (
            format!("Deploy {}", clock(tick.rate().ticks_in(terms.deploy_time))),
            Some(("Ready (Enter)", Order::Ready)),
        ),
        None => {
            let headline = outcome(world).split("; ").next().unwrap_or_default().into();
            (headline, world.phase::<Aftermath>().map(|_| ("Go on (Enter)", Order::Ready)))
        }
    };
    ui.label(RichText::new(text).size(17.0).color(Color32::WHITE));
    let Some((command, (label, order))) = command.zip(offer) else { return };
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        let is_entered = order == Order::Ready && ui.input(|input| input.key_pressed(Key::Enter));
        let is_clicked = match order {
            // It asks twice, since it takes the place of a button that is clicked in haste.
            Order::Surrender => {
                ui.menu_button(label, |ui| ui.button("Yes, give up").clicked()).inner == Some(true)
            }
            _ => ui.button(label).clicked(),
        };
        if is_clicked || (is_entered && !ui.egui_wants_keyboard_input()) {
            command.give(order);
        }
        if !command.selected().is_empty() {
            ui.label(format!("{} selected", command.selected().len()));
        }
    });
}
