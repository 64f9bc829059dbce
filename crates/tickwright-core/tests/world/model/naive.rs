//! A world of ordered maps, which keeps whole copies of its past.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickwright_core::Entity;

use super::change::{Change, Write};

pub const FIRST: Entity = Entity::from_number(0);
pub const LAST: Entity = Entity::from_number(u64::MAX);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    Health,
    Name,
    Frozen,
    Likes,
    Docked,
    Orbits,
}

impl Column {
    pub const COMPONENTS: [Self; 3] = [Self::Health, Self::Name, Self::Frozen];
    pub const RELATIONS: [Self; 3] = [Self::Likes, Self::Docked, Self::Orbits];

    pub fn is_relation(self) -> bool {
        self >= Self::Likes
    }
}

/// An entity's components, by [`Column`], each as a number.
pub type Parts = [Option<u32>; 3];

#[derive(Clone, Default)]
pub struct Things {
    pub parts: BTreeMap<Entity, Parts>,
    /// By relation, subject and object.
    pub pairs: BTreeMap<(Column, Entity, Entity), u32>,
}

impl Things {
    pub fn value(&self, column: Column, entity: Entity) -> Option<u32> {
        self.parts.get(&entity)?[column as usize]
    }

    pub fn objects(&self, relation: Column, of: Entity) -> impl Iterator<Item = (Entity, u32)> {
        let pairs = self.pairs.range((relation, of, FIRST)..=(relation, of, LAST));
        pairs.map(|(&(.., object), &data)| (object, data))
    }

    pub fn has(&self, column: Column, entity: Entity) -> bool {
        match column.is_relation() {
            true => self.objects(column, entity).next().is_some(),
            false => self.value(column, entity).is_some(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Moment {
    pub living: Things,
    /// What the entities that the tick despawned last had.
    pub dead: Things,
    pub ids: BTreeMap<String, Entity>,
    pub tags: BTreeSet<(&'static str, Entity)>,
    pub list: Vec<u32>,
    pub next: u64,
}

/// The last two boundaries, and the present.
#[derive(Clone, Default)]
pub struct Model {
    pub before: Arc<Moment>,
    pub sealed: Arc<Moment>,
    pub now: Moment,
}

impl Model {
    pub fn end_tick(&mut self) {
        self.before = std::mem::replace(&mut self.sealed, Arc::new(self.now.clone()));
        self.now.dead = Things::default();
    }

    /// Says whether the change is valid. One that is not changes nothing.
    pub fn apply(&mut self, change: &Change) -> bool {
        let now = &mut self.now;
        let is_alive = |entity| now.living.parts.contains_key(entity);
        match *change {
            Change::Spawn { parts, ref pairs, ref id } => return now.spawn(parts, pairs, id),
            Change::Despawn(entity) => now.despawn(entity, &mut BTreeSet::new()),
            Change::Insert(entity, parts) => {
                let Some(own) = now.living.parts.get_mut(&entity) else { return false };
                *own = std::array::from_fn(|index| parts[index].or(own[index]));
            }
            Change::Remove(entity, column) => {
                now.living.parts.entry(entity).and_modify(|own| own[column as usize] = None);
            }
            Change::Relate { relation, ref subject, ref object, data, moves } => {
                let is_second = now.living.objects(relation, *subject).any(|(o, _)| o != *object);
                let up = |entity: &Entity| Some(now.living.objects(relation, *entity).next()?.0);
                let breaks_tree = || {
                    (is_second && !moves)
                        || std::iter::successors(Some(*object), up).any(|above| above == *subject)
                };
                if !is_alive(subject)
                    || !is_alive(object)
                    || (relation != Column::Likes && breaks_tree())
                {
                    return false;
                }
                now.living.pairs.retain(|key, _| !moves || (key.0, key.1) != (relation, *subject));
                now.living.pairs.insert((relation, *subject, *object), data);
            }
            Change::Unrelate(relation, subject, object) => {
                now.living.pairs.remove(&(relation, subject, object));
            }
            Change::Tag(ref entity, _) if !is_alive(entity) => return false,
            Change::Tag(entity, tag) => _ = now.tags.insert((tag, entity)),
            Change::Untag(entity, tag) => _ = now.tags.remove(&(tag, entity)),
            Change::Resize(length, item) => now.list.resize(length, item),
            Change::SetItem(index, item) => {
                now.list.get_mut(index).into_iter().for_each(|own| *own = item);
            }
            Change::Write(how, every) => self.write(how, every),
            Change::SpawnBatch(count, value) => {
                let parts = [Some(value), Some(value), None];
                let spawn = Change::Spawn { parts, pairs: Vec::new(), id: None };
                return (0..count).all(|_| self.apply(&spawn));
            }
        }
        true
    }

    fn write(&mut self, how: Write, every: u64) {
        let is_chosen = |entity: &Entity| entity.number().is_multiple_of(every);
        let living = &mut self.now.living;
        if how == Write::Pairs {
            let pairs = living.pairs.iter_mut();
            let chosen = pairs.filter(|(key, _)| key.0 == Column::Likes && is_chosen(&key.2));
            return chosen.for_each(|(_, data)| *data += 1);
        }
        let likes = living.pairs.keys().filter(|key| key.0 == Column::Likes);
        let admirers: Vec<_> = likes.map(|key| key.1).collect();
        for (entity, [health, name, frozen]) in &mut living.parts {
            let had_name = |moment: &Moment| moment.living.has(Column::Name, *entity);
            let matches = match how {
                Write::Each => frozen.is_none(),
                Write::Admirers => admirers.contains(entity),
                Write::Slices => name.is_some(),
                Write::Unnamed => had_name(&self.before) && !had_name(&self.sealed),
                _ => true,
            };
            if let Some(health) = health.as_mut().filter(|_| matches && is_chosen(entity)) {
                *health += 1;
            }
        }
    }
}

impl Moment {
    fn spawn(&mut self, parts: Parts, pairs: &[(Column, Entity)], id: &Option<String>) -> bool {
        let entity = Entity::from_number(self.next);
        let is_valid = |&(relation, object): &(Column, Entity)| match relation {
            Column::Likes => object == entity || self.living.parts.contains_key(&object),
            _ => {
                self.living.parts.contains_key(&object)
                    && pairs.iter().all(|other| other.0 != relation || other.1 == object)
            }
        };
        if !pairs.iter().all(is_valid) || id.as_ref().is_some_and(|id| self.ids.contains_key(id)) {
            return false;
        }
        self.next += 1;
        self.living.parts.insert(entity, parts);
        self.living.pairs.extend(pairs.iter().map(|&(by, object)| ((by, entity, object), 0)));
        self.ids.extend(id.clone().map(|id| (id, entity)));
        true
    }

    fn despawn(&mut self, entity: Entity, dying: &mut BTreeSet<Entity>) {
        if !self.living.parts.contains_key(&entity) || !dying.insert(entity) {
            return;
        }
        let below = self.living.pairs.keys().filter(|k| k.0 != Column::Likes && k.2 == entity);
        for child in below.map(|key| key.1).collect::<BTreeSet<_>>() {
            self.despawn(child, dying);
        }
        self.dead.parts.extend(self.living.parts.remove_entry(&entity));
        self.living.pairs.retain(|&key, &mut data| {
            self.dead.pairs.extend((key.1 == entity).then_some((key, data)));
            key.1 != entity && key.2 != entity
        });
        self.tags.retain(|(_, tagged)| *tagged != entity);
    }
}
