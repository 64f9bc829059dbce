//! Going on through the levels of a campaign.

use std::cell::RefCell;
use std::rc::Rc;

use tickwright_core::{Exit, Result, Simulation};

use super::Engine;
use crate::{Handle, read_level};

/// Campaigns.
impl Engine {
    /// Loads a level, and has the match [travel](tickwright_session::Session::travel_to) there, alone or as
    /// the host. Its scene follows. If it fails, the match is still in the level that it was in.
    pub async fn travel_to(&self, path: &str) -> Result {
        let next = self.build_level(path).await?;
        self.with_session(|session| session.travel_to(next))?
    }

    /// From now on, travels to each level that the rules [go to](tickwright_core::World::go_to), by its path
    /// among the assets. A failure is logged, and that exit is not tried again while it stands.
    pub fn follow_exits(&self) -> Handle {
        let tried = Rc::new(RefCell::new(None));
        self.on_every_frame(move |engine, _| {
            let exit = engine.exit();
            let is_new = tried.replace(exit.clone()) != exit;
            if let Some(exit) = exit.filter(|_| is_new) {
                let tried = tried.clone();
                engine.spawn(async move |engine| {
                    engine.take_exit(&exit).await?;
                    // The next level may be left by an equal exit before a frame has seen it with none.
                    tried.take();
                    Ok(())
                });
            }
            Ok(())
        })
    }

    async fn take_exit(&self, exit: &Exit) -> Result {
        let next = self.build_level(&exit.level).await?;
        // While it loaded, the match may have been rewound, or replaced by another.
        if self.exit().as_ref() != Some(exit) {
            return Ok(());
        }
        self.with_session(|session| session.travel_to(next))?
    }

    async fn build_level(&self, path: &str) -> Result<Simulation> {
        let level = read_level(self.assets(), path).await?;
        self.build_simulation(level, path).await.map(|(simulation, _)| simulation)
    }

    fn exit(&self) -> Option<Exit> {
        self.with_session(|session| session.exit().cloned()).ok()?
    }
}
