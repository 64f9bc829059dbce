//! Keeping each side's score, from the ships that come and go rather than by counting them all.

use std::collections::BTreeMap;

use tickwright::prelude::*;

use crate::ships::{Design, Model, Side};

/// What a player joins a seat with.
#[derive(State, Clone, Debug, PartialEq)]
pub struct Admiral {
    /// What to call them.
    pub name: String,
}

/// Every side that has had a ship.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Fleets(pub BTreeMap<Side, Fleet>);

/// How one side stands.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Fleet {
    /// The ships that it has left, docked ones too.
    pub ships: u32,
    /// The hull of those ships, when whole.
    pub tonnage: u64,
    /// The same of the ships that it has lost.
    pub lost_tonnage: u64,
    /// Whether it has given up.
    pub surrendered: bool,
}

impl Fleet {
    /// The share of its tonnage that it has lost, from 0 to 1.
    pub fn losses(&self) -> f64 {
        self.lost_tonnage as f64 / (self.tonnage + self.lost_tonnage) as f64
    }

    /// How many ships it has left, for a player to read.
    pub fn ships_in_words(&self) -> String {
        if self.ships == 1 { "1 ship".into() } else { format!("{} ships", self.ships) }
    }
}

/// Adds new ships to their fleets.
pub fn enlist(
    new: Query<(&Side, &Model), In>,
    designs: &Table<Design>,
    mut fleets: ResMut<Fleets>,
) {
    for (_, (side, model)) in &new {
        let fleet = fleets.0.entry(*side).or_default();
        fleet.ships += 1;
        fleet.tonnage += u64::from(designs[model.0].hull);
    }
}

/// Takes destroyed ships out of them.
pub fn count_losses(
    lost: Query<(&Side, &Model), Out>,
    designs: &Table<Design>,
    mut fleets: ResMut<Fleets>,
) {
    for (_, (side, model)) in &lost {
        let (fleet, hull) = (fleets.0.entry(*side).or_default(), designs[model.0].hull.into());
        fleet.ships = fleet.ships.saturating_sub(1);
        fleet.tonnage = fleet.tonnage.saturating_sub(hull);
        fleet.lost_tonnage += hull;
    }
}
