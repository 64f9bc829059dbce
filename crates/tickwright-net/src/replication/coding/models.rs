//! All that the range coder has learned of one client's updates.
//!
//! Each thing that an update can say has a model of its own, such as "the third word of the part at
//! place 7 has changed by so much". A game uses few of those that it could, and the models are copied
//! for every update, so most are made only when they are first needed.

use super::numbers::NumberModel;
use super::range_coder::BitModel;
use crate::replication::precision::MOST_POINTS;

/// So many of a part's first words each have a model. Any others share one.
pub const MODELLED_WORDS: usize = 16;

#[derive(Default)]
pub struct Models {
    pub records: RecordModels,
    /// By place, and whether the part is new to the client.
    pub parts: Table<PartModels>,
    /// By the subject of a precision, and whether the float is new to the client.
    pub curves: Table<CurveModels>,
    pub numbers: NumberModels,
}

impl Models {
    /// Makes these the same as the others, in the memory that they have.
    pub fn copy_from(&mut self, others: &Self) {
        self.records = others.records;
        self.parts.copy_from(&others.parts);
        self.curves.copy_from(&others.curves);
        self.numbers.0.clone_from(&others.numbers.0);
    }
}

/// An array of two has a model for when the record has a base, and one for when it has none.
#[derive(Clone, Copy, Default)]
pub struct RecordModels {
    pub has_another: BitModel,
    /// By whether the record before had one.
    pub has_base: [BitModel; 2],
    /// By whether the gap before was zero.
    pub position_gap: [LazyNumber; 2],
    pub is_page: BitModel,
    pub page_gap: LazyNumber,
    pub entity_gap: LazyNumber,
    /// By whether the record before was, and then by whether it has a base.
    pub is_set: [[BitModel; 2]; 2],
    pub is_waiting: BitModel,
    pub is_despawned: BitModel,
    pub is_spawned: BitModel,
    pub has_same_template: BitModel,
    pub has_same_outline: BitModel,
    pub header: [LazyNumber; 2],
    pub ends_as_expected: [BitModel; 2],
    pub place_gap: [LazyNumber; 2],
}

#[derive(Clone, Copy, Default)]
pub struct PartModels {
    pub comes_as_expected: BitModel,
    pub is_same: BitModel,
    pub is_resized: BitModel,
    pub is_extrapolated: BitModel,
    pub length: LazyNumber,
    pub common_suffix: LazyNumber,
    pub words: [LazyNumber; MODELLED_WORDS],
    pub later_word: LazyNumber,
    pub unchanged_words: LazyNumber,
}

/// Each array is first by the points that a curve had. An exact one has none.
#[derive(Clone, Copy, Default)]
pub struct CurveModels {
    /// Then by whether the float before it in the record has changed.
    pub has_changed: [[BitModel; 2]; MOST_POINTS + 1],
    pub is_exact: [BitModel; MOST_POINTS + 1],
    pub is_a_whole_step: BitModel,
    pub exact_steps: LazyNumber,
    pub exact_bits: LazyNumber,
    pub has_more_points: [[BitModel; MOST_POINTS - 1]; MOST_POINTS + 1],
    /// By the points that it has now.
    pub has_more_new_points: [[BitModel; MOST_POINTS - 1]; MOST_POINTS + 1],
    /// By how many newer points there are.
    pub age: [LazyNumber; MOST_POINTS],
    /// Then by about how long it has gone without a new point.
    pub error: [[LazyNumber; 3]; MOST_POINTS + 1],
}

/// One more than an index in [`NumberModels`], or 0 until it is first used.
#[derive(Clone, Copy, Default)]
pub struct LazyNumber(u32);

#[derive(Default)]
pub struct NumberModels(Vec<NumberModel>);

impl NumberModels {
    #[inline]
    pub fn get(&mut self, number: &mut LazyNumber) -> &mut NumberModel {
        get_or_add(&mut self.0, &mut number.0)
    }
}

/// Models for each of some small numbers, which have to have been checked against the rules.
#[derive(Default)]
pub struct Table<T> {
    /// Each is one more than an index in `models`, or 0.
    indices: Vec<u32>,
    models: Vec<T>,
}

impl<T: Copy + Default> Table<T> {
    #[inline]
    pub fn get(&mut self, number: u16, is_new: bool) -> &mut T {
        let entry = 2 * usize::from(number) + usize::from(is_new);
        if self.indices.len() <= entry {
            self.indices.resize(entry + 1, 0);
        }
        get_or_add(&mut self.models, &mut self.indices[entry])
    }

    fn copy_from(&mut self, other: &Self) {
        self.indices.clone_from(&other.indices);
        self.models.clone_from(&other.models);
    }
}

#[inline]
fn get_or_add<'a, T: Default>(list: &'a mut Vec<T>, index_plus_one: &mut u32) -> &'a mut T {
    #[cold]
    fn add<T: Default>(list: &mut Vec<T>) -> u32 {
        list.push(T::default());
        list.len() as u32
    }
    if *index_plus_one == 0 {
        *index_plus_one = add(list);
    }
    &mut list[*index_plus_one as usize - 1]
}
