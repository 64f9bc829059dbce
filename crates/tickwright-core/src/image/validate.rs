//! Checking that an image is of a world that there could be. It needs none of the game's types.

use std::collections::BTreeSet;

use super::column::Column;
use super::{Head, Image};
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::id::Id;
use crate::math::UVec2;
use crate::registry::Role;
use crate::state::{Field, TypeKey, Walk};
use crate::store::{EncodedPage, Mask, join};

pub const MAX_COLUMNS: usize = 1 << 14;

impl Image {
    pub fn validate(&self) -> Result {
        let Head { counter, catalog, .. } = &self.head;
        if *counter > Entity::PROVISIONAL {
            return Err(error!(Data, "the entity counter is past the last number"));
        }
        if self.columns.len() > MAX_COLUMNS {
            return Err(error!(Limit, "there are over {MAX_COLUMNS} columns"));
        }
        if !self.columns.is_sorted_by(|a, b| a.kind.place() < b.kind.place()) {
            return Err(error!(Data, "the columns are out of order, or one is there twice"));
        }
        for (key, schema) in &catalog.messages {
            schema.check()?;
            if *key != TypeKey::of_name(&schema.name()) {
                return Err(error!(
                    Data,
                    "the type `{}` is listed under another's key",
                    schema.name()
                ));
            }
        }
        // The second pass takes values apart, and looks at other columns.
        let mut walk = Walk::new(&catalog.messages, self.size());
        self.each_column(|column| self.check_pages(column, &mut walk))?;
        self.each_column(|column| self.check_meaning(column))?;
        self.check_classes()
    }

    /// All that can be wrong with pages that come from a live world: a value that nests too deep.
    pub fn check_values(&self) -> Result {
        let mut walk = Walk::new(&self.head.catalog.messages, self.size());
        self.each_column(|column| column.check_values(&mut walk))
    }

    fn each_column(&self, mut check: impl FnMut(&Column) -> Result) -> Result {
        for column in &self.columns {
            check(column).map_err(|error| error.under(column.kind.label()))?;
        }
        Ok(())
    }

    fn check_pages(&self, column: &Column, walk: &mut Walk<'_>) -> Result {
        let Column { kind, pages } = column;
        kind.schema.check()?;
        if kind.role == Role::Relation && kind.schema.pair_data().is_none() {
            return Err(error!(Data, "a relation is not described as a list of pairs"));
        }
        let span = kind.span();
        let end = |page: &EncodedPage| {
            page.run.saturating_mul(span).saturating_add(page.mask.end() as u64)
        };
        if !pages.is_sorted_by(|a, b| a.run < b.run) {
            return Err(error!(Data, "the pages are out of order"));
        }
        let end = pages.last().map_or(0, end);
        let count: u64 = pages.iter().map(|page| page.mask.count() as u64).sum();
        if kind.role.is_by_entity() && end > self.head.counter {
            let last = end - 1;
            let counter = self.head.counter;
            return Err(error!(Data, "entity {last} is beyond the counter, which is at {counter}"));
        }
        let is_gapless = end == count && pages.iter().all(|page| page.mask.end() as u64 <= span);
        if !kind.role.is_by_entity() && (!is_gapless || (kind.role == Role::Resource && count > 1))
        {
            return Err(error!(Data, "there is a gap among the values, or one too many"));
        }
        column.check_values(walk)
    }

    fn check_meaning(&self, column: &Column) -> Result {
        let living = |run| self.entities().map_or(Mask::EMPTY, |entities| entities.mask(run));
        for page in column.pages.iter().filter(|_| column.kind.role.is_mortal()) {
            if let Some(slot) = (page.mask & !living(page.run)).slots().next() {
                return Err(error!(
                    Data,
                    "there is a value for entity {}, which does not exist",
                    join(page.run, slot)
                ));
            }
        }
        match column.kind.place() {
            (Role::Relation, _) => self.check_pairs(column),
            (Role::Id, _) => check_ids(&self.head.name, column),
            (Role::Entity, "tags") => check_tags(column),
            (Role::Grid, name) => self.check_grid(name, column),
            _ => Ok(()),
        }
    }

