//! What the server knows of one client's copy of one record.
//!
//! A record is tracked from when the client may first see it until the client has acknowledged that
//! it is gone. The server keeps what the client is known to have, which is its *base*, and what the
//! client should have, which is *wanted*. A record is *settled* once the client has acknowledged an
//! update that carried what is wanted. Until then it is due in every update, and that is how state
//! which was lost gets sent again.
//!
//! Most records can wait when bandwidth is short, since an old value is only late. A record that has
//! been *reshaped* cannot always: the old value of a page that has changed its length, or of a child
//! that has lost its parent, would be wrong beside the records around it.

use tickwright_core::__replication::{Key, Layout, Record};
use tickwright_core::{Entity, Result, World};

use super::ClientContext;
use super::baseline::{Base, Change};
use super::update::UpdateWriter;

/// A record that the client may see, or has yet to be sure that it no longer may.
pub struct TrackedRecord {
    key: Key,
    /// What the client had as of the last update that it acknowledged.
    base: Option<Base>,
    /// What the client should have. A new record is not read until there is room to send it.
    wanted: Option<Change>,
    /// The first update to have carried what is wanted. Any from there on that carries it and is
    /// acknowledged settles it.
    first_sent_in: Option<u64>,
    is_settled: bool,
    /// The update for which it was last reshaped: it came into being for the client, or as a page
    /// changed its length, or as a child lost its parent.
    reshaped_in: u64,
    /// Whether the client has applied an update that carried it in that shape.
    is_shape_acknowledged: bool,
    /// The parent that its record places it within.
    parent: Option<Entity>,
    has_lost_a_parent: bool,
    /// Its importance, summed over the updates that it has waited for.
    priority: f64,
    /// Whether it has been in view ever since it was spawned.
    was_spawned_in_view: bool,
    was_despawned_in_view: bool,
}

impl TrackedRecord {
    /// For the update with this number. The entities from `first_new` on have just been spawned.
    pub fn new(key: Key, update: u64, first_new: Entity) -> Self {
        Self {
            key,
            base: None,
            wanted: None,
            first_sent_in: None,
            is_settled: false,
            reshaped_in: update,
            is_shape_acknowledged: false,
            parent: None,
            has_lost_a_parent: false,
            priority: 0.0,
            was_spawned_in_view: key >= Key::Entity(first_new),
            was_despawned_in_view: false,
        }
    }

    pub fn key(&self) -> Key {
        self.key
    }

    pub fn is_page(&self) -> bool {
        matches!(self.key, Key::Page(..))
    }

    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Whether it has ever been read from the world.
    pub fn has_been_read(&self) -> bool {
        self.wanted.is_some()
    }

    pub fn has_a_parent(&self) -> bool {
        self.parent.is_some()
    }

    pub fn priority(&self) -> f64 {
        self.priority
    }

    /// Whether it is visible, and the client is not known to have it in its present shape.
    pub fn may_be_lacked(&self) -> bool {
        !self.is_being_removed() && !self.is_shape_acknowledged
    }

    fn is_being_removed(&self) -> bool {
        matches!(self.wanted, Some(Change::LeftView | Change::Despawned))
    }

    fn want(&mut self, change: Change) {
        self.wanted = Some(change);
        self.first_sent_in = None;
        self.is_settled = false;
    }

    fn reshape(&mut self, update: u64) {
        self.reshaped_in = update;
        self.is_shape_acknowledged = false;
    }

    /// Notes that it is visible, with this value, for an update. With a codec the bytes are the game's
    /// own, and say nothing of a page's length.
    pub fn set_visible(&mut self, record: &Record, update: u64, has_codec: bool) {
        let is_reshaped = match &self.wanted {
            Some(Change::Set(old)) if old == record => return,
            Some(Change::Set(old)) => {
                let has_length = self.is_page() && !has_codec;
                has_length && Layout::page_length(old) != Layout::page_length(record)
            }
            _ => true,
        };
        if is_reshaped {
            self.reshape(update);
        }
        self.want(Change::Set(record.clone()));
    }

