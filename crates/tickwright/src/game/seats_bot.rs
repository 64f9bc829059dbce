//! The bot of a seat that is not known until a server has given it.

use std::sync::Arc;

use crate::{Controls, Feed, Idle, Result, Seat, World};

/// Makes a level's bots.
pub type Bots = Arc<dyn Fn(&World) -> Vec<(Seat, Box<dyn Feed>)> + Send + Sync>;

pub struct SeatsBot {
    bots: Bots,
    chosen: Option<Chosen>,
}

struct Chosen {
    level: String,
    seat: Seat,
    bot: Box<dyn Feed>,
}

impl SeatsBot {
    pub fn new(bots: Bots) -> Self {
        Self { bots, chosen: None }
    }

    /// The world may not show at once which bot is a seat's.
    fn choose(&self, world: &World, seat: Seat) -> Option<Chosen> {
        let (_, bot) = (self.bots)(world).into_iter().find(|(own, _)| *own == seat)?;
        Some(Chosen { level: world.name().into(), seat, bot })
    }
}

impl Feed for SeatsBot {
    fn feed(&mut self, controls: &mut Controls<'_>) -> Result {
        let (world, seat) = (controls.world(), controls.seat());
        // A predicted tick can come before the server's join, and a bot would then try to join by itself.
        if world.occupant(seat).is_none() {
            return Ok(());
        }
        if !self.chosen.as_ref().is_some_and(|own| own.seat == seat && own.level == world.name()) {
            self.chosen = self.choose(world, seat);
        }
        self.chosen.as_mut().map_or(Ok(()), |own| own.bot.feed(controls))
    }

    fn idle(&self, world: &World) -> Idle {
        self.chosen.as_ref().map_or(Idle::No, |own| own.bot.idle(world))
    }
}
