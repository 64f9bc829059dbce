//! What the shell is asked to do, and what it leaves.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::{HostRequest, Invitation};
use crate::game::{Levels, Target};
use crate::{Error, Recording, Result, Session, Simulation};

pub struct Launch {
    pub opening: Opening,
    pub levels: Levels,
    /// The person's.
    pub name: Option<String>,
    /// What the menu's address field begins with.
    pub address: String,
    /// How many ticks to quit after.
    pub ticks: Option<u64>,
    pub record: Option<(Recording, PathBuf)>,
    /// It is called once it is known how others can join the match that is hosted.
    pub announce: Option<Box<dyn FnOnce(&Target) -> Result>>,
    /// Whether to open the inspector, and at which id once an entity has that.
    pub inspect: Option<Option<String>>,
    /// Whether bots play every seat, and it quits when the game is over.
    pub is_for_a_picture: bool,
    /// Whether the remains are to be those of the match that it opens with, and not of the last.
    pub is_of_one_match: bool,
    /// Whether the remains are to be saved, and the before-save hooks have yet to run for that.
    pub is_saved: bool,
    pub remains: Rc<RefCell<Remains>>,
}

#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only a command line has files"))]
pub enum Opening {
    Menu,
    /// The first level, once that has loaded.
    #[cfg(target_family = "wasm")]
    Level,
    Play(Box<Simulation>),
    Replay(Box<Session>),
    Host(Box<HostRequest>),
    Join(Box<Invitation>),
    QuickMatch,
}

/// What is left of the last match.
#[derive(Default)]
pub struct Remains {
    pub session: Option<Session>,
    /// What the before-save hooks gave.
    pub custom: BTreeMap<String, String>,
    /// What went wrong with the window, a hook, the recording or the picture.
    pub failure: Option<Error>,
}

impl Launch {
    pub fn new(opening: Opening, levels: Levels) -> Self {
        Self {
            opening,
            levels,
            name: None,
            address: String::new(),
            ticks: None,
            record: None,
            announce: None,
            inspect: None,
            is_for_a_picture: false,
            is_of_one_match: false,
            is_saved: false,
            remains: Rc::default(),
        }
    }
}
