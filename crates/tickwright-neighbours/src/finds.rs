//! What a search keeps of the entities that it comes across, in whatever order it does.

use smallvec::SmallVec;
use tickwright_core::Entity;

use crate::found::{FEW, Found};
use crate::index::Neighbour;
use crate::point::Point;
use crate::shortlist::ranks;

/// They are ordered by score, and then by age.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Rank {
    pub score: f64,
    pub entity: Entity,
}

pub trait Finds<'a, P: Point, D> {
    /// Whether an entity of this rank would be kept.
    fn wants(&self, rank: Rank) -> bool;

    /// A score is `None` if the probe does not touch the entity.
    fn offer(
        &mut self,
        neighbours: &'a [Neighbour<P, D>],
        score: impl Fn(&Neighbour<P, D>) -> Option<f64>,
    );
}

/// Keeps all that pass a filter.
pub struct All<'a, P: Point, D, F> {
    filter: F,
    /// The first `count` are the latest finds, and the rest is scratch.
    few: [Option<&'a Neighbour<P, D>>; FEW],
    count: usize,
    earlier: Vec<&'a Neighbour<P, D>>,
}

impl<'a, P: Point, D, F> All<'a, P, D, F> {
    #[inline]
    pub fn new(filter: F) -> Self {
        Self { filter, few: [None; FEW], count: 0, earlier: Vec::new() }
    }

    #[inline]
    pub fn in_spawn_order(&mut self) -> Found<'a, P, D> {
        let few = &self.few[..self.count];
        let sorted = match few.len() {
            _ if !self.earlier.is_empty() => None,
            ..=16 => sort_few::<P, D, 16>(few),
            _ => sort_few::<P, D, FEW>(few),
        };
        if let Some(sorted) = sorted {
            return Found::of_few(sorted, few.len());
        }
        self.earlier.extend(few.iter().flatten());
        self.earlier.sort_by_key(|neighbour| neighbour.entity);
        Found::of_many(std::mem::take(&mut self.earlier))
    }
}

impl<'a, P: Point, D, F: Fn(&Neighbour<P, D>) -> bool> Finds<'a, P, D> for All<'a, P, D, F> {
    #[inline]
    fn wants(&self, _: Rank) -> bool {
        true
    }

    /// Whether an entity is near cannot be foreseen, and a branch on that would be most of the cost. So
    /// each is written, and the count moves on only past those that are.
    #[inline]
    fn offer(
        &mut self,
        neighbours: &'a [Neighbour<P, D>],
        score: impl Fn(&Neighbour<P, D>) -> Option<f64>,
    ) {
        let mut count = self.count;
        for neighbour in neighbours {
            self.few[count % FEW] = Some(neighbour);
            count += usize::from(score(neighbour).is_some() && (self.filter)(neighbour));
            if count == FEW {
                self.earlier.extend(self.few.iter().flatten());
                count = 0;
            }
        }
        self.count = count;
    }
}

/// Puts each where the count of older ones says. That takes no branch that depends on the entities, and
/// compares several at once, so it is many times as fast as a sort. It gives `None` if their numbers are
/// too far apart for that.
#[inline]
fn sort_few<'a, P: Point, D, const LANES: usize>(
    few: &[Option<&'a Neighbour<P, D>>],
) -> Option<[Option<&'a Neighbour<P, D>>; FEW]> {
    let number =
        |neighbour: &Option<&Neighbour<P, D>>| neighbour.map_or(0, |own| own.entity.number());
    let first = few.first().map_or(0, number);
    let mut keys = [0; LANES];
    for (key, neighbour) in keys.iter_mut().zip(few) {
        *key = i32::try_from(number(neighbour).checked_signed_diff(first)?).ok()?;
    }
    let older = ranks(&keys, few.len());
    let mut sorted = [None; FEW];
    for (count, neighbour) in older.iter().zip(few) {
        sorted[*count as usize % FEW] = *neighbour;
    }
    Some(sorted)
}

/// Keeps the best ranked that pass a filter, up to a count.
pub struct Best<'a, P: Point, D, F> {
    filter: F,
    most: usize,
    /// In order, unless `most` is so many that keeping them so would cost more than a sort at the end.
    kept: SmallVec<[Ranked<'a, P, D>; 8]>,
    /// What an entity has to beat, once `most` are kept.
    worst: Option<Rank>,
}

pub struct Ranked<'a, P: Point, D> {
    pub rank: Rank,
    pub neighbour: &'a Neighbour<P, D>,
}

impl<'a, P: Point, D, F> Best<'a, P, D, F> {
    /// Up to this many are kept in order.
    const MOST_IN_ORDER: usize = 256;

    /// `most` is at least one.
    #[inline]
    pub fn new(most: usize, filter: F) -> Self {
        Self { filter, most, kept: SmallVec::new(), worst: None }
    }

    /// Whether it keeps several in order, which is quicker if they come so.
    #[inline]
    pub fn is_sorting(&self) -> bool {
        (2..=Self::MOST_IN_ORDER).contains(&self.most)
    }

    /// Whether nothing with a score above this one would be kept.
    #[inline]
    pub fn is_settled_at(&self, score: f64) -> bool {
        self.worst.is_some_and(|worst| worst.score <= score)
    }

    #[inline]
    pub fn in_order(&mut self) -> &[Ranked<'a, P, D>] {
        if self.most > Self::MOST_IN_ORDER {
            self.kept
                .sort_by(|one, other| one.rank.partial_cmp(&other.rank).expect("no score is NaN"));
            self.kept.truncate(self.most);
        }
        &self.kept
    }

    #[inline]
    fn keep(&mut self, new: Ranked<'a, P, D>) {
        if self.worst.is_some() {
            self.kept.pop();
        }
        self.kept.push(new);
        if self.most > Self::MOST_IN_ORDER {
            return;
        }
        let kept = &mut self.kept[..];
        let mut at = kept.len() - 1;
        while at > 0 && kept[at].rank < kept[at - 1].rank {
            kept.swap(at, at - 1);
            at -= 1;
        }
        if kept.len() == self.most {
            self.worst = kept.last().map(|last| last.rank);
        }
    }
}

impl<'a, P: Point, D, F: Fn(&Neighbour<P, D>) -> bool> Finds<'a, P, D> for Best<'a, P, D, F> {
    #[inline]
    fn wants(&self, rank: Rank) -> bool {
        self.worst.is_none_or(|worst| rank < worst)
    }

    #[inline]
    fn offer(
        &mut self,
        neighbours: &'a [Neighbour<P, D>],
        score: impl Fn(&Neighbour<P, D>) -> Option<f64>,
    ) {
        for neighbour in neighbours {
            if let Some(score) = score(neighbour) {
                self.offer_one(neighbour, score);
            }
        }
    }
}

impl<'a, P: Point, D, F: Fn(&Neighbour<P, D>) -> bool> Best<'a, P, D, F> {
    #[inline]
    pub fn offer_one(&mut self, neighbour: &'a Neighbour<P, D>, score: f64) {
        let rank = Rank { score, entity: neighbour.entity };
        if self.wants(rank) && (self.filter)(neighbour) {
            self.keep(Ranked { rank, neighbour });
        }
    }
}
