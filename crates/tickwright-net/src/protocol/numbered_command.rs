//! A command on its way from a client to a tick.
//!
//! Each has a number, so that the server can acknowledge it, and can pass over one that is sent again on a
//! new link. It also has the origin of each entity that it names. A client may name an entity that it only
//! predicted, whose real number is another, but the origin is the same on both sides. So whoever runs the
//! command first resolves it, which swaps each handle for the entity that has that origin there.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::{Command, Entity, Field, Origin, State, World};

/// What a handle becomes when its entity cannot be found. No entity has this number.
const NO_ENTITY: Entity = Entity::from_number(u64::MAX);

#[derive(State, Clone)]
pub struct NumberedCommand {
    /// A client's commands count from 1, and go on counting over a lost link.
    pub number: u64,
    pub epoch: u32,
    /// The tick that the command was predicted for. It runs no sooner.
    pub tick: u64,
    pub command: Command,
    /// The origin that each entity in the command had in its sender's world, if it was there.
    pub origins: Vec<Option<Origin>>,
}

impl NumberedCommand {
    /// For a command that has just been given in this world.
    pub fn new(world: &World, number: u64, epoch: u32, tick: u64, mut command: Command) -> Self {
        let mut origins = Vec::new();
        command.visit_entities(world, |entity| origins.push(world.origin(*entity)));
        Self { number, epoch, tick, command, origins }
    }

    /// The command, with each entity as the one in this world that its sender saw. There is none if all
    /// that it names is gone.
    pub fn resolve(&self, world: &World) -> Option<Command> {
        self.resolve_for_view(world, |entity| world.origin(entity), |_, _| true)
    }

    /// The same, for a sender that is told only part of the world.
    ///
    /// `known_origin` gives the origin by which the sender knows an entity of this world.
    /// `accepts` is shown each entity as it was named and as it is found. One that is gone or is turned
    /// down becomes a handle that finds nothing. If that is all of them, there is no command.
    pub fn resolve_for_view(
        &self,
        world: &World,
        known_origin: impl Fn(Entity) -> Option<Origin>,
        accepts: impl Fn(Entity, Entity) -> bool,
    ) -> Option<Command> {
        // Most commands name nothing that has another number here, so the search waits until one does.
        let mut recent_spawns = None;
        let mut find = |named: Entity, origin: Origin| {
            if known_origin(named) == Some(origin) {
                return Some(named);
            }
            recent_spawns.get_or_insert_with(|| self.find_spawns(world)).get(&origin).copied()
        };

        let mut command = self.command.clone();
        let mut origins = self.origins.iter().copied();
        let mut names_any = false;
        let mut has_found_any = false;
        command.visit_entities(world, |entity| {
            let named = *entity;
            names_any = true;
            if let Some(origin) = origins.next().flatten()
                && let Some(found) = find(named, origin)
                && accepts(named, found)
            {
                *entity = found;
                has_found_any = true;
            } else {
                *entity = NO_ENTITY;
            }
        });
        if names_any && !has_found_any {
            return None;
        }
        Some(command)
    }

    /// Looks for all of its origins at once, so that a long command costs one search.
    fn find_spawns(&self, world: &World) -> BTreeMap<Origin, Entity> {
        let wanted: BTreeSet<Origin> = self.origins.iter().flatten().copied().collect();
        world.find_recent_spawns(&wanted)
    }

    /// About the bytes that it takes to send it and to keep it.
    pub fn size(&self) -> usize {
        self.to_bytes().len()
    }
}
