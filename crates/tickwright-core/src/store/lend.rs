//! Lending a system several columns at once, some for writing, with no run-time locks.

use smallvec::SmallVec;

use super::column::AnyValues;
use super::draft::DraftId;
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
        drafts.iter().for_each(|draft| self.refresh_draft(*draft));
        for claim in claims.iter().filter(|claim| claim.reads && claim.writes) {
            self.values[claim.column.index()].copy_into(&mut self.copies[claim.column.index()]);
        }
        let (mut rest, mut passed) = (self.values.iter_mut(), 0);
        let loans = claims.iter().map(|&Claim { column, writes, .. }| {
            let values = &mut **rest.nth(column.index() - passed).expect("claims are in order");
            passed = column.index() + 1;
            let copy = self.copies[column.index()].as_deref();
            match writes {
                true => Loan { column, shared: copy, exclusive: Some(values) },
                false => Loan { column, shared: Some(values), exclusive: None },
            }
        });
        let mut lent =
            Lent { loans: loans.collect(), shapes: &self.shapes, drafts: SmallVec::new() };
        if !drafts.is_empty() {
            for (id, draft) in self.drafts.iter_mut().filter(|(id, _)| drafts.contains(id)) {
                lent.drafts.push((*id, &mut **draft));
            }
        }
        lent
    }

    /// For claims that only read.
    pub fn lend_shared(&self, Claims { claims, .. }: &Claims) -> Lent<'_> {
        let loans = claims.iter().map(|&Claim { column, .. }| Loan {
            column,
            shared: Some(&*self.values[column.index()]),
            exclusive: None,
        });
        Lent { loans: loans.collect(), shapes: &self.shapes, drafts: SmallVec::new() }
    }
}