    fn check_grid(&self, name: &str, cells: &Column) -> Result {
        let extent = self.column(Role::Resource, &format!("tickwright::Extent<{name}>"));
        let size = match extent.and_then(|extent| extent.get(0)) {
            Some(bytes) => UVec2::from_bytes(bytes)?,
            None => UVec2::ZERO,
        };
        if cells.len() as u64 != u64::from(size.x) * u64::from(size.y) {
            return Err(error!(Data, "{} cells do not fill {} by {}", cells.len(), size.x, size.y));
        }
        Ok(())
    }

    fn check_pairs(&self, column: &Column) -> Result {
        let entities = self.entities();
        let mut parents = Vec::new();
        for (subject, pairs) in column.cells() {
            let mut last = None;
            for (Entity(object), _) in column.kind.pairs(pairs) {
                if !entities.is_some_and(|entities| entities.contains(object)) {
                    return Err(error!(
                        Data,
                        "entity {subject} has a pair with entity {object}, which does not exist"
                    ));
                }
                if last.is_some() && column.kind.is_hierarchy {
                    return Err(error!(Hierarchy, "entity {subject} has two parents"));
                }
                if last.replace(object) >= Some(object) {
                    return Err(error!(
                        Data,
                        "the pairs of entity {subject} are repeated or out of order"
                    ));
                }
            }
            let last =
                last.ok_or_else(|| error!(Data, "entity {subject} has an empty list of pairs"))?;
            parents.extend(column.kind.is_hierarchy.then_some((subject, last)));
        }
        check_acyclic(&parents)
    }

    fn check_classes(&self) -> Result {
        let mut pages: Vec<_> = self.of_role(Role::Class).flat_map(|class| &class.pages).collect();
        pages.sort_by_key(|page| page.run);
        for pages in pages.chunk_by(|a, b| a.run == b.run) {
            pages.iter().try_fold(Mask::EMPTY, |classed, page| {
                match (classed & page.mask).slots().next() {
                    Some(slot) => {
                        Err(error!(Data, "entity {} is of two classes", join(page.run, slot)))
                    }
                    None => Ok(classed | page.mask),
                }
            })?;
        }
        Ok(())
    }
}

impl Column {
    fn check_values(&self, walk: &mut Walk<'_>) -> Result {
        let Self { kind, pages } = self;
        pages.iter().try_for_each(|page| walk.check(&kind.schema, page.mask.count(), &page.bytes))
    }
}

fn check_tags(column: &Column) -> Result {
    for (number, bytes) in column.cells() {
        let tags = Vec::<String>::from_bytes(bytes)?;
        if tags.is_empty() || !tags.is_sorted_by(|a, b| a < b) {
            return Err(error!(
                Data,
                "the tags of entity {number} are empty, repeated or out of order"
            ));
        }
    }
    Ok(())
}

fn check_ids(simulation: &str, column: &Column) -> Result {
    let mut seen = BTreeSet::new();
    for (_, bytes) in column.cells() {
        let id = String::from_bytes(bytes)?;
        if !seen.insert(bytes) {
            return Err(error!(Id, "two entities have the id {id:?}"));
        }
        Id::check_form(simulation, &id)?;
    }
    Ok(())
}

/// `parents` has each child with its parent, in order of child.
fn check_acyclic(parents: &[(u64, u64)]) -> Result {
    // A climb stops where an earlier one has been, so each child is passed once.
    let mut climbed_by = vec![None; parents.len()];
    for start in 0..parents.len() {
        let mut next = Some(start);
        while let Some(at) = next.filter(|at| climbed_by[*at].is_none()) {
            climbed_by[at] = Some(start);
            next = parents.binary_search_by_key(&parents[at].1, |(child, _)| *child).ok();
        }
        if let Some(at) = next.filter(|at| climbed_by[*at] == Some(start)) {
            return Err(error!(
                Hierarchy,
                "there is a cycle: entity {} descends from itself", parents[at].0
            ));
        }
    }
    Ok(())
}
