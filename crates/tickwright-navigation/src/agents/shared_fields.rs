//! Leading a large party by a flow field.
//!
//! A field's answers are the same whether or not it has been searched beforehand. So the search is spread
//! by making agents wait, by the state alone, for about as many turns as it should take. In each of those
//! the field is searched a little further, which only saves the turn in which they ask from doing it all.

use tickwright_core::math::{DVec2, DVec3};
use tickwright_core::{Entity, Result, State, World};

use super::agent::{Goal, Status};
use super::ground::Ground;
use super::parties::{Parties, Party};
use super::turn::Turn;
use super::walker::{Task, Walker};
use crate::grid::Footing;
use crate::{FlowField, TileMap};

/// A party of fewer than this is better off with a path for each.
pub const LEAST_MEMBERS: usize = 8;
/// Only so many of the largest parties have a field.
const MOST_FIELDS: usize = 8;
/// Within so many tiles of the goal, an agent that sees it leaves the field and goes straight there.
const NEAR: f64 = 4.0;

/// On an entity that a large party follows: where its field leads. That lags behind while the next field is
/// searched. It is on the entity so that it is hidden from whoever that is hidden from.
#[derive(State, Clone, Copy, PartialEq)]
#[state(name = "tickwright::Beacon")]
pub struct Beacon {
    place: DVec3,
    next: DVec3,
    /// Until `next` takes over.
    turns_left: u32,
}

/// One party's field, in one turn.
struct Lead<'a> {
    tiles: &'a TileMap,
    /// That of some member. The others' may differ, but cover as many tiles.
    radius: f64,
    turn: Turn,
    /// How many tiles it may be searched by in a turn.
    budget: u32,
}

/// Gives a wanted velocity to the members of the largest parties, and gives their goals' beacons.
pub fn lead<G: Ground>(
    world: &World,
    turn: Turn,
    tiles: &TileMap,
    parties: &Parties,
    walkers: &mut [Walker<'_, G>],
    budget: u32,
) -> Vec<(Entity, Beacon)> {
    let mut large = Vec::from_iter(parties.iter().filter(|own| own.members.len() >= LEAST_MEMBERS));
    large.sort_by_key(|party| std::cmp::Reverse(party.members.len()));
    large.truncate(MOST_FIELDS);

    let mut beacons = Vec::<(Entity, Beacon)>::new();
    for party in &large {
        let Some(mut place) = party.place else { continue };
        let radius = walkers[party.members[0]].radius();
        let lead = Lead { tiles, radius, turn, budget: (budget / large.len() as u32).max(1) };
        if let Goal::Entity(goal) = party.goal {
            // Parties of several sizes share a beacon, which moves at the pace of the largest.
            let known = beacons.iter().find(|(own, _)| *own == goal).map(|(_, beacon)| *beacon);
            let beacon = known.unwrap_or_else(|| {
                let furthest = || lead.turns_to_reach_all(party, walkers, place);
                let beacon = lead.move_beacon(world.get(goal).copied(), place, furthest);
                beacons.push((goal, beacon));
                beacon
            });
            if beacon.turns_left > 0 && !world.tick().is_predicted() {
                lead.field_to(beacon.next).iter_mut().for_each(|next| next.advance(lead.budget));
            }
            place = beacon.place;
        }
        lead.guide(party, walkers, place);
    }
    beacons
}

/// Makes these the only beacons.
pub fn write_beacons(world: &mut World, beacons: &[(Entity, Beacon)]) -> Result {
    let mut stale = Vec::from_iter(world.query::<(), Beacon>()?.iter().map(|(entity, ())| entity));
    stale.retain(|entity| beacons.iter().all(|(goal, _)| goal != entity));
    for entity in stale {
        world.remove::<Beacon>(entity)?;
    }
    for (goal, beacon) in beacons {
        if world.get(*goal) != Some(beacon) {
            world.insert(*goal, *beacon)?;
        }
    }
    Ok(())
}

impl Lead<'_> {
    fn field_to(&self, place: DVec3) -> Option<FlowField<'_>> {
        let goal = self.tiles.footing(place, self.radius).ok()?;
        self.tiles.field(goal.tile, goal.size).ok()
    }

    /// How many turns the search from a goal takes to reach a place, if there is nothing in the way.
    fn turns_to_reach(&self, place: DVec3, goal: DVec3) -> u32 {
        let layout = self.tiles.layout();
        let goal = layout.in_tiles(goal);
        let reach = layout.in_tiles(place).distance(goal);
        let low = (goal - reach).max(DVec2::ZERO);
        let high = (goal + reach).min(self.tiles.size().as_dvec2());
        (high - low).element_product() as u32 / self.budget
    }

    fn turns_to_reach_all<G: Ground>(
        &self,
        party: &Party,
        walkers: &[Walker<'_, G>],
        goal: DVec3,
    ) -> u32 {
        let turns =
            party.members.iter().map(|index| self.turns_to_reach(walkers[*index].place, goal));
        turns.max().unwrap_or(0)
    }

    /// The beacon of a goal that is now at a place, one turn on.
    fn move_beacon(
        &self,
        before: Option<Beacon>,
        goal: DVec3,
        turns_for_field: impl Fn() -> u32,
    ) -> Beacon {
        let at_goal = Beacon { place: goal, next: goal, turns_left: 0 };
        let Some(mut beacon) = before else { return at_goal };
        if beacon.turns_left > 0 {
            beacon.turns_left -= 1;
        } else if self.tiles.tile_at(beacon.place) != self.tiles.tile_at(goal) {
            beacon.next = goal;
            beacon.turns_left = turns_for_field();
        }
        if beacon.turns_left == 0 {
            beacon.place = beacon.next;
        }
        // The goal may have been put somewhere else altogether, or a door may have shut behind it.
        let [from, to] = [beacon.place, goal].map(|place| self.tiles.footing(place, self.radius));
        match (from, to) {
            (Ok(from), Ok(to)) if Ground::can_reach(self.tiles, &from, &to) => beacon,
            _ => at_goal,
        }
    }

    fn guide<G: Ground>(&self, party: &Party, walkers: &mut [Walker<'_, G>], place: DVec3) {
        let Some(mut field) = self.field_to(place) else { return };
        let mut is_awaited = false;
        for index in &party.members {
            let walker = &mut walkers[*index];
            let Some([start, end]) = walker.ends_for(Task::Travel) else { continue };
            let Some(start) = G::footing(&start) else { continue };
            if walker.agent.status != Status::Moving
                && walker.stride.turns_waited < self.turns_to_reach(walker.place, place)
            {
                walker.stride.turns_waited += 1;
                walker.stand(Status::Waiting);
                is_awaited = true;
                continue;
            }
            walker.forget_route();
            let aim = self.aim(&mut field, start, G::place(&end));
            walker.head_for(self.tiles.plane(), aim, self.turn.seconds);
        }
        if is_awaited {
            field.advance(self.budget);
        }
    }

    /// The place that an agent heads for.
    #[inline]
    fn aim(&self, field: &mut FlowField<'_>, from: &Footing, end: DVec3) -> DVec3 {
        let near = NEAR * self.tiles.layout().tile_size;
        let is_near = TileMap::place(from).distance_squared(end) < near * near;
        if is_near && self.tiles.is_shortcut(from, end) {
            return end;
        }
        field.next(from.tile).map_or(end, |next| self.tiles.aim_past(from, next))
    }
}
