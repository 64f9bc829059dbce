//! What the server knows of one client's copy of one record.
//!
//! A record is tracked from when the client may first see it until the client has acknowledged that
//! it is gone. The server keeps what the client should have, which is *wanted*, and the record's base in
//! each baseline. A record is *settled* once the client has acknowledged an update that carried what is
//! wanted. Until then it is due in every update that is against the acknowledged baseline, and that is how
//! state which was lost gets sent again.
//!
//! Most records can wait when bandwidth is short, since an old value is only late. A record that has
//! been *reshaped* cannot always: the old value of a page that has changed its length, or of a child
//! that has lost its parent, would be wrong beside the records around it.

use tickwright_core::__replication::{Key, Layout};
use tickwright_core::{Entity, Result, World};

use super::baseline::{Against, Base, Version};
use super::coding::{Action, Address, RecordWriter};
use super::precision::{Counterparts, Curve, Fit, Fitting, Reading, ReadingBuffers, Template};
use super::record_cache::CachedRecord;
use super::{ClientContext, prefetch};

/// A record that the client may see, or has yet to be sure that it no longer may.
pub struct TrackedRecord {
    key: Key,
    /// The update that was being made when it began to be tracked.
    tracked_since: u64,
    /// What the client should have, with a curve for each of its floats. With none, it should be gone.
    template: Option<Template>,
    curves: Vec<Curve>,
    /// The revision of the cached record that those are exactly, or else 0.
    exact_revision: u64,
    has_exact_curves: bool,
    /// The reading of a record that is for this client alone.
    private: Option<Box<Reading>>,

    /// What the client had as of the last update that it acknowledged.
    acknowledged_base: Option<Base>,
    /// What it has if every update has arrived. It is kept up only while the server is optimistic, and is
    /// boxed so that it takes no room in the cache otherwise.
    sent_base: Option<Box<Base>>,
    /// The first update to have carried what is wanted, or else 0. Any from there on that carries it and
    /// is acknowledged settles it.
    first_sent_in: u64,
    /// The last update to have carried it at all, or else 0.
    last_sent_in: u64,
    is_settled: bool,
    /// Whether any version that the client may have moves by itself.
    may_be_moving: bool,

    /// The update for which it was last reshaped: it came into being for the client, or as a page
    /// changed its length, or as a child lost its parent.
    reshaped_in: u64,
    /// Whether the client has applied an update that carried it in that shape.
    is_shape_acknowledged: bool,
    /// The parent that its record places it within.
    parent: Option<Entity>,
    has_lost_a_parent: bool,
    /// Its importance, summed over the updates that it has waited for.
    priority: f32,
    /// Whether it has been in view ever since it was spawned.
    was_spawned_in_view: bool,
    was_despawned_in_view: bool,
}

/// What the records are being brought up to date for.
pub struct Refresh<'a> {
    pub context: &'a ClientContext<'a>,
    pub visible: &'a [Entity],
    /// The number of the update that is being made, and its baseline.
    pub update: u64,
    pub against: Against,
    pub has_parents: bool,
    pub buffers: &'a mut ReadingBuffers,
}

/// What the client should have.
impl TrackedRecord {
    /// It is first tracked for this update. The entities from `first_new` on have just been spawned.
    pub fn new(key: Key, update: u64, first_new: Entity) -> Self {
        Self {
            key,
            tracked_since: update,
            template: None,
            curves: Vec::new(),
            exact_revision: 0,
            has_exact_curves: true,
            private: None,
            acknowledged_base: None,
            sent_base: None,
            first_sent_in: 0,
            last_sent_in: 0,
            is_settled: false,
            may_be_moving: false,
            reshaped_in: 0,
            is_shape_acknowledged: false,
            parent: None,
            has_lost_a_parent: false,
            priority: 0.0,
            was_spawned_in_view: key >= Key::Entity(first_new),
            was_despawned_in_view: false,
        }
    }

    #[inline]
    pub fn key(&self) -> Key {
        self.key
    }

    /// Whether what an update says of its slot is about it. A record is tracked until it is known to be gone.
    /// Later updates can only say so again, and by then its slot may be another's.
    #[inline]
    pub fn was_tracked_for(&self, update: u64) -> bool {
        update >= self.tracked_since
    }

    pub fn is_page(&self) -> bool {
        matches!(self.key, Key::Page(..))
    }

