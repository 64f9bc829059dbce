//! The steps of going on to the next level.

use super::Plan;
use super::arrival::Arrival;
use super::left_level::LeftLevels;
use super::party::Party;
use super::transfer::Transfer;
use crate::error::error;
use crate::players::Seats;
use crate::registry::SEATS;
use crate::{Error, Exit, Field, Result, Simulation, State, World, panics};

/// Where a level stands in its campaign.
#[derive(State, Clone, Default)]
#[state(name = "tickwright::campaign::Progress")]
pub struct Progress {
    /// How many times the campaign has gone on.
    pub changes: u64,
    /// What that count was when this level was built. It tells the level from all others, and from
    /// itself built anew.
    pub built_at: u64,
    /// Its path, as its loader gave it, or else as the exit that led here did.
    pub path: Option<String>,
}

/// Campaigns.
impl Simulation {
    /// Goes on to the next level of a [`Campaign`](crate::Campaign). `next` is that level newly built,
    /// and what is returned has the travellers in it. If a level of its name has been left, that takes its
    /// place: restored under its rules and setup, and so [migrated](crate::Rules::migration) if they are later ones.
    ///
    /// With no campaign in the rules, or by an exit that [starts over](Exit::starting_over), `next` is
    /// returned as it is.
    ///
    /// # Errors
    /// This simulation is only read, so after an error nothing is lost, and it can be tried again.
    pub fn travel_to(&self, next: Self) -> Result<Self> {
        let exit = self.world.exit().cloned().unwrap_or_default();
        if self.world.resource::<Progress>().is_err() || exit.starts_over {
            return Ok(next);
        }
        let name = next.name().to_owned();
        // It runs the game's adapters and hooks, and its opaque state's code.
        let outcome = panics::catch(|| travel(self, &exit, next));
        outcome.unwrap_or_else(|panic| Err(panic.into_error())).map_err(|cause| {
            Error::new(cause.kind(), format_args!("cannot go on to the level `{name}`: {cause}"))
        })
    }
}

/// For a [network driver](crate::netcode).
impl World {
    /// Whether it is the level that a campaign has [gone on](Simulation::travel_to) to from `earlier`, with
    /// the same players in their seats. Those must not join again.
    pub fn has_players_from(&self, earlier: &Self) -> bool {
        let (Ok(now), Ok(before)) = (self.resource::<Progress>(), earlier.resource::<Progress>())
        else {
            return false;
        };
        now.changes.checked_sub(1) == Some(before.changes)
            && self.builtin::<Seats>(SEATS).same(earlier.builtin(SEATS))
    }
}

fn travel(from: &Simulation, exit: &Exit, mut next: Simulation) -> Result<Simulation> {
    check_ends(from, &next)?;
    let party = Party::chosen_in(&from.world);
    let mut left_levels = LeftLevels::of(&from.world)?;
    if !exit.for_good && !from.world.plugin_data::<Plan>().is_one_way {
        left_levels.add(from, &party)?;
    }

    // The loader knows best, since it may find one level by several paths.
    let loaded_from = next.world.resource::<Progress>()?.path.clone();
    let led_to = Some(exit.level.clone()).filter(|path| !path.is_empty());
    let mut progress = Progress {
        changes: from.world.resource::<Progress>()?.changes.saturating_add(1),
        path: loaded_from.or(led_to),
        built_at: 0,
    };
    let found = left_levels.take(next.name(), progress.path.as_deref())?;
    let replaced = match &found {
        Some(level) => {
            level.restore_into(&mut next)?;
            let then = next.world.resource::<Progress>()?;
            progress.built_at = then.built_at;
            progress.path = progress.path.or_else(|| then.path.clone());
            next.world.restart_phases_if_ended()?;
            level.departed(&next.world)
        }
        None => {
            progress.built_at = progress.changes;
            party.stand_ins(&from.world, &next.world)
        }
    };
    next.world.insert_resource(progress)?;
    left_levels.store_in(&mut next.world)?;

    let is_first_visit = found.is_none();
    let mut transfer = Transfer::new(&from.world, &mut next.world)?;
    if is_first_visit {
        transfer.match_by_id(&party, &replaced);
    }
    let arrived = transfer.carry(&party, &replaced)?;
    Arrival::new(&from.world, &next.world, exit, arrived, is_first_visit)?
        .settle(&mut next.world)?;

    if is_first_visit {
        next.begin_first_visit()?;
    } else {
        next.begin_later_visit();
    }
    Ok(next)
}

fn check_ends(from: &Simulation, next: &Simulation) -> Result {
    if let Some(failure) = from.torn_by() {
        let error = error!(Halted, "`{}` is half a tick, and cannot be left", from.name());
        return Err(error.caused_by(vec![failure.clone()]));
    }
    if from.world.is_partial() {
        return Err(error!(
            Argument,
            "a client has only a part of the world; go on from the server's"
        ));
    }
    let Ok(progress) = next.world.resource::<Progress>() else {
        return Err(error!(Rules, "the next level's rules have no campaign"));
    };
    if next.tick() > 0 || progress.changes > 0 {
        return Err(error!(
            Argument,
            "the next level has been played; go on to one that is newly built"
        ));
    }
    Ok(())
}
