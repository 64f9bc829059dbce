//! What covers what.

use tickwright_core::Entity;
use tickwright_core::math::{self, DVec2, DVec3};

use super::followed::Entry;
use super::{Order, Shown, Sprites};
use crate::preparation::View;

/// A greater key is in front. No two sprites have the same, and none depends on where the camera is,
/// so nothing flickers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    /// These two are of the sprite that it stays with, or else its own.
    leader: Rank,
    leader_name: Name,
    nearness: Ordered,
    /// So that a child which is older than its parent is in front too.
    is_follower: bool,
    name: Name,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    layer: i16,
    /// There is none for one that is sorted by depth.
    lowness: Option<Ordered>,
    nearness: Ordered,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    /// By its place among the map's.
    Decoration(u32),
    /// An entity's own sprite has the number 0, and those that were drawn for it count from 1.
    Entity(Entity, u32),
    Anonymous(u32),
}

/// A float, as an integer that sorts as it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ordered(i64);

impl Ordered {
    fn along(axis: DVec3, place: DVec3) -> Self {
        // Adding zero makes the two zeros one.
        let bits = math::to_bits(axis.dot(place) + 0.0).cast_signed();
        Self(if bits < 0 { bits ^ i64::MAX } else { bits })
    }
}

/// A sprite, with its number among those that were drawn for the frame.
#[derive(Clone, Copy)]
struct Numbered<'a>(&'a Shown, u32);

impl Numbered<'_> {
    fn name(self) -> Name {
        let Self(shown, number) = self;
        shown.entity.map_or(Name::Anonymous(number), |entity| Name::Entity(entity, number))
    }
}

impl Rank {
    fn new(layer: i16, foot: Option<DVec3>, place: DVec3, view: &View) -> Self {
        let lowness = foot.map(|foot| Ordered::along(-view.up.as_dvec3(), foot));
        Self { layer, lowness, nearness: nearness(place, view) }
    }
}

fn nearness(place: DVec3, view: &View) -> Ordered {
    Ordered::along(-view.forward.as_dvec3(), place)
}

impl SortKey {
    fn new(own: Numbered<'_>, leader: Numbered<'_>, sprites: &Sprites, view: &View) -> Self {
        let Shown { sprite, place, .. } = leader.0;
        let foot = (sprite.order == Order::Height).then(|| {
            let drop = leader.0.foot_drop(&sprites.library, sprites.pixels_per_unit());
            place.origin - (view.up * drop).as_dvec3()
        });
        Self {
            leader: Rank::new(sprite.layer, foot, place.origin, view),
            leader_name: leader.name(),
            nearness: nearness(own.0.place.origin, view),
            is_follower: own.name() != leader.name(),
            name: own.name(),
        }
    }

    pub fn of_decoration(
        number: u32,
        layer: i16,
        is_by_height: bool,
        place: DVec3,
        view: &View,
    ) -> Self {
        let leader = Rank::new(layer, is_by_height.then_some(place), place, view);
        let name = Name::Decoration(number);
        Self { leader, leader_name: name, nearness: leader.nearness, is_follower: false, name }
    }

    pub fn layer(&self) -> i16 {
        self.leader.layer
    }
}

impl Sprites {
    /// Visits each sprite that may reach into a rectangle, or with none all, in no order. The visitor is
    /// given a way to the sprite's key, which is not worth working out for one that it passes over.
    pub(super) fn search(
        &self,
        rectangle: Option<[DVec2; 2]>,
        view: &View,
        mut visit: impl FnMut(&Shown, &dyn Fn() -> SortKey),
    ) {
        self.followed.search(rectangle, |entry| {
            let key = || SortKey::new(Numbered(&entry.shown, 0), self.leader_of(entry), self, view);
            visit(&entry.shown, &key);
        });
        let mut last_leader = None;
        for (number, shown) in (1..).zip(&self.drawn) {
            let own = Numbered(shown, number);
            if shown.sprite.order != Order::Parent {
                last_leader = Some(own);
            }
            visit(shown, &|| SortKey::new(own, last_leader.unwrap_or(own), self, view));
        }
    }

    fn leader_of<'a>(&'a self, mut entry: &'a Entry) -> Numbered<'a> {
        while entry.shown.sprite.order == Order::Parent
            && let Some(parent) = entry.parent.and_then(|parent| self.followed.get(parent))
        {
            entry = parent;
        }
        Numbered(&entry.shown, 0)
    }
}
