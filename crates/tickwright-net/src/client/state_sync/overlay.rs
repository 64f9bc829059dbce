//! Laying the predicted entities over the interpolated ones, in the one world that the game sees.
//!
//! While an entity is predicted, its record comes from the predictor. The server's records of it are set
//! aside here as their updates come due. When it stops being predicted it is handed back, and gets the
//! record that was set aside.
//!
//! That is not done at once. Interpolation is behind the prediction, so it would show again what the player
//! has seen already: a bolt that was predicted to hit would fly a second time. The entity is handed back when
//! interpolation has got to the state in which it was no longer predicted.

use std::collections::{BTreeMap, BTreeSet};

use tickwright_core::__replication::{Batch, Key, Record, Replica};
use tickwright_core::Entity;

use super::prediction::{PredictedState, Predictor};
use crate::replication::Update;

#[derive(Default)]
pub struct Overlay(BTreeMap<Entity, Overlaid>);

struct Overlaid {
    /// What interpolation would show. With none, the entity would not be there.
    servers_record: Option<Record>,
    /// The first of the server's ticks at which the entity is known not to be predicted.
    hand_back_tick: Option<u64>,
}

impl Overlay {
    /// The entities that are shown as predicted, in order.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.keys().copied()
    }

    /// Adds an update that has come due to the changes, but for the records of overlaid entities.
    pub fn add_update(&mut self, update: &Update, changes: &mut Batch) {
        update.add_to(changes);
        if self.0.is_empty() {
            return;
        }
        changes.retain(|key, record| {
            let Key::Entity(entity) = key else { return true };
            let Some(overlaid) = self.0.get_mut(&entity) else { return true };
            overlaid.servers_record = record.take();
            false
        });
    }

    /// Overlays those of the predicted entities that are not overlaid yet.
    pub fn take_over(&mut self, predicted: &BTreeSet<Entity>, shown: &Replica, changes: &Batch) {
        for entity in predicted {
            self.0.entry(*entity).or_insert_with(|| {
                let key = Key::Entity(*entity);
                let just_due = changes.get(key).cloned();
                let servers_record = just_due.unwrap_or_else(|| shown.record(key).cloned());
                Overlaid { servers_record, hand_back_tick: None }
            });
        }
    }

    /// Adds each overlaid entity's record to the changes: the predictor's, or if it is time to hand the
    /// entity back, the server's. Interpolation has got to `shown_tick`.
    pub fn write(
        &mut self,
        predicted: &PredictedState,
        predictor: &Predictor,
        shown_tick: u64,
        changes: &mut Batch,
    ) {
        let mut records = Vec::new();
        self.0.retain(|entity, overlaid| {
            let stays = if predicted.entities.contains(entity) {
                overlaid.hand_back_tick = None;
                true
            } else {
                let hand_back_tick =
                    *overlaid.hand_back_tick.get_or_insert(predictor.latest_tick());
                // A provisional number may be another entity's by now, so that goes at once.
                shown_tick < hand_back_tick && !entity.is_provisional()
            };
            let record =
                if stays { predictor.record(*entity) } else { overlaid.servers_record.take() };
            records.push((Key::Entity(*entity), record));

            // It comes and goes by the prediction, so it is the predictor that knows whether that is a spawn
            // or a despawn, or only a change of view.
            let has_changed_view = predicted.written.entered_view.binary_search(entity).is_ok()
                || predicted.written.left_view.binary_search(entity).is_ok();
            if !has_changed_view {
                changes.spawned_or_despawned.insert(*entity);
            }
            stays
        });
        changes.extend(records);
    }

    pub fn hand_all_back(&mut self, changes: &mut Batch) {
        let overlaid = std::mem::take(&mut self.0).into_iter();
        changes.extend(overlaid.map(|(entity, own)| (Key::Entity(entity), own.servers_record)));
    }
}
