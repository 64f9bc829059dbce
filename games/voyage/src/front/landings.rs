//! Ending the warp when a ship comes down.

use std::sync::mpsc::{Receiver, channel};

use tickwright::Bus;
use tickwright::prelude::*;
use tickwright::space::Happening;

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
    pub fn end_warp(&self, wanted_warp: &mut Option<f64>) {
        let has_landed = self.0.try_iter().count() > 0;
        if has_landed && let Some(wanted) = wanted_warp {
            *wanted = math::min(*wanted, 1.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use tickwright::space::{Address, ReferenceFrame};

    use super::*;

    #[test]
    fn a_landing_ends_the_warp_once() -> Result {
        let bus = Bus::new();
        let landings = Landings::new(&bus);
        let site = ReferenceFrame::fixed_to(Address::MOON);
        bus.emit(Happening::Landed { site, speed: 1.0, is_hard: false });
        bus.drain()?;
        for expected in [1.0, 1e6] {
            let mut warp = Some(1e6);
            landings.end_warp(&mut warp);
            assert_eq!(warp, Some(expected));
        }
        Ok(())
    }
}
