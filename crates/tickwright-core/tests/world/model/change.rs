//! The changes that are tried, and how each is made to a real world.

use tickwright_core::*;

use super::naive::{Column, Moment, Parts};
use super::{Dice, Orbits};
use crate::{Docked, Frozen, Health, Likes, Name};

pub const TAGS: [&str; 2] = ["blue", "red"];

#[derive(Clone, Debug)]
pub enum Change {
    Spawn {
        parts: Parts,
        pairs: Vec<(Column, Entity)>,
        id: Option<String>,
    },
    /// Entities with this health and name.
    SpawnBatch(u64, u32),
    Despawn(Entity),
    Insert(Entity, Parts),
    Remove(Entity, Column),
    Relate {
        relation: Column,
        subject: Entity,
        object: Entity,
        data: u32,
        moves: bool,
    },
    Unrelate(Column, Entity, Entity),
    Tag(Entity, &'static str),
    Untag(Entity, &'static str),
    Resize(usize, u32),
    SetItem(usize, u32),
    /// Adds one where the entity's number is a multiple of this.
    Write(Write, u64),
}

/// The query through which to write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Write {
    Each,
    Slices,
    Parallel,
    Lookup,
    /// The same from the last to the first.
    Backwards,
    /// Only those that like somebody, who are few.
    Admirers,
    Pairs,
    /// What has just lost its name, dead or alive.
    Unnamed,
}

fn components([health, name, frozen]: Parts) -> impl Bundle {
    (health.map(Health), name.map(|name| Name(name.to_string())), frozen.map(|_| Frozen))
}

fn bundle(parts: Parts, pairs: &[(Column, Entity)], id: &Option<String>) -> impl Bundle + use<> {
    let pair = |&(relation, object): &(Column, Entity)| {
        (
            (relation == Column::Likes).then(|| Pair::new(Likes(0), object)),
            (relation == Column::Docked).then(|| Pair::new(Docked(0), object)),
            (relation == Column::Orbits).then(|| Pair::new(Orbits(0), object)),
        )
    };
    (components(parts), pairs.iter().map(pair).collect::<Vec<_>>(), id.clone().map(Id::new))
}

fn batch(count: u64, value: u32) -> impl Iterator<Item = (Health, Name)> {
    (0..count).map(move |_| (Health(value), Name(value.to_string())))
}

/// Evaluates `$body` with `$name` as the type of a column.
macro_rules! typed {
    ($column:expr, $name:ident in [$($kind:ident),*], $body:expr) => {
        match $column {
            $(Column::$kind => {
                use $kind as $name;
                $body
            })*
            _ => unreachable!(),
        }
    };
}

impl Change {
    pub fn make(&self, world: &mut World) -> Result {
        match *self {
            Self::Spawn { parts, ref pairs, ref id } => {
                _ = world.spawn(bundle(parts, pairs, id))?;
            }
            Self::SpawnBatch(count, value) => _ = world.spawn_batch(batch(count, value))?,
            Self::Despawn(entity) => assert_eq!(world.contains(entity), world.despawn(entity)?),
            Self::Insert(entity, parts) => world.insert(entity, components(parts))?,
            Self::Remove(entity, column) => {
                typed!(column, T in [Health, Name, Frozen], world.remove::<T>(entity)?);
            }
            Self::Relate { relation, subject, object, data, moves } => {
                typed!(relation, R in [Likes, Docked, Orbits], match moves {
                    true => world.reparent(subject, R(data), object)?,
                    false => world.relate(subject, R(data), object)?,
                });
            }
            Self::Unrelate(relation, from, to) => {
                typed!(relation, R in [Likes, Docked, Orbits], world.unrelate::<R>(from, to)?);
            }
            Self::Tag(entity, tag) => world.insert(entity, Tag::new(tag))?,
            Self::Untag(entity, tag) => _ = world.untag(entity, tag),
            Self::Resize(length, item) => {
                let mut list = world.paged_vec_mut::<Health>()?;
                list.truncate(length);
                (list.len()..length).for_each(|_| list.push(Health(item)));
            }
            Self::SetItem(index, item) => {
                world
                    .paged_vec_mut()?
                    .get_mut(index)
                    .into_iter()
                    .for_each(|own| *own = Health(item));
            }
            Self::Write(how, every) => write(world, how, every)?,
        }
        Ok(())
    }

