//! Copying the travellers, the resources and the seats from the one world to the other.
//!
//! No hook runs, here or in the level that is left: a traveller is neither created nor destroyed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Plan;
use super::handles::Renumbering;
use super::party::{Party, WithheldId, lasting_id};
use crate::error::error;
use crate::image::{ColumnType, encode_pairs};
use crate::math::Transform;
use crate::random::mix;
use crate::registry::{AsComponent, ENTITIES, Role, SEATS};
use crate::state::{Decoder, Substitute};
use crate::store::ColumnId;
use crate::world::Rulebook;
use crate::{Entity, Field, Origin, Result, State, Tick, Timer, World};

pub struct Transfer<'a> {
    from: &'a World,
    to: &'a mut World,
    changes: ValueChanges,
}

/// What is different about a value in the next level.
struct ValueChanges {
    handles: Renumbering,
    old_tick: Tick,
    new_tick: Tick,
    timer_name: String,
    /// Each level can add rows of its own to the rules' tables.
    old_rules: Arc<Rulebook>,
    new_rules: Arc<Rulebook>,
}

impl Substitute for ValueChanges {
    fn entity(&mut self, entity: Entity) -> Entity {
        self.handles.get(entity)
    }

    fn structure(&mut self, name: &str, input: &mut Decoder<'_>) -> Result<Option<Vec<u8>>> {
        if name != self.timer_name {
            return Ok(None);
        }
        Ok(Some(Timer::decode(input)?.moved(self.old_tick, self.new_tick).to_bytes()))
    }

    fn check_row(&self, table: &str, row: &str) -> Result {
        if self.old_rules.has_row(table, row) && !self.new_rules.has_row(table, row) {
            return Err(error!(
                Missing,
                "the row {row:?} travels, and the next level's table of `{table}` lacks it"
            ));
        }
        Ok(())
    }
}

/// Each traveller's handle in the next level, by that in the level that is left.
type Places = BTreeMap<Entity, Entity>;

impl<'a> Transfer<'a> {
    pub fn new(from: &'a World, to: &'a mut World) -> Result<Self> {
        let changes = ValueChanges {
            handles: Renumbering::new(from, to)?,
            old_tick: from.tick,
            new_tick: to.tick,
            timer_name: Timer::name(),
            old_rules: from.book.clone(),
            new_rules: to.book.clone(),
        };
        Ok(Self { from, to, changes })
    }

    /// Gives each traveller the handle of the stand-in that has its id, so that what the level has
    /// said of that one is of the traveller.
    pub fn match_by_id(&mut self, party: &Party, stand_ins: &BTreeSet<Entity>) {
        let minted = self.to.minted_ids();
        // Two travellers can lay claim to one id, if one of them has gone without it.
        let mut unmatched = stand_ins.clone();
        for traveller in party.members() {
            let id = lasting_id(self.from, traveller).filter(|id| !minted.contains(*id));
            let namesake = id.and_then(|id| self.to.find(id));
            if let Some(stand_in) = namesake.and_then(|entity| unmatched.take(&entity)) {
                self.changes.handles.set(traveller, stand_in);
            }
        }
    }

    /// Copies everything that travels, in place of the `replaced` entities, and gives the party as the
    /// next level knows it.
    pub fn carry(mut self, party: &Party, replaced: &BTreeSet<Entity>) -> Result<Party> {
        // The travellers are numbered first, so that newcomers keep their order among themselves.
        let places: Places =
            party.members().map(|member| (member, self.changes.handles.get(member))).collect();
        self.make_room(&places, replaced)?;
        self.admit(&places)?;

        let from = self.from;
        let plan = from.plugin_data::<Plan>();
        for (kind, column) in &from.book.description().columns {
            let is_seating = *column == SEATS || kind.name == "tickwright::SeatStatus";
            let copied = if is_seating || plan.carried.contains(column) {
                self.copy_sequence(kind, *column)
            } else if is_content(kind.role, *column) && !plan.level_bound.contains(column) {
                self.copy_values(kind, *column, &places)
            } else {
                Ok(())
            };
            copied.map_err(|error| error.under(kind.label()))?;
        }
        self.keep_places_in_the_world(party, &places)?;
        self.note_withheld_ids(&places)?;

        self.check_counter()?;
        self.changes.handles.finish(self.to)?;
        let leaders = party.leaders.iter().map(|(member, leader)| (places[member], places[leader]));
        Ok(Party { leaders: leaders.collect() })
    }

