//! A copy of a world whose pages still have their types, and so can be shared with other copies.

use std::sync::Arc;

use super::catalog::ColumnType;
use super::column::Column;
use super::{Head, Image};
use crate::error::Result;
use crate::registry::Role;
use crate::store::Frozen;

/// A world whose pages still have their types.
#[derive(Clone)]
pub struct FrozenWorld {
    pub head: Head,
    /// Every column of the rules, in order.
    pub columns: Vec<(Arc<ColumnType>, Option<Frozen>)>,
}

impl FrozenWorld {
    /// Whether the two have the same types in the same columns.
    pub fn is_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|world| world.columns.iter().map(|(kind, _)| kind));
        self.head.catalog == other.head.catalog && ours.eq(theirs)
    }

    /// The whole image, validated.
    pub fn checked_image(&self) -> Result<Image> {
        let image = self.encode(None);
        image.validate()?;
        Ok(image)
    }

    /// With `known`, a world under the same rules, it has only the pages that the two do not share.
    pub fn encode(&self, known: Option<&Self>) -> Image {
        self.encode_with(known, |_| false)
    }

    /// Like [`encode`](Self::encode), but with every page of the roles that are to be whole.
    pub fn encode_with(&self, known: Option<&Self>, is_whole: fn(Role) -> bool) -> Image {
        let column = |(at, (kind, frozen)): (usize, &(Arc<ColumnType>, Option<Frozen>))| {
            let known = known.filter(|_| !is_whole(kind.role));
            let known = known.and_then(|known| known.columns[at].1.as_ref());
            let pages = frozen.as_ref().map_or(Vec::new(), |frozen| frozen.encode(known));
            Column { kind: kind.clone(), pages }
        };
        Image {
            head: self.head.clone(),
            columns: self.columns.iter().enumerate().map(column).collect(),
        }
    }
}
