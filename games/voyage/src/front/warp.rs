//! Choosing how fast time passes.

use tickwright::prelude::*;
use tickwright::render::egui::{Align2, Color32, RichText};
use tickwright::space::Happening;
use tickwright::{Frame, Inbox};

use super::controls::View;
use super::hud::panel;

const WARPS: [f64; 8] = [1.0, 4.0, 16.0, 100.0, 1e3, 1e4, 1e5, 1e6];

/// Whoever has landed has things to do on the ground, so a host's warp ends for a guest too.
pub fn end_on_landing(happenings: &Inbox<Happening>, wanted_warp: &mut Option<f64>) {
    let is_landing = |event: &Event<Happening>| matches!(event.data, Happening::Landed { .. });
    if happenings.take().iter().any(is_landing) {
        *wanted_warp = wanted_warp.map(|wanted| math::min(wanted, 1.0));
    }
}

pub fn show(frame: &mut Frame<'_>, keys: Buttons) {
    let mut warp = *frame.warp;
    panel(frame, "warp", Align2::RIGHT_TOP, |ui| {
        ui.horizontal(|ui| {
            if let Some(wanted) = &mut warp.wanted {
                let at = WARPS.partition_point(|step| step < wanted);
                if ui.button("Slower").clicked() || keys.pressed(View::Slower) {
                    *wanted = WARPS[at.saturating_sub(1)];
                }
                if ui.button("Faster").clicked() || keys.pressed(View::Faster) {
                    *wanted = WARPS[(at + 1).min(WARPS.len() - 1)];
                }
            }
            let asked = warp.wanted.unwrap_or(warp.achieved);
            ui.label(RichText::new(format!("Warp {asked}")).color(Color32::WHITE));
            if asked > 1.0 && warp.achieved < 0.9 * asked {
                ui.label(format!("({:.0})", warp.achieved));
            }
        });
    });
    *frame.warp = warp;
}

#[test]
fn a_landing_ends_the_warp_once() -> Result {
    use tickwright::space::{Address, ReferenceFrame};

    let bus = tickwright::Bus::new();
    let happenings = bus.inbox();
    let site = ReferenceFrame::fixed_to(Address::MOON);
    bus.emit(Happening::Landed { site, speed: 1.0, is_hard: false });
    bus.drain()?;
    for expected in [1.0, 1e6] {
        let mut warp = Some(1e6);
        end_on_landing(&happenings, &mut warp);
        assert_eq!(warp, Some(expected));
    }
    Ok(())
}
