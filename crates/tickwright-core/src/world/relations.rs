//! Relating entities, and the rules of hierarchies.

use super::World;
use crate::entity::Entity;
use crate::error::{Error, Result, error};
use crate::registry::{AsRelation, Pair, PairsOf, link};
use crate::state::State;
use crate::store::ColumnId;

/// Relations. Any state type can be one, and is then the data of each pair.
impl World {
    /// Links a subject to an object, or replaces the data of that pair.
    ///
    /// In a hierarchy a second parent is an error, and so is a cycle.
    pub fn relate<R: State>(&mut self, subject: Entity, data: R, object: Entity) -> Result {
        self.insert(subject, Pair { object, data })
    }

    /// Removes a pair, and says whether there was one.
    pub fn unrelate<R: State>(&mut self, subject: Entity, object: Entity) -> Result<bool> {
        let column = self.book.column::<AsRelation<R>>()?;
        Ok(self.book.columns[column.index()].relation().unlink(
            &mut self.store,
            column,
            subject,
            object,
        ))
    }

    /// Makes `parent` the subject's only object in a relation, whatever it had before.
    pub fn reparent<R: State>(&mut self, child: Entity, data: R, parent: Entity) -> Result {
        let column = self.book.column::<AsRelation<R>>()?;
        if let Some(missing) = [child, parent].into_iter().find(|end| !self.contains(*end)) {
            return Err(self.no_such(missing));
        }
        if R::HIERARCHY {
            self.check_acyclic(column, child, parent)?;
        }
        self.store.column_mut::<PairsOf<R>>(column).remove(child.0);
        link(&mut self.store, column, child, data, parent);
        Ok(())
    }

    /// A pair's data, if there is such a pair.
    pub fn pair<R: State>(&self, subject: Entity, object: Entity) -> Option<&R> {
        self.pairs_of(subject)?.get(object)
    }

    /// A pair's data for writing, if there is such a pair.
    pub fn pair_mut<R: State>(&mut self, subject: Entity, object: Entity) -> Option<&mut R> {
        let at = self.pairs_of::<R>(subject)?.position(object).ok()?;
        let pairs = self.store.column_mut::<PairsOf<R>>(self.book.find::<AsRelation<R>>()?);
        Some(&mut pairs.get_mut(subject.0)?.0[at].1)
    }

    /// A subject's objects with each pair's data, in spawn order. In a hierarchy: its parent.
    pub fn objects<R: State>(&self, subject: Entity) -> impl Iterator<Item = (Entity, &R)> {
        let pairs = self.pairs_of(subject).map_or(&[][..], |pairs| &pairs.0);
        pairs.iter().map(|(object, data)| (*object, data))
    }

    /// An object's subjects with each pair's data, in spawn order. In a hierarchy: its children.
    pub fn subjects<R: State>(&self, object: Entity) -> impl Iterator<Item = (Entity, &R)> {
        let column =
            self.book.find::<AsRelation<R>>().map(|column| self.store.column::<PairsOf<R>>(column));
        column.into_iter().flat_map(move |column| {
            let subjects = column.shape.indexed(object.0);
            subjects.filter_map(move |subject| {
                Some((Entity(subject), column.get(subject)?.get(object)?))
            })
        })
    }

    fn pairs_of<R: State>(&self, subject: Entity) -> Option<&PairsOf<R>> {
        self.store.column(self.book.find::<AsRelation<R>>()?).get(subject.0)
    }

    /// The subject exists, or is about to.
    pub(crate) fn check_pair(&self, column: ColumnId, subject: Entity, object: Entity) -> Result {
        if object != subject && !self.contains(object) {
            return Err(self.no_such(object));
        }
        let relation = self.book.columns[column.index()].relation();
        if !relation.is_hierarchy() {
            return Ok(());
        }
        match relation.parent(&self.store, column, subject) {
            Some(parent) if parent == object => Ok(()),
            Some(parent) if subject != object => Err(self.second_parent(column, subject, parent)),
            _ => self.check_acyclic(column, subject, object),
        }
    }

    fn check_acyclic(&self, column: ColumnId, child: Entity, parent: Entity) -> Result {
        let spec = &self.book.columns[column.index()];
        let name = &spec.name;
        if child == parent {
            return Err(error!(Hierarchy, "{} cannot be its own `{name}` parent", self.id(child)));
        }
        // A leaf is nobody's ancestor, which spares a chain that grows downwards any walk at all.
        let is_leaf = self.store.shape(column).first_indexed(child.0).is_none();
        let up = |entity: &Entity| spec.relation().parent(&self.store, column, *entity);
        if !is_leaf && std::iter::successors(Some(parent), up).any(|ancestor| ancestor == child) {
            let (child, parent) = (self.id(child), self.id(parent));
            return Err(error!(
                Hierarchy,
                "`{name}` would have a cycle: {parent} descends from {child}"
            ));
        }
        Ok(())
    }

    #[cold]
    pub(super) fn second_parent(&self, column: ColumnId, child: Entity, parent: Entity) -> Error {
        let (name, child, parent) =
            (&self.book.columns[column.index()].name, self.id(child), self.id(parent));
        error!(
            Hierarchy,
            "{child} already has the `{name}` parent {parent}; use `reparent` to move it"
        )
    }
}
