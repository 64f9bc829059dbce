//! What the server knows of one record of one client's.

use tickwright_core::__net::{Key, Layout, Record};
use tickwright_core::{Entity, Result, World};

use super::Stage;
use super::baseline::{Base, Change};
use super::update::Writer;

/// A record that the client may see, or has yet to be sure that it no longer may.
pub struct Tracked {
    pub key: Key,
    /// What the client had as of the last update that it acknowledged.
    base: Option<Base>,
    /// What the client is to have. It is not read until there is room to send it.
    pub wanted: Option<Change>,
    /// The first update to have carried that. Any from there on that is acknowledged settles it.
    pub first_sent: Option<u64>,
    /// The update for which it last came into being for the client, or as a page changed its length,
    /// or as a child lost its parent.
    reshaped_for: u64,
    /// The parent that its record places it within.
    parent: Option<Entity>,
    has_lost_a_parent: bool,
    /// Whether the client has applied an update from that one on that carried it.
    is_held: bool,
    pub urgency: f64,
    pub is_settled: bool,
    /// Whether it has been in view ever since it was spawned.
    was_spawned_in_view: bool,
    pub was_despawned_in_view: bool,
}

impl Tracked {
    /// For the update with this number. The entities from `first_new` on have just been spawned.
    pub fn new(key: Key, update: u64, first_new: Entity) -> Self {
        Self {
            key,
            base: None,
            wanted: None,
            first_sent: None,
            reshaped_for: update,
            parent: None,
            has_lost_a_parent: false,
            is_held: false,
            urgency: 0.0,
            is_settled: false,
            was_spawned_in_view: key >= Key::Entity(first_new),
            was_despawned_in_view: false,
        }
    }

    fn want(&mut self, change: Change) {
        self.wanted = Some(change);
        self.first_sent = None;
        self.is_settled = false;
    }

    /// It is visible, and this is its record for an update. A codec's bytes are the game's own.
    pub fn show(&mut self, record: &Record, update: u64, has_codec: bool) {
        let is_reshaped = match &self.wanted {
            Some(Change::Set(old)) if old == record => return,
            Some(Change::Set(old)) => {
                let is_page = matches!(self.key, Key::Page(..)) && !has_codec;
                is_page && Layout::page_length(old) != Layout::page_length(record)
            }
            _ => true,
        };
        if is_reshaped {
            self.reshaped_for = update;
            self.is_held = false;
        }
        self.want(Change::Set(record.clone()));
    }

    pub fn has_a_parent(&self) -> bool {
        self.parent.is_some()
    }

    /// Takes note of the parent that its record for an update has.
    pub fn follow_parent(&mut self, world: &World, visible: &[Entity], update: u64) {
        let before = std::mem::replace(&mut self.parent, seen_parent(world, visible, self.key));
        if before.is_some_and(|parent| visible.binary_search(&parent).is_err()) {
            self.reshaped_for = update;
            self.is_held = false;
            self.has_lost_a_parent = true;
        }
    }

    /// It is not visible. Says whether the client has yet to be sure of that.
    pub fn see_off(&mut self) -> bool {
        self.was_spawned_in_view = false;
        if let Some(Change::Set(_)) = self.wanted {
            let is_despawn = self.was_despawned_in_view;
            self.want(if is_despawn { Change::Despawned } else { Change::LeftView });
        }
        self.wanted.is_some() && !self.is_settled
    }

    /// Whether it is visible, and the client is not known to have any version of it.
    pub fn may_be_lacked(&self) -> bool {
        !self.is_leaving() && !self.is_held
    }

    /// Takes note that the client has applied an update that had this change.
    pub fn settle(&mut self, change: &Change, update: u64, tick: u64) {
        Base::follow(&mut self.base, change, tick);
        self.is_settled |= self.first_sent.is_some_and(|first| first <= update);
        self.is_held |= update >= self.reshaped_for;
        self.has_lost_a_parent &= !self.is_held;
    }

    fn is_leaving(&self) -> bool {
        matches!(self.wanted, Some(Change::LeftView | Change::Despawned))
    }

    /// It is infinite for what cannot wait.
    pub fn importance(&self, stage: &Stage<'_>) -> f64 {
        // A removal takes a byte or two. A page's length has to agree with its neighbours', and with
        // its grid's size, whichever of the updates in flight have arrived.
        let is_reshaped = matches!(self.key, Key::Page(..)) && !self.is_held;
        // Once its parent is removed, a child's old record would put it near the origin.
        if self.is_leaving() || is_reshaped || self.has_lost_a_parent {
            return f64::INFINITY;
        }
        stage.importance(self.key)
    }

    pub fn write(
        &mut self,
        stage: &mut Stage<'_>,
        visible: &[Entity],
        writer: &mut Writer,
    ) -> Result {
        let change = match &mut self.wanted {
            Some(change) => change,
            unread => {
                self.parent = seen_parent(stage.world, visible, self.key);
                unread.insert(Change::Set(stage.record(visible, self.key)?.clone()))
            }
        };
        writer.add(self.key, self.base.as_ref(), change, self.was_spawned_in_view);
        Ok(())
    }

    /// Checks it, when so many updates have been sent.
    pub fn validate(&self, sent: u64) {
        let key = self.key;
        assert!(self.first_sent.is_none_or(|first| first <= sent), "{key:?} is in no update");
        assert!(self.first_sent.is_none() || self.wanted.is_some(), "{key:?} was sent unread");
        if self.is_settled {
            let wanted = self.wanted.clone().and_then(Change::into_record);
            let has_it = self.base.as_ref().map(|base| &base.record) == wanted.as_ref();
            assert!(
                self.first_sent.is_some() && has_it,
                "{key:?} is settled, but has another base"
            );
        }
    }
}

fn seen_parent(world: &World, visible: &[Entity], key: Key) -> Option<Entity> {
    let Key::Entity(child) = key else { return None };
    let parent = world.parent(child)?;
    visible.binary_search(&parent).is_ok().then_some(parent)
}
