//! Comparing a world, and a cursor on it, with the model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use tickwright_core::*;

use super::change::TAGS;
use super::naive::{Column, Model, Moment};
use super::oracle::{Cells, Conditions, Oracle, Terms, cells};
use super::{Dice, Orbits};
use crate::{Docked, Frozen, Health, Likes, Name};

/// Says only where two long lists part.
#[track_caller]
fn assert_same(found: &[Cells], expected: &[Cells], query: &str, way: &str) {
    let length = found.len().max(expected.len());
    if let Some(at) = (0..length).find(|at| found.get(*at) != expected.get(*at)) {
        panic!("{way} of {query} gives {:?}, not {:?}", found.get(at), expected.get(at));
    }
}

/// Each query is read by `each`, `iter`, `count` and `get`, and in the further ways listed.
macro_rules! queries {
    ($($data:ty, $filter:ty $(, $way:ident $($pairs:literal)?)*;)*) => {
        pub fn watch(rules: Rules) -> Rules {
            rules$(.query::<$data, $filter>())*
        }

        const QUERIES: &[fn(&World, &Model, &mut Dice)] = &[$(|world, model, dice| {
            let name = stringify!(Query<$data, $filter>);
            let oracle = Oracle::new(model, <$data>::terms(), <$filter>::conditions());
            let expected = oracle.matches(&[]);
            let (mut query, mut found) = (world.query::<$data, $filter>().unwrap(), Vec::new());
            query.each(|entity, item| found.push(cells(entity, item)));
            assert_same(&found, &expected, name, "each");
            found.clear();
            for (entity, item) in &query {
                found.push(cells(entity, item));
            }
            assert_same(&found, &expected, name, "iter");
            assert_eq!(query.count(), expected.len(), "count of {name}");
            for (entity, first) in lookups(model, &expected, dice) {
                assert_eq!(query.get(entity).map(|item| cells(entity, item)), first, "get of {name}");
            }
            $(queries!(@$way $($pairs)? query oracle expected model dice name);)*
        }),*];
    };
    (@slices $query:ident $oracle:ident $expected:ident $model:ident $dice:ident $name:ident) => {
        let mut found = Vec::new();
        $query.each_slice(|entities, (first, second)| {
            assert_eq!([first.len(), second.len()], [entities.len(); 2]);
            found.extend(entities.zip(first.iter().zip(second)).map(|(e, item)| cells(e, item)));
        });
        assert_same(&found, &$expected, $name, "each_slice");
    };
    (@threads $query:ident $oracle:ident $expected:ident $model:ident $dice:ident $name:ident) => {
        let found = Mutex::new(Vec::new());
        $query.par_each(|entity, item| found.lock().unwrap().push(cells(entity, item)));
        let mut found = found.into_inner().unwrap();
        found.sort_by_key(|cells| cells[0]);
        assert_same(&found, &$expected, $name, "par_each");
    };
    (@bound $pairs:literal $query:ident $oracle:ident $expected:ident $model:ident $dice:ident $name:ident) => {
        let objects: [_; $pairs] = objects($model, &$expected, $dice);
        let (expected, mut found) = ($oracle.matches(&objects), Vec::new());
        $query.each_of(objects, |entity, item| found.push(cells(entity, item)));
        assert_same(&found, &expected, $name, "each_of");
        let found: Vec<_> = $query.iter_of(objects).map(|(e, item)| cells(e, item)).collect();
        assert_same(&found, &expected, $name, "iter_of");
    };
}

// Pairs come first in the data, so that `objects` can find them in a match.
queries! {
    (), ();
    (&Health, &Name), (), slices, threads;
    (&Health, &Frozen), Not<Name>, slices;
    (Option<&Health>, Option<&Name>), Not<(Frozen, Name)>, threads;
    (&Name, Option<&Frozen>), (With<Health>, Not<Pair<Docked>>);
    (Pair<&Likes>, &Health), (), bound 1, threads;
    (Pair<&Likes>, Pair<&Docked>), Not<Frozen>, bound 2;
    (Option<Pair<&Orbits>>, &Health), (), bound 1;
    (), In;
    Option<&Health>, In<Health>;
    &Health, In<(Name, Not<Frozen>)>;
    (&Health, &Name), (In, Not<Frozen>), slices;
    Pair<&Likes>, In<Pair<Likes>>, bound 1;
    (), In<Not<Pair<Docked>>>;
    (Pair<&Likes>, Pair<&Docked>), In, bound 2;
    &Health, (Changed<Health>, Not<In<Name>>);
    (&Health, &Name), (Changed, Not<Frozen>);
    (), Changed<(Health, Name)>;
    Pair<&Likes>, Changed<Pair<Likes>>, bound 1;
    (Pair<&Docked>, &Health), Changed;
    &Name, Not<Changed<Pair<Likes>>>;
    (), Out;
    &Health, Out<Name>;
    (&Health, &Name), (Out<Health>, Not<Frozen>), slices;
    (Option<&Health>, Option<&Name>), Out<(Health, Name)>, threads;
    (&Health, &Name), (Out, Not<Frozen>), slices;
    (Pair<&Likes>, Option<&Health>), Out<Pair<Likes>>, bound 1;
    Pair<&Docked>, (Out<Pair<Docked>>, Not<Pair<Docked>>);
    Pair<&Likes>, (Out<Pair<Likes>>, Pair<Likes>);
    Pair<&Docked>, Out<Health>, bound 1;
    (Pair<&Likes>, Pair<&Orbits>), Out, bound 2;
    (), (Out<Pair<Docked>>, In<Pair<Docked>>);
    &Health, (Out<Frozen>, Changed<Health>);
    &Health, Not<Out<Name>>;
}

