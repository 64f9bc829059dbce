//! A set of columns whose cost follows its members, and not the number of types.

use super::ColumnId;

pub struct ColumnSet {
    is_member: Vec<bool>,
    /// In the order in which they came.
    members: Vec<ColumnId>,
}

impl ColumnSet {
    /// An empty set, for a store of so many columns.
    pub fn new(columns: usize) -> Self {
        Self { is_member: vec![false; columns], members: Vec::with_capacity(columns) }
    }

    #[inline(always)]
    pub fn contains(&self, column: ColumnId) -> bool {
        self.is_member[column.index()]
    }

    #[inline(always)]
    pub fn members(&self) -> &[ColumnId] {
        &self.members
    }

    /// Says whether it is new.
    #[inline]
    pub fn insert(&mut self, column: ColumnId) -> bool {
        let is_new = !std::mem::replace(&mut self.is_member[column.index()], true);
        if is_new {
            self.members.push(column);
        }
        is_new
    }

    #[inline]
    pub fn pop(&mut self) -> Option<ColumnId> {
        let column = self.members.pop()?;
        self.is_member[column.index()] = false;
        Some(column)
    }
}
