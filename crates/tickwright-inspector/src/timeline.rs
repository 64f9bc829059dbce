//! The timeline's row: pausing, stepping and dragging to a tick.

use std::ops::RangeInclusive;

use tickwright_core::Result;
use tickwright_session::Session;

const NO_TIMELINE: &str =
    "Only local play and replays have a timeline. Record the match on its server, and open that.";

pub fn show(ui: &mut egui::Ui, session: &mut Session) -> Result {
    ui.add_space(4.0);
    let Ok(ticks) = session.past().map(|past| past.ticks()) else {
        ui.label(format!("Tick {}. {NO_TIMELINE}", session.simulation().tick()));
        return Ok(());
    };
    ui.horizontal(|ui| show_controls(ui, session, ticks)).inner
}

fn show_controls(ui: &mut egui::Ui, session: &mut Session, ticks: RangeInclusive<u64>) -> Result {
    let first = *ticks.start();
    let last = *ticks.end();
    let tick = session.simulation().tick();
    let mut wanted = tick;

    if session.is_paused() {
        if button(ui, true, "Play on") {
            // It may have been paused by a tick that failed.
            session.simulation_mut().resume()?;
            session.resume();
        }
    } else if button(ui, true, "Pause") {
        session.step(0)?;
    }
    if button(ui, tick > first, "Back") {
        wanted = tick - 1;
    }
    if button(ui, tick < last || session.can_edit(), "Step") {
        // An edit makes a new future, where a step would otherwise go through the known one.
        if tick < last && !session.simulation().is_edited() {
            wanted = tick + 1;
        } else {
            session.step(1)?;
        }
    }

    let number = egui::DragValue::new(&mut wanted).prefix("tick ").update_while_editing(false);
    ui.add_sized([90.0, 18.0], number);
    ui.weak(first.to_string());
    ui.spacing_mut().slider_width = ui.available_width() - 60.0;
    let slider = egui::Slider::new(&mut wanted, ticks).clamping(egui::SliderClamping::Edits);
    let slider = ui.add(slider.show_value(false).smart_aim(false).trailing_fill(true));
    ui.weak(last.to_string());

    if wanted != tick {
        session.seek(wanted.clamp(first, last))?;
    } else if slider.is_pointer_button_down_on() {
        session.step(0)?;
    }
    Ok(())
}

fn button(ui: &mut egui::Ui, is_enabled: bool, text: &str) -> bool {
    let button = egui::Button::new(text).min_size(egui::vec2(56.0, 0.0));
    ui.add_enabled(is_enabled, button).clicked()
}