    #[inline]
    pub fn wanted(&self) -> Option<Version<'_>> {
        let template = self.template.as_ref()?;
        Some(Version { template, curves: &self.curves })
    }

    /// Notes that it is visible, and brings what is wanted up to date with the world.
    #[inline]
    pub fn set_visible(
        &mut self,
        cached: Option<&CachedRecord>,
        refresh: &mut Refresh<'_>,
    ) -> Result {
        let context = refresh.context;
        // A client that does not see both ends of each of the record's pairs needs a reading of its own.
        let sees = |object| refresh.visible.binary_search(object).is_ok();
        match cached.filter(|cached| cached.objects.iter().all(sees)) {
            Some(cached) if cached.revision == self.exact_revision => {}
            Some(cached) => {
                self.private = None;
                self.follow(&cached.reading, refresh);
                self.exact_revision = if self.has_exact_curves { cached.revision } else { 0 };
            }
            None => self.follow_private(refresh)?,
        }
        if refresh.against == Against::Sent
            && !self.is_settled
            && let Some(base) = self.sent_base.as_deref()
        {
            prefetch(base);
        }
        if !self.is_settled && (refresh.has_parents || self.parent.is_some()) {
            self.refresh_parent(context.world, refresh.visible, refresh.update);
        }
        Ok(())
    }

    fn follow_private(&mut self, refresh: &mut Refresh<'_>) -> Result {
        let mut reading = self.private.take().unwrap_or_default();
        refresh.context.read_private(refresh.visible, self.key, &mut reading, refresh.buffers)?;
        self.follow(&reading, refresh);
        self.private = Some(reading);
        self.exact_revision = 0;
        Ok(())
    }

    #[inline]
    fn follow(&mut self, reading: &Reading, refresh: &Refresh<'_>) {
        if self.template.as_ref() != Some(reading.template()) {
            self.set_template(reading, refresh);
        }
        self.has_exact_curves = true;
        if self.curves.is_empty() {
            return;
        }
        let context = refresh.context;
        let has_waited = self.priority > 0.0;
        let fit = if context.predicts(self.key) {
            Fit::Exact
        } else if has_waited {
            Fit::Constant
        } else {
            Fit::Extrapolated
        };
        let mut fitting = Fitting::new(context.layout(), context.time(), fit);
        fitting.run(reading, &mut self.curves);
        self.has_exact_curves = fitting.is_exact;
        if fitting.has_changed {
            self.unsettle();
        }
    }

    fn set_template(&mut self, reading: &Reading, refresh: &Refresh<'_>) {
        let new = reading.template();
        let old = self.template.replace(new.clone());
        // With a codec the bytes are the game's own, and say nothing of a page's length.
        let has_length = self.is_page() && refresh.context.policy().codec.is_none();
        let is_reshaped = old.as_ref().is_none_or(|old| {
            has_length && Layout::page_length(old.bytes()) != Layout::page_length(new.bytes())
        });
        if is_reshaped {
            self.reshape(refresh.update);
        }
        let old_floats = old.as_ref().map_or(&[][..], |old| old.floats());
        if old_floats != new.floats() {
            let is_spawn = old.is_none() && self.was_spawned_in_view;
            let mut old_curves = Counterparts::new(old_floats, &self.curves);
            let curves = new.floats().iter().zip(reading.samples()).map(|(float, sample)| {
                old_curves
                    .find(float)
                    .copied()
                    .unwrap_or_else(|| Fitting::first_curve(sample, is_spawn))
            });
            self.curves = curves.collect();
        }
        self.unsettle();
    }

    /// Notes that it is not visible, and says whether it has to be tracked still, because the client
    /// may not know that.
    pub fn set_hidden(&mut self) -> bool {
        self.was_spawned_in_view = false;
        if self.template.take().is_some() {
            self.curves.clear();
            self.exact_revision = 0;
            self.has_exact_curves = true;
            self.private = None;
            self.unsettle();
        }
        self.last_sent_in > 0 && !self.is_settled
    }

    /// Makes its removal a despawn, where it would otherwise have left the view.
    pub fn mark_despawned(&mut self) {
        self.was_despawned_in_view = true;
    }

    fn unsettle(&mut self) {
        self.first_sent_in = 0;
        self.is_settled = false;
    }

    fn reshape(&mut self, update: u64) {
        self.reshaped_in = update;
        self.is_shape_acknowledged = false;
    }

    /// Notes the parent that its record for an update has.
    fn refresh_parent(&mut self, world: &World, visible: &[Entity], update: u64) {
        let Key::Entity(child) = self.key else { return };
        let is_visible = |entity: &Entity| visible.binary_search(entity).is_ok();
        let old_parent =
            std::mem::replace(&mut self.parent, world.parent(child).filter(is_visible));
        if old_parent.is_some_and(|old_parent| !is_visible(&old_parent)) {
            self.reshape(update);
            self.has_lost_a_parent = true;
        }
    }
}

/// Sending it.
impl TrackedRecord {
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Whether the client has it, and has it exactly.
    pub fn is_final(&self) -> bool {
        self.is_settled && self.has_exact_curves
    }