    /// Erases the replaced entities. One whose handle a traveller takes is only emptied, so that the
    /// pairs which have it as their object stand.
    fn make_room(&mut self, places: &Places, replaced: &BTreeSet<Entity>) -> Result {
        self.check_counter()?;
        let taken: BTreeSet<_> = places.values().copied().collect();
        let is_free = |entity: &Entity| {
            entity.0 < self.changes.handles.counter()
                && (replaced.contains(entity) || !self.to.contains(*entity))
        };
        // Only a save that has been edited can have such a list.
        if taken.len() < places.len() || !taken.iter().all(is_free) {
            return Err(error!(Data, "the campaign's list of handles does not fit the level"));
        }

        let book = self.to.book.clone();
        for entity in replaced {
            if !taken.contains(entity) {
                self.to.erase(*entity);
                continue;
            }
            for (column, spec) in book.columns.with_ids() {
                let (shape, values) = self.to.store.erased(column);
                if is_content(spec.role, column) && shape.contains(entity.0) {
                    values.remove(shape, entity.0);
                }
            }
        }
        Ok(())
    }

    /// Has each traveller exist in the next level, with its id.
    fn admit(&mut self, places: &Places) -> Result {
        for (&traveller, &place) in places {
            if !self.to.contains(place) {
                // A level that is built anew gives the origins that it gave before, and a traveller
                // may have one of those.
                let origin = self.from.origin(traveller).expect("a traveller exists");
                let origin = Origin(mix(origin.0, place.0));
                self.to.store.column_mut(ENTITIES).insert(place.0, origin);
            }
            self.to.adopt_id(place, lasting_id(self.from, traveller))?;
        }
        Ok(())
    }

    /// A traveller that goes without its id here has it again in later levels.
    fn note_withheld_ids(&mut self, places: &Places) -> Result {
        for (&traveller, &place) in places {
            if let Some(id) = lasting_id(self.from, traveller)
                && self.to.own_id(place) != Some(id)
            {
                self.to.insert(place, WithheldId(id.to_owned()))?;
            }
        }
        Ok(())
    }

    /// Copies the travellers' values in one column. Of their pairs, only those among themselves travel.
    fn copy_values(&mut self, kind: &ColumnType, column: ColumnId, places: &Places) -> Result {
        for (traveller, place) in places {
            let mut bytes = self.read(column, traveller.0);
            if kind.role == Role::Relation {
                let travels = |(object, _): &(Entity, &[u8])| places.contains_key(object);
                bytes = bytes.and_then(|pairs| encode_pairs(kind.pairs(&pairs).filter(travels)));
            }
            let Some(bytes) = bytes else { continue };
            self.write(kind, place.0, &bytes)?;
        }
        Ok(())
    }

    /// Copies a resource or a vector. A resource that has no value leaves the next level its own.
    fn copy_sequence(&mut self, kind: &ColumnType, column: ColumnId) -> Result {
        let target = self.column_like(kind)?;
        let (shape, values) = self.to.store.erased(target);
        if kind.role == Role::Vector && !values.is_empty() {
            values.remove(shape, 0);
        }
        for index in 0..self.from.store.values[column.index()].len() as u64 {
            let bytes = self.read(column, index).expect("a sequence has no gaps");
            self.write(kind, index, &bytes)?;
        }
        Ok(())
    }

    fn read(&self, column: ColumnId, number: u64) -> Option<Vec<u8>> {
        let store = &self.from.store;
        let mut bytes = Vec::new();
        let is_there = store.values[column.index()].encode(store.shape(column), number, &mut bytes);
        is_there.then_some(bytes)
    }

    /// Gives the next level a value that has been read from the other.
    fn write(&mut self, kind: &ColumnType, number: u64, bytes: &[u8]) -> Result {
        let column = self.column_like(kind)?;
        let messages = &self.from.book.description().catalog.messages;
        let bytes = kind.schema.transcribe(bytes, messages, &mut self.changes)?;
        let input = &mut Decoder::new(&bytes);
        if kind.role == Role::Relation {
            return self.to.link_all(column, Entity(number), input, &|same| same).map(drop);
        }
        let (shape, values) = self.to.store.erased(column);
        values.decode(shape, number, input, None)
    }

    fn column_like(&self, kind: &ColumnType) -> Result<ColumnId> {
        match self.to.book.description().column(kind.place()) {
            Some((own, column)) if **own == *kind => Ok(*column),
            _ => Err(error!(Rules, "it travels, and the next level's rules have no such type")),
        }
    }

    /// A `Transform` is from its parent's, so one whose parent stays behind becomes one in the world.
    fn keep_places_in_the_world(&mut self, party: &Party, places: &Places) -> Result {
        if self.from.book.find::<AsComponent<Transform>>().is_none() {
            return Ok(());
        }
        for (&traveller, &place) in places {
            if self.from.parent(traveller).is_some_and(|parent| !party.contains(parent))
                && let Some(in_world) = self.from.world_transform(traveller)
            {
                self.to.insert(place, in_world)?;
            }
        }
        Ok(())
    }

    fn check_counter(&self) -> Result {
        if self.changes.handles.counter() > Entity::PROVISIONAL {
            return Err(error!(Limit, "the simulation has run out of entity numbers"));
        }
        Ok(())
    }
}

/// Whether a column has some of what an entity is made of: its components, pairs, class and tags.
fn is_content(role: Role, column: ColumnId) -> bool {
    role.is_mortal() && column != ENTITIES
}
