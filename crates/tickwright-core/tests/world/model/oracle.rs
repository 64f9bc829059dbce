//! What any query should give, worked out from the model one entity at a time.

use std::collections::BTreeSet;

use tickwright_core::*;

use super::Orbits;
use super::naive::{Column, Model, Things};
use crate::{Docked, Frozen, Health, Likes, Name};

/// A match: its entity, then each term's value, and for a pair its object first.
pub type Cells = Vec<u64>;
const ABSENT: u64 = u64::MAX;

/// A query's data: each column, and whether it is optional.
pub trait Terms {
    fn terms() -> Vec<(Column, bool)>;
    fn put(&self, cells: &mut Cells);
}

pub fn cells(entity: Entity, item: impl Terms) -> Cells {
    let mut cells = vec![entity.number()];
    item.put(&mut cells);
    cells
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    In,
    Out,
    Changed,
}

#[derive(Clone, PartialEq)]
pub enum Condition {
    Has(Column),
    Not(Vec<Condition>),
    /// With no conditions, over the whole query.
    Monitor(Edge, Vec<Condition>),
}

/// A query's filter.
pub trait Conditions {
    fn conditions() -> Vec<Condition>;
}

macro_rules! columns {
    ($($column:ident: $data:ty, $filter:ty, |$item:pat_param| $cells:expr;)*) => {$(
        impl Terms for $data {
            fn terms() -> Vec<(Column, bool)> {
                vec![(Column::$column, false)]
            }
            fn put(&self, cells: &mut Cells) {
                let $item = self;
                cells.extend($cells);
            }
        }

        impl Conditions for $filter {
            fn conditions() -> Vec<Condition> {
                vec![Condition::Has(Column::$column)]
            }
        }
    )*};
}
columns! {
    Health: &Health, Health, |health| [u64::from(health.0)];
    Name: &Name, Name, |name| name.0.parse::<u64>();
    Frozen: &Frozen, Frozen, |_| [0];
    Likes: Pair<&Likes>, Pair<Likes>, |pair| [pair.object.number(), pair.0.into()];
    Docked: Pair<&Docked>, Pair<Docked>, |pair| [pair.object.number(), pair.0.into()];
    Orbits: Pair<&Orbits>, Pair<Orbits>, |pair| [pair.object.number(), pair.0.into()];
}

impl<T: Terms> Terms for Option<T> {
    fn terms() -> Vec<(Column, bool)> {
        vec![(T::terms()[0].0, true)]
    }
    fn put(&self, cells: &mut Cells) {
        match self {
            Some(item) => item.put(cells),
            None => cells.push(ABSENT),
        }
    }
}

macro_rules! tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        impl<$($name: Terms),*> Terms for ($($name,)*) {
            fn terms() -> Vec<(Column, bool)> {
                <[Vec<_>]>::concat(&[$($name::terms()),*])
            }
            fn put(&self, _cells: &mut Cells) {
                $(self.$index.put(_cells);)*
            }
        }

        impl<$($name: Conditions),*> Conditions for ($($name,)*) {
            fn conditions() -> Vec<Condition> {
                <[Vec<_>]>::concat(&[$($name::conditions()),*])
            }
        }
    )*};
}
tuples!(() (A 0, B 1) (A 0, B 1, C 2));

macro_rules! wrappers {
    ($($wrapper:ident: $wrap:expr;)*) => {$(
        impl<F: Conditions> Conditions for $wrapper<F> {
            fn conditions() -> Vec<Condition> {
                $wrap(F::conditions())
            }
        }
    )*};
}
wrappers! {
    With: |inner| inner;
    Not: |inner| vec![Condition::Not(inner)];
    In: |inner| vec![Condition::Monitor(Edge::In, inner)];
    Out: |inner| vec![Condition::Monitor(Edge::Out, inner)];
    Changed: |inner| vec![Condition::Monitor(Edge::Changed, inner)];
}

impl Conditions for Whole {
    fn conditions() -> Vec<Condition> {
        Vec::new()
    }
}

pub struct Oracle<'m> {
    model: &'m Model,
    terms: Vec<(Column, bool)>,
    filter: Vec<Condition>,
}

impl<'m> Oracle<'m> {
    pub fn new(model: &'m Model, terms: Vec<(Column, bool)>, mut filter: Vec<Condition>) -> Self {
        let is_plain = |condition: &Condition| !matches!(condition, Condition::Monitor(..));
        let data = terms.iter().filter(|term| !term.1).map(|term| Condition::Has(term.0));
        let plain: Vec<_> = filter.iter().filter(|c| is_plain(c)).cloned().collect();
        if filter.contains(&Condition::Monitor(Edge::Out, Vec::new())) {
            filter.retain(|condition| !is_plain(condition));
        }
        for condition in &mut filter {
            if let Condition::Monitor(edge, over) = condition
                && over.is_empty()
            {
                over.extend(data.clone());
                over.extend(plain.iter().filter(|_| *edge != Edge::Changed).cloned());
            }
        }
        Self { model, terms, filter }
    }