    /// Whether an update that is still in flight has what is wanted.
    pub fn is_on_its_way(&self, last_acknowledged: u64) -> bool {
        self.first_sent_in > 0 && self.last_sent_in > last_acknowledged
    }

    /// The parent that it would be misplaced without.
    pub fn parent(&self) -> Option<Entity> {
        self.parent.filter(|_| self.template.is_some())
    }

    /// Whether it is visible, and the client is not known to have it in its present shape.
    pub fn may_be_lacked(&self) -> bool {
        self.template.is_some() && !self.is_shape_acknowledged
    }

    pub fn may_be_moving(&self) -> bool {
        self.may_be_moving
    }

    pub fn priority(&self) -> f32 {
        self.priority
    }

    /// Adds its importance to its priority, so that whatever waits comes first in the end. The priority
    /// becomes infinite if it cannot wait.
    pub fn raise_priority(&mut self, context: &ClientContext<'_>) {
        // A page's length has to agree with its neighbours', and with its grid's size, whichever of
        // the updates in flight have arrived.
        let is_reshaped_page = self.is_page() && !self.is_shape_acknowledged;
        // A removal takes a few bits. Once its parent is removed, a child's old record would put it near
        // the origin.
        if is_reshaped_page || self.template.is_none() || self.has_lost_a_parent {
            self.priority = f32::INFINITY;
        } else {
            self.priority += context.importance(self.key) as f32;
        }
    }

    #[inline]
    pub fn base(&self, against: Against) -> Option<&Base> {
        match against {
            Against::Acknowledged => self.acknowledged_base.as_ref(),
            Against::Sent => self.sent_base.as_deref(),
        }
    }

    /// How an update names it, if so many records before it have a base.
    #[inline]
    pub fn address(&self, against: Against, position: usize) -> Address {
        match self.base(against) {
            Some(_) => Address::Position(position),
            None => Address::Key(self.key),
        }
    }

    /// What an update that carries it says.
    #[inline]
    pub fn action(&self, against: Against) -> Action {
        match self.template {
            Some(_) if self.was_spawned_in_view && self.base(against).is_none() => Action::Spawn,
            Some(_) => Action::Set,
            None if self.was_despawned_in_view => Action::Despawn,
            None => Action::LeaveView,
        }
    }

    /// Adds what is wanted to an update, which may yet be thrown away.
    #[inline]
    pub fn write_version(&self, writer: &mut RecordWriter<'_>, against: Against) {
        if let Some(version) = self.wanted() {
            writer.version(self.base(against), version);
        }
    }

    /// Notes that an update which it was written to is being sent.
    #[inline]
    pub fn mark_sent(&mut self, update: u64, tick: u64, against: Against) {
        if self.first_sent_in == 0 {
            self.first_sent_in = update;
        }
        self.last_sent_in = update;
        self.priority = 0.0;
        let wanted =
            self.template.as_ref().map(|template| Version { template, curves: &self.curves });
        self.may_be_moving |= wanted.is_some_and(Version::is_moving);
        if against == Against::Sent {
            Base::apply(&mut self.sent_base, wanted, tick);
        }
    }

    /// Notes that the client has applied an update that had this change.
    #[inline]
    pub fn acknowledge(&mut self, change: Option<Version<'_>>, update: u64, tick: u64) {
        Base::apply(&mut self.acknowledged_base, change, tick);
        if (1..=update).contains(&self.first_sent_in) {
            self.is_settled = true;
            self.may_be_moving = change.is_some_and(Version::is_moving);
        }
        if update >= self.reshaped_in {
            self.is_shape_acknowledged = true;
            self.has_lost_a_parent = false;
        }
    }

    /// Starts its sent base again from its acknowledged one.
    pub fn reset_sent_base(&mut self) {
        self.sent_base = self.acknowledged_base.clone().map(Box::new);
    }

    /// Adds a change that is in flight to its sent base.
    pub fn assume_applied(&mut self, change: Option<Version<'_>>, tick: u64) {
        Base::apply(&mut self.sent_base, change, tick);
    }

    /// Checks it, when the updates up to this number have been sent.
    pub fn validate(&self, last_sent: u64) {
        let key = self.key;
        assert!(
            self.first_sent_in <= self.last_sent_in,
            "{key:?} was first sent after it last was"
        );
        assert!(self.last_sent_in <= last_sent, "{key:?} is in no update");
        if self.is_settled {
            let has_it = match (self.acknowledged_base.as_ref().map(Base::version), self.wanted()) {
                (Some(base), Some(wanted)) => {
                    base.template == wanted.template && base.curves == wanted.curves
                }
                (base, wanted) => base.is_none() && wanted.is_none(),
            };
            assert!(self.first_sent_in > 0, "{key:?} is settled, but was not sent");
            assert!(has_it, "{key:?} is settled, but has another base");
        }
    }
}