    pub fn defer(&self, deferred: &mut Deferred) {
        match *self {
            Self::Spawn { parts, ref pairs, ref id } => {
                _ = deferred.spawn(bundle(parts, pairs, id));
            }
            Self::SpawnBatch(count, value) => _ = deferred.spawn_batch(batch(count, value)),
            Self::Despawn(entity) => deferred.despawn(entity),
            Self::Insert(entity, parts) => deferred.insert(entity, components(parts)),
            Self::Remove(entity, column) => {
                typed!(column, T in [Health, Name, Frozen], deferred.remove::<T>(entity));
            }
            Self::Relate { relation, subject, object, data, moves } => {
                typed!(relation, R in [Likes, Docked, Orbits], match moves {
                    true => deferred.reparent(subject, R(data), object),
                    false => deferred.relate(subject, R(data), object),
                });
            }
            Self::Unrelate(relation, from, to) => {
                typed!(relation, R in [Likes, Docked, Orbits], deferred.unrelate::<R>(from, to));
            }
            _ => {
                let change = self.clone();
                deferred.run(move |world| change.make(world));
            }
        }
    }
}

fn write(world: &mut World, how: Write, every: u64) -> Result {
    let step = |entity: Entity| u32::from(entity.number().is_multiple_of(every));
    match how {
        Write::Each => (world.query_mut::<(Option<&mut Name>, &mut Health), Not<Frozen>>()?)
            .each(|entity, (_, health)| health.0 += step(entity)),
        Write::Slices => {
            world.query_mut::<(&mut Health, &Name), ()>()?.each_slice(|entities, (healths, _)| {
                entities.zip(healths).for_each(|(entity, health)| health.0 += step(entity));
            });
        }
        Write::Parallel => {
            world.query_mut::<&mut Health, ()>()?.par_each(|entity, own| own.0 += step(entity));
        }
        Write::Lookup => {
            let mut query = world.query_mut::<&mut Health, ()>()?;
            let chosen: Vec<_> = query.iter().map(|row| row.0).filter(|e| step(*e) > 0).collect();
            let (triples, rest) = chosen.as_chunks();
            for &[a, b, c] in triples {
                query.get_many_mut([c, a, b])?.into_iter().for_each(|health| health.0 += 1);
            }
            rest.iter().for_each(|entity| query.get_mut(*entity).unwrap().0 += 1);
        }
        Write::Backwards => {
            let chosen: Vec<_> = world.entities().filter(|entity| step(*entity) > 0).collect();
            for entity in chosen.into_iter().rev() {
                world.get_mut::<Health>(entity).into_iter().for_each(|health| health.0 += 1);
            }
        }
        Write::Admirers => (world.query_mut::<&mut Health, Pair<Likes>>()?)
            .each(|entity, health| health.0 += step(entity)),
        Write::Pairs => (world.query_mut::<Pair<&mut Likes>, ()>()?)
            .each(|_, pair| pair.data.0 += step(pair.object)),
        Write::Unnamed => (world.query_mut::<&mut Health, Out<Name>>()?)
            .each(|entity, health| health.0 += step(entity)),
    }
    Ok(())
}

impl Dice {
    /// One change, or a batch that fills or clears a page's worth of numbers.
    pub fn changes(&mut self, now: &Moment) -> Vec<Change> {
        let living = &now.living.parts;
        match self.below(40) {
            0 if living.len() < 900 => {
                let (parts, varies) = (self.parts(), self.one_in(2));
                let spawn = |parts| Change::Spawn { parts, pairs: Vec::new(), id: None };
                let count = 500 + self.below(1800);
                (0..count).map(|_| spawn(if varies { self.parts() } else { parts })).collect()
            }
            roll @ 0..=3 => {
                let first = self.below(now.next + 1) / 2048 * 2048;
                let (first, end) = (Entity::from_number(first), Entity::from_number(first + 2048));
                let (every, column) = (self.pick(&[3, 50, 2000]), self.pick(&Column::COMPONENTS));
                let parts = self.parts();
                // Either all but a few, or only those few.
                let is_sparse = self.one_in(2);
                let is_chosen = |entity: &Entity| (entity.number() % every == 2) == is_sparse;
                let chosen = living.range(first..end).filter(|(entity, _)| is_chosen(entity));
                let change = |(&entity, _)| match roll {
                    0 | 1 => Change::Despawn(entity),
                    2 => Change::Remove(entity, column),
                    _ => Change::Insert(entity, parts),
                };
                chosen.map(change).collect()
            }
            4 if living.len() < 2500 => {
                vec![Change::SpawnBatch(self.pick(&[0, 1, 70, 700]), self.below(3) as u32)]
            }
            _ => vec![self.change(now)],
        }
    }

