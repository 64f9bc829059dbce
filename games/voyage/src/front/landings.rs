//! Ending the warp when a ship comes down.

use std::sync::mpsc::{Receiver, channel};

use tickwright::prelude::*;
use tickwright::space::Happening;
use tickwright::{Bus, Warp};

/// Hears of landings.
pub struct Landings(Receiver<()>);

impl Landings {
    pub fn new(bus: &Bus) -> Self {
        let (sender, landings) = channel();
        bus.subscribe(move |event: &Event<Happening>| {
            if let Happening::Landed { .. } = event.data {
                _ = sender.send(());
            }
        });
        Self(landings)
    }

    /// Whoever has landed has things to do on the ground, so a host's warp ends for a guest too.
    pub fn end_warp(&self, warp: &mut Warp) {
        let has_landed = self.0.try_iter().count() > 0;
        if has_landed && let Some(wanted) = &mut warp.wanted {
            *wanted = math::min(*wanted, 1.0);
        }
    }
}