    /// Notes that it is not visible, and says whether it has to be tracked still, because the client
    /// may not know that.
    pub fn set_hidden(&mut self) -> bool {
        self.was_spawned_in_view = false;
        if let Some(Change::Set(_)) = self.wanted {
            let removal =
                if self.was_despawned_in_view { Change::Despawned } else { Change::LeftView };
            self.want(removal);
        }
        self.wanted.is_some() && !self.is_settled
    }

    /// Makes its removal a despawn, where it would otherwise have left the view.
    pub fn mark_despawned(&mut self) {
        self.was_despawned_in_view = true;
    }

    /// Notes the parent that its record for an update has.
    pub fn refresh_parent(&mut self, world: &World, visible: &[Entity], update: u64) {
        let old_parent = self.parent;
        self.parent = visible_parent(world, visible, self.key);
        if let Some(old_parent) = old_parent
            && visible.binary_search(&old_parent).is_err()
        {
            self.reshape(update);
            self.has_lost_a_parent = true;
        }
    }

    /// Adds its importance to its priority, so that whatever waits comes first in the end. The priority
    /// becomes infinite if it cannot wait.
    pub fn raise_priority(&mut self, context: &ClientContext<'_>) {
        // A page's length has to agree with its neighbours', and with its grid's size, whichever of
        // the updates in flight have arrived.
        let is_reshaped_page = self.is_page() && !self.is_shape_acknowledged;
        // A removal takes a byte or two. Once its parent is removed, a child's old record would put
        // it near the origin.
        if is_reshaped_page || self.is_being_removed() || self.has_lost_a_parent {
            self.priority = f64::INFINITY;
        } else {
            self.priority += context.importance(self.key);
        }
    }

    /// Adds it to an update, which may yet be thrown away for being too large.
    pub fn write(
        &mut self,
        context: &ClientContext<'_>,
        visible: &[Entity],
        writer: &mut UpdateWriter,
    ) -> Result {
        let change = match &mut self.wanted {
            Some(change) => change,
            unread => {
                self.parent = visible_parent(context.world, visible, self.key);
                let record = context.record(visible, self.key)?;
                unread.insert(Change::Set(record.into_owned()))
            }
        };
        writer.add(self.key, self.base.as_ref(), change, self.was_spawned_in_view);
        Ok(())
    }

    /// Notes that an update which it was written to is being sent, and gives the change in that.
    pub fn mark_sent(&mut self, update: u64) -> Option<Change> {
        self.first_sent_in.get_or_insert(update);
        self.priority = 0.0;
        self.wanted.clone()
    }

    /// Notes that the client has applied an update that had this change.
    pub fn acknowledge(&mut self, change: &Change, update: u64, tick: u64) {
        Base::apply(&mut self.base, change, tick);
        if self.first_sent_in.is_some_and(|first| first <= update) {
            self.is_settled = true;
        }
        if update >= self.reshaped_in {
            self.is_shape_acknowledged = true;
        }
        if self.is_shape_acknowledged {
            self.has_lost_a_parent = false;
        }
    }

    /// Checks it, when the updates up to this number have been sent.
    pub fn validate(&self, last_sent: u64) {
        let key = self.key;
        if let Some(first) = self.first_sent_in {
            assert!(first <= last_sent, "{key:?} is in no update");
            assert!(self.wanted.is_some(), "{key:?} was sent unread");
        }
        if self.is_settled {
            let wanted = self.wanted.clone().and_then(Change::into_record);
            let has_it = self.base.as_ref().map(Base::record) == wanted.as_ref();
            assert!(self.first_sent_in.is_some(), "{key:?} is settled, but was not sent");
            assert!(has_it, "{key:?} is settled, but has another base");
        }
    }
}

fn visible_parent(world: &World, visible: &[Entity], key: Key) -> Option<Entity> {
    let Key::Entity(child) = key else { return None };
    let parent = world.parent(child)?;
    visible.binary_search(&parent).is_ok().then_some(parent)
}
