//! What players are told of the quest.

use tickwright::prelude::*;

use crate::quest::{Floor, Quest, Task};

/// What they have to do.
pub fn instruction(world: &World) -> String {
    let quest = world.resource::<Quest>().copied().unwrap_or_default();
    let braziers = world.tagged("brazier").count();
    match quest.task {
        Task::Wait => "Waiting for a player".into(),
        Task::Light(_) => "Stand by the first brazier until it burns".into(),
        Task::Carry(_) => "Keep beside the flame, on its way to the next brazier".into(),
        Task::Feed(_) => "Feed the last brazier: slay foes inside its ring".into(),
        Task::Descend(_) if quest.progress > 0.0 => "Going down, sooner if all gather".into(),
        Task::Descend(_) if braziers == 0 => "Gather at the stairs when all are ready".into(),
        Task::Descend(_) => "The gate is open. Gather at the stairs".into(),
        Task::Slay(_) => "Slay the Bone King".into(),
        Task::Won => "The Bone King is slain".into(),
        Task::Lost => "The party has fallen, and has to try again".into(),
    }
}

/// How the game stands, in a line.
pub fn outcome(world: &World) -> String {
    let title = world.constant::<Floor>().map_or("", |floor| &floor.title);
    format!("{}; {title}", instruction(world))
}