    fn change(&mut self, now: &Moment) -> Change {
        let (entity, object) = (self.entity(now), self.entity(now));
        let (relation, data) = (self.pick(&Column::RELATIONS), self.below(3) as u32);
        let known = now.living.pairs.keys().nth(self.below(now.living.pairs.len() as u64) as usize);
        let known = known.copied().unwrap_or((relation, entity, object));
        let relate = |(relation, subject, object), moves| Change::Relate {
            relation,
            subject,
            object,
            data,
            moves,
        };
        match self.below(24) {
            0..=2 => Change::Spawn {
                parts: self.parts(),
                pairs: (0..self.below(4))
                    .map(|_| (self.pick(&Column::RELATIONS), self.entity(now)))
                    .collect(),
                id: self.one_in(3).then(|| format!("id {}", self.below(12))),
            },
            3 | 4 => Change::Despawn(entity),
            5 | 6 => Change::Insert(entity, self.parts()),
            7 | 8 => Change::Remove(entity, self.pick(&Column::COMPONENTS)),
            9..=11 => relate((Column::Likes, entity, object), false),
            12..=14 => relate((relation, entity, object), self.one_in(3)),
            15 | 16 => relate(known, false),
            17 => Change::Unrelate(known.0, known.1, known.2),
            18 => Change::Tag(entity, self.pick(&TAGS)),
            19 => Change::Untag(entity, self.pick(&TAGS)),
            20 if self.one_in(2) => Change::Resize(self.pick(&[0, 5, 512, 513, 1300]), data),
            20 => Change::SetItem(self.below(600) as usize, data),
            _ => {
                use Write::*;
                let ways = [Each, Slices, Parallel, Lookup, Backwards, Admirers, Pairs, Unnamed];
                Change::Write(self.pick(&ways), self.pick(&[1, 2, 7, 61, 1000]))
            }
        }
    }

    fn parts(&mut self) -> Parts {
        let (health, name) = (self.below(3) as u32, self.below(3) as u32);
        let has_health = !self.one_in(4);
        [has_health.then_some(health), self.one_in(2).then_some(name), self.one_in(3).then_some(0)]
    }

    /// Mostly one that has pairs, so that they pile up and tangle. Now and then one that is gone.
    pub fn entity(&mut self, now: &Moment) -> Entity {
        let any = Entity::from_number(self.below(now.next + 2));
        let pair = now.living.pairs.keys().nth(self.below(now.living.pairs.len() as u64) as usize);
        match (self.below(10), pair) {
            (0, _) => any,
            (1..=4, Some(pair)) => pair.1,
            (5 | 6, Some(pair)) => pair.2,
            _ => now.living.parts.range(any..).next().map_or(any, |(entity, _)| *entity),
        }
    }
}
