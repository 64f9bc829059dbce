//! Lending a system several columns at once, some for writing, with no run-time locks.
//!
//! As the rules are built, each system lists the columns that it reads and writes in its
//! [`Claims`], and a second writer of a column is refused or given a draft. The claims are in order
//! of column, so one pass along the store splits off an ordinary borrow of each. Those borrows are
//! the [`Lent`], from which the system's parameters take what they claimed.
//!
//! A column that is both written and read cannot be borrowed twice, so its readers get a copy, made
//! as the system begins. The copy is kept, and the next loan copies only what has been written.

use smallvec::SmallVec;

use super::any_values::AnyValues;
use super::draft::{ColumnCopy, DraftId};
use super::shape::Shape;
use super::values::Values;
use super::{ColumnId, Store, typed, typed_mut};
use crate::state::Field;

/// The columns that a system or a query reads and writes.
#[derive(Clone, Default)]
pub struct Claims {
    /// In order of column.
    claims: Vec<Claim>,
    drafts: Vec<DraftId>,
}

#[derive(Clone, Copy)]
struct Claim {
    column: ColumnId,
    reads: bool,
    writes: bool,
}

impl Claims {
    pub(crate) fn read(&mut self, column: ColumnId) {
        self.claim(column).reads = true;
    }

    /// Says whether this is the column's only writer, as it has to be.
    #[must_use]
    pub(crate) fn write(&mut self, column: ColumnId) -> bool {
        !std::mem::replace(&mut self.claim(column).writes, true)
    }

    /// For a further writer of a column.
    pub(crate) fn write_draft(&mut self, draft: DraftId) {
        self.drafts.push(draft);
    }

    fn claim(&mut self, column: ColumnId) -> &mut Claim {
        let at =
            self.claims.binary_search_by_key(&column, |claim| claim.column).unwrap_or_else(|at| {
                self.claims.insert(at, Claim { column, reads: false, writes: false });
                at
            });
        &mut self.claims[at]
    }
}

struct Loan<'w> {
    column: ColumnId,
    shared: Option<&'w dyn AnyValues>,
    exclusive: Option<&'w mut dyn AnyValues>,
}

/// The claimed columns, each to be taken for writing at most once. Shapes cannot change while
/// anything is lent, so all of them can be read.
pub struct Lent<'w> {
    pub(crate) shapes: &'w [Shape],
    loans: SmallVec<[Loan<'w>; 12]>,
    drafts: SmallVec<[(DraftId, &'w mut dyn AnyValues); 2]>,
}

const UNCLAIMED: &str = "a parameter takes only what it claimed";

impl<'w> Lent<'w> {
    #[inline]
    pub(crate) fn read<T: Field>(&self, column: ColumnId) -> &'w Values<T> {
        let loan = self.loans.iter().find(|loan| loan.column == column);
        typed(loan.and_then(|loan| loan.shared).expect(UNCLAIMED))
    }

    #[inline]
    pub(crate) fn write<T: Field>(&mut self, column: ColumnId) -> &'w mut Values<T> {
        let loan = self.loans.iter_mut().find(|loan| loan.column == column);
        typed_mut(loan.and_then(|loan| loan.exclusive.take()).expect(UNCLAIMED))
    }

    pub(crate) fn write_draft<T: Field>(&mut self, draft: DraftId) -> &'w mut Values<T> {
        let at = self.drafts.iter().position(|(id, _)| *id == draft).expect(UNCLAIMED);
        let (_, values) = self.drafts.swap_remove(at);
        typed_mut(values)
    }
}

impl Store {
    /// Where a column is both written and read, its readers get a copy of it as it is now.
    pub fn lend(&mut self, Claims { claims, drafts }: &Claims) -> Lent<'_> {
        debug_assert!(claims.is_sorted_by(|a, b| a.column < b.column), "claims are in order");
        for draft in drafts {
            self.refresh_draft(*draft);
        }
        for &Claim { column, reads, .. } in claims.iter().filter(|claim| claim.writes) {
            self.mark_written(column);
            if reads {
                let values = &*self.values[column.index()];
                let copy =
                    self.copies[column.index()].get_or_insert_with(|| ColumnCopy::new(values));
                copy.refresh(&self.shapes[column.index()], values);
            }
        }
        let mut rest = self.values.iter_mut();
        let mut passed = 0;
        let loans = claims.iter().map(|&Claim { column, writes, .. }| {
            let values = &mut **rest.nth(column.index() - passed).expect("claims are in order");
            passed = column.index() + 1;
            let copy = self.copies[column.index()].as_ref().map(|copy| &*copy.values);
            if writes {
                Loan { column, shared: copy, exclusive: Some(values) }
            } else {
                Loan { column, shared: Some(values), exclusive: None }
            }
        });
        let mut lent =
            Lent { loans: loans.collect(), shapes: &self.shapes, drafts: SmallVec::new() };
        if !drafts.is_empty() {
            for (id, draft) in self.drafts.iter_mut().filter(|(id, _)| drafts.contains(id)) {
                lent.drafts.push((*id, &mut *draft.copy.values));
            }
        }
        lent
    }

    /// For claims that only read.
    pub fn lend_shared(&self, Claims { claims, .. }: &Claims) -> Lent<'_> {
        debug_assert!(claims.iter().all(|claim| !claim.writes), "a shared loan only reads");
        let loans = claims.iter().map(|&Claim { column, .. }| Loan {
            column,
            shared: Some(&*self.values[column.index()]),
            exclusive: None,
        });
        Lent { loans: loans.collect(), shapes: &self.shapes, drafts: SmallVec::new() }
    }
}