/// Some entities that match and some that may not, each with its first match.
fn lookups(model: &Model, matches: &[Cells], dice: &mut Dice) -> Vec<(Entity, Option<Cells>)> {
    let lookup = |nth| {
        let known = matches.get(dice.below(matches.len() as u64) as usize).filter(|_| nth % 2 == 0);
        let entity = known.map_or(dice.entity(&model.now), |cells| Entity::from_number(cells[0]));
        (entity, matches.iter().find(|cells| cells[0] == entity.number()).cloned())
    };
    (0..8).map(lookup).collect()
}

fn objects<const N: usize>(
    model: &Model,
    matches: &[Cells],
    dice: &mut Dice,
) -> [Option<Entity>; N] {
    let known = matches.get(dice.below(matches.len() as u64) as usize);
    std::array::from_fn(|nth| match (dice.below(5), known) {
        (0, _) => None,
        (1, _) | (_, None) => Some(dice.entity(&model.now)),
        (_, Some(cells)) => Some(Entity::from_number(cells[1 + 2 * nth])),
    })
}

/// Each entity's health, patched from what it is told has changed.
#[derive(Default)]
pub struct Census(BTreeMap<Entity, u32>);

impl Derivation for Census {
    fn sources() -> Cursor {
        Cursor::new().follow::<Health>()
    }

    fn update(&mut self, world: &World, changes: &Changes) -> Result {
        for entity in changes.changed::<Health>() {
            self.0.remove(&entity);
            self.0.extend(world.get::<Health>(entity).map(|health| (entity, health.0)));
        }
        Ok(())
    }
}

pub fn compare_derived(world: &mut World, now: &Moment) {
    let expected = now.living.parts.iter().filter_map(|(e, parts)| Some((e, parts[0].as_ref()?)));
    assert!(world.derived::<Census>().unwrap().0.iter().eq(expected), "derived data");
}

/// Compares the listings, and some of the queries.
pub fn compare(world: &World, model: &Model, dice: &mut Dice) {
    let now = &model.now;
    assert!(world.entities().eq(now.living.parts.keys().copied()), "entities");
    assert_eq!(world.entity_count(), now.living.parts.len());
    let list = world.paged_vec::<Health>().unwrap();
    assert!(list.len() == now.list.len() && list.iter().map(|item| &item.0).eq(&now.list), "list");
    for tag in TAGS {
        let tagged = now.tags.iter().filter(|own| own.0 == tag).map(|own| own.1);
        assert!(world.tagged(tag).eq(tagged), "the tag {tag}");
    }
    for (id, &entity) in &now.ids {
        assert_eq!(world.find(id), now.living.parts.contains_key(&entity).then_some(entity));
    }
    for _ in 0..4 {
        let end = dice.entity(now);
        let objects = world.objects::<Likes>(end).map(|(object, data)| (object, data.0));
        assert!(objects.eq(now.living.objects(Column::Likes, end)), "objects of {end:?}");
        let pairs =
            now.living.pairs.iter().filter(|(key, _)| (key.0, key.2) == (Column::Likes, end));
        let subjects = world.subjects::<Likes>(end).map(|(subject, data)| (subject, data.0));
        assert!(subjects.eq(pairs.map(|(key, data)| (key.1, *data))), "subjects of {end:?}");
    }
    for query in QUERIES {
        if dice.one_in(4) {
            query(world, model, dice);
        }
    }
}

/// A cursor, and what it last saw.
pub struct Reader {
    cursor: Cursor,
    seen: Moment,
    origins: BTreeSet<(Entity, Origin)>,
}

impl Reader {
    pub fn new() -> Self {
        let cursor = Cursor::new().follow::<Name>().follow::<Pair<Likes>>();
        let (seen, origins) = Default::default();
        Self { cursor: cursor.follow::<PagedVec<Health>>(), seen, origins }
    }

    pub fn compare(&mut self, world: &World, now: &Moment) {
        let origins = world.entities().map(|entity| (entity, world.origin(entity).unwrap()));
        let (origins, changes) = (origins.collect::<BTreeSet<_>>(), self.cursor.read(world));
        let spawned = origins.difference(&self.origins).map(|(entity, _)| entity);
        assert!(changes.spawned().iter().eq(spawned.clone()), "spawned");
        assert!(changes.despawned().iter().eq(self.origins.difference(&origins)), "despawned");
        let (old, new) = (&self.seen.living, &now.living);
        let replaced = spawned.filter(|entity| old.parts.contains_key(entity));
        assert!(changes.replaced().iter().eq(replaced), "replaced");

        let both: BTreeSet<_> = old.parts.keys().chain(new.parts.keys()).copied().collect();
        let renamed = |e: &Entity| old.value(Column::Name, *e) != new.value(Column::Name, *e);
        assert!(changes.changed::<Name>().eq(both.iter().copied().filter(renamed)), "names");
        let moved = |e: &Entity| old.objects(Column::Likes, *e).ne(new.objects(Column::Likes, *e));
        assert!(changes.changed::<Pair<Likes>>().eq(both.into_iter().filter(moved)), "pairs");
        let (old, new) = (&self.seen.list, &now.list);
        let items = (0..old.len().max(new.len())).filter(|at| old.get(*at) != new.get(*at));
        assert!(changes.changed::<PagedVec<Health>>().eq(items), "items");
        (self.seen, self.origins) = (now.clone(), origins);
    }
}