    /// Every match whose pairs have these objects.
    pub fn matches(&self, objects: &[Option<Entity>]) -> Vec<Cells> {
        let Model { sealed, now, .. } = self.model;
        let sees_dead = self.monitors().any(|(edge, _)| edge == Edge::Out);
        let sources = [&now.living, &now.dead, &sealed.dead];
        let mut matches = Vec::new();
        for things in &sources[..if sees_dead { 3 } else { 1 }] {
            for &entity in things.parts.keys().filter(|e| self.pass(&self.filter, things, **e)) {
                matches.extend(self.rows(things, entity, objects));
            }
        }
        matches.sort_by_key(|cells| cells[0]);
        matches
    }

    fn monitors(&self) -> impl Iterator<Item = (Edge, &[Condition])> {
        self.filter.iter().filter_map(|condition| match condition {
            Condition::Monitor(edge, over) => Some((*edge, &over[..])),
            _ => None,
        })
    }

    fn rows(&self, things: &Things, entity: Entity, bound: &[Option<Entity>]) -> Vec<Cells> {
        let (mut rows, mut bound) = (vec![(vec![entity.number()], Vec::new())], bound.iter());
        for &(column, optional) in &self.terms {
            let mut choices: Vec<(Cells, Option<Entity>)> = Vec::new();
            let mut wanted = None;
            if column.is_relation() {
                let is_former = (self.monitors()).any(|(edge, over)| {
                    edge == Edge::Out && over.contains(&Condition::Has(column))
                });
                let source = if is_former { &self.model.before.living } else { things };
                let pairs = source.objects(column, entity);
                choices.extend(pairs.map(|(to, data)| (vec![to.number(), data.into()], Some(to))));
                wanted = bound.next().copied().flatten();
            } else {
                choices.extend(things.value(column, entity).map(|own| (vec![own.into()], None)));
            }
            choices.extend((optional && choices.is_empty()).then(|| (vec![ABSENT], None)));
            choices.retain(|(_, object)| wanted.is_none() || *object == wanted);
            let longer = rows.iter().flat_map(|(cells, pairs)| {
                choices.iter().map(move |(more, object)| {
                    let pair = object.map(|object| (column, object));
                    ([&cells[..], more].concat(), [&pairs[..], pair.as_slice()].concat())
                })
            });
            rows = longer.collect();
        }
        rows.retain(|(_, pairs)| {
            self.monitors().all(|(edge, over)| {
                let is_given = |relation| self.terms.iter().any(|term| term.0 == relation);
                self.report(edge, over, entity).is_some_and(|reported| {
                    reported.is_empty()
                        || reported.iter().any(|pair| !is_given(pair.0) || pairs.contains(pair))
                })
            })
        });
        rows.into_iter().map(|(cells, _)| cells).collect()
    }

    fn pass(&self, conditions: &[Condition], things: &Things, entity: Entity) -> bool {
        conditions.iter().all(|condition| match condition {
            Condition::Has(column) => things.has(*column, entity),
            Condition::Not(inner) => !self.pass(inner, things, entity),
            Condition::Monitor(edge, over) => self.report(*edge, over, entity).is_some(),
        })
    }

    /// The pairs that a monitor reports, if it reports the entity.
    fn report(
        &self,
        edge: Edge,
        over: &[Condition],
        entity: Entity,
    ) -> Option<BTreeSet<(Column, Entity)>> {
        let (before, sealed) = (&self.model.before.living, &self.model.sealed.living);
        let (with, without) = if edge == Edge::Out { (before, sealed) } else { (sealed, before) };
        let matches = |at: &Things| at.parts.contains_key(&entity) && self.pass(over, at, entity);
        let throughout = matches(without);
        if !matches(with) || (edge == Edge::Changed && !throughout) {
            return None;
        }
        let is_required = |column: &Column| over.contains(&Condition::Has(*column));
        let differs = |column| with.value(column, entity) != without.value(column, entity);
        let whole = match edge {
            Edge::Changed => Column::COMPONENTS.into_iter().filter(is_required).any(differs),
            _ => !throughout,
        };
        let mut pairs = BTreeSet::new();
        for relation in Column::RELATIONS.into_iter().filter(is_required) {
            for (object, data) in with.objects(relation, entity) {
                let is_reported = match without.pairs.get(&(relation, entity, object)) {
                    Some(other) => edge == Edge::Changed && *other != data,
                    None => edge != Edge::Changed,
                };
                pairs.extend((whole || is_reported).then_some((relation, object)));
            }
        }
        (whole || !pairs.is_empty()).then_some(pairs)
    }
}
