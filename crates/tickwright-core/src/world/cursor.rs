//! Following the world from outside.

use std::any::TypeId;

use super::World;
use super::rulebook::Rulebook;
use crate::ChildOf;
use crate::entity::{Entity, Origin};
use crate::math::Transform;
use crate::registry::{AsRelation, ENTITIES, Kind, Pair, Relation};
use crate::store::{ColumnId, Difference, Heed, Mask, Mirror, Mirrored};

/// Something that a [`Cursor`] can follow: a component `T`, a relation `Pair<R>`, a resource
/// `Res<T>`, a `Grid<T>` or a `PagedVec<T>`.
pub trait Source {
    /// What a change is reported as: an [`Entity`], or the index of a cell or item.
    type Key;
    #[doc(hidden)]
    type Kind: Kind;
    #[doc(hidden)]
    fn key(number: u64) -> Self::Key;
    /// Follows what gives the keys their meaning, where that can change.
    #[doc(hidden)]
    fn layout() -> Cursor;
}

/// A reader's place in a world's history, such as a renderer's.
///
/// Each read gives the net difference from the one before, however many ticks and rewinds lie
/// between, and also when it is of another simulation, as after a load. The first gives everything.
/// A read costs as much as was written since the last. A cursor keeps no values, but up to 8 bytes for
/// each, by which it tells whether that differs.
///
/// ```
/// # use tickwright_core::*;
/// # #[derive(State, Clone)] struct Colour(u32);
/// # let mut sim = Simulation::new("paint", TickRate::hz(60), Rules::new().component::<Colour>())?;
/// let mut cursor = Cursor::new().follow::<Colour>();
/// let wall = sim.spawn(Colour(7))?;
/// assert_eq!(cursor.read(sim.world()).spawned(), [wall]);
///
/// sim.world_mut().insert(wall, Colour(8))?;
/// assert!(cursor.read(sim.world()).changed::<Colour>().eq([wall]));
/// # Ok::<(), Error>(())
/// ```
#[derive(Default)]
pub struct Cursor {
    /// An origin is its own fingerprint.
    entities: Mirror,
    /// The world that `entities` was last read from.
    world: u64,
    changes: Changes,
}

/// What a [`Cursor`] found. Every list is in spawn order.
#[derive(Default)]
pub struct Changes {
    spawned: Vec<Entity>,
    despawned: Vec<(Entity, Origin)>,
    replaced: Vec<Entity>,
    followed: Vec<Followed>,
}

struct Followed {
    /// The `TypeId` of the source's [`Kind`].
    kind: TypeId,
    /// Adds the source's column to some rules. A relation that was found in the rules needs none.
    register: Option<fn(&mut Rulebook) -> ColumnId>,
    interest: Interest,
    mirror: Mirror,
    layout: Cursor,
    world: u64,
    changed: Vec<u64>,
}

/// What a reader wants to be told of a source.
#[derive(Clone, Copy)]
enum Interest {
    Differences,
    /// Those of parents, and of the entities that are in the sources before it.
    TheirDifferences,
    Writes,
}

impl Cursor {
    /// A cursor that follows spawns and despawns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Follows the values of `S` as well.
    #[must_use]
    pub fn follow<S: Source>(self) -> Self {
        self.follow_for::<S>(Interest::Differences)
    }

    /// Follows `Transform` and `Pair<ChildOf>` as well, as far as they place the entities that have any of the
    /// components which it follows so far. It may leave out the moves of the others, which then cost next to nothing.
    #[must_use]
    pub fn follow_their_places(self) -> Self {
        self.follow_for::<Transform>(Interest::TheirDifferences).follow::<Pair<ChildOf>>()
    }

    /// Follows `S` as well, and counts all that may have been written as changed, though it may be as it was.
    /// For that it keeps nothing of a value, which suits a reader that has a copy of millions.
    #[must_use]
    pub fn follow_writes<S: Source>(self) -> Self {
        self.follow_for::<S>(Interest::Writes)
    }

    fn follow_for<S: Source>(mut self, interest: Interest) -> Self {
        self.changes.followed.push(Followed {
            kind: TypeId::of::<S::Kind>(),
            register: Some(Rulebook::register::<S::Kind>),
            interest,
            mirror: Mirror::default(),
            layout: S::layout(),
            world: 0,
            changed: Vec::new(),
        });
        self
    }

    /// Follows a relation whose type is not known.
    #[must_use]
    pub(crate) fn follow_relation(mut self, relation: &dyn Relation) -> Self {
        self.changes.followed.push(Followed {
            kind: relation.kind_id(),
            register: None,
            interest: Interest::Differences,
            mirror: Mirror::default(),
            layout: Self::new(),
            world: 0,
            changed: Vec::new(),
        });
        self
    }

    /// Moves to the world as it is now.
    pub fn read(&mut self, world: &World) -> &Changes {
        self.read_followed(world);
        self.read_entities(world)
    }

    /// Like [`read`](Self::read), if a source differs. Spawns and despawns count as one only where
    /// there is no other.
    pub fn read_if_changed(&mut self, world: &World) -> Option<&Changes> {
        if !self.changes.followed.is_empty() {
            return self.read_followed(world).then(|| self.read_entities(world));
        }
        let changes = self.read_entities(world);
        (!changes.spawned.is_empty() || !changes.despawned.is_empty()).then_some(changes)
    }

    /// Says whether anything differs.
    fn read_followed(&mut self, world: &World) -> bool {
        for index in 0..self.changes.followed.len() {
            let (earlier, rest) = self.changes.followed.split_at_mut(index);
            rest[0].read(world, earlier);
        }
        self.changes.followed.iter().any(|followed| !followed.changed.is_empty())
    }

    fn read_entities(&mut self, world: &World) -> &Changes {
        let Changes { spawned, despawned, replaced, .. } = &mut self.changes;
        spawned.clear();
        despawned.clear();
        replaced.clear();
        let is_same = std::mem::replace(&mut self.world, world.identity) == world.identity;
        let origins = mirrored(world, ENTITIES, is_same, Heed::Differences);
        self.entities.catch_up(Some(origins), &mut |Difference { number, old, new }| {
            let entity = Entity(number);
            if let Some(origin) = old {
                despawned.push((entity, Origin(origin)));
            }
            if new.is_some() {
                spawned.push(entity);
            }
            if old.is_some() && new.is_some() {
                replaced.push(entity);
            }
        });
        #[expect(clippy::disallowed_methods, reason = "ties are identical")]
        despawned.sort_unstable();
        &self.changes
    }

    pub(super) fn register(&self, book: &mut Rulebook) {
        for followed in &self.changes.followed {
            if let Some(register) = followed.register {
                register(book);
            }
            followed.layout.register(book);
        }
    }
}

impl Followed {
    /// `earlier` are the sources that the cursor has before this one.
    fn read(&mut self, world: &World, earlier: &[Self]) {
        let is_same = std::mem::replace(&mut self.world, world.identity) == world.identity;
        let pick = |run, written: &Mask| members_and_parents(world, earlier, run, written);
        let heed = match self.interest {
            Interest::Differences => Heed::Differences,
            Interest::TheirDifferences => Heed::Among(&pick),
            Interest::Writes => Heed::Writes,
        };
        let column = self.column(world).map(|column| mirrored(world, column, is_same, heed));
        let Self { mirror, layout, changed, .. } = self;
        changed.clear();
        mirror.catch_up(column, &mut |difference| changed.push(difference.number));
        if layout.read_followed(world) {
            mirror.list_all(changed);
        }
        #[expect(clippy::disallowed_methods, reason = "ties are identical")]
        changed.sort_unstable();
        changed.dedup();
    }

    fn column(&self, world: &World) -> Option<ColumnId> {
        world.book.columns.find_by_kind_id(self.kind)
    }
}

/// Those of some slots of a run whose entities are in any of the sources, or have children.
fn members_and_parents(world: &World, sources: &[Followed], run: u64, slots: &Mask) -> Mask {
    let columns = sources.iter().filter_map(|source| source.column(world));
    let masks = columns.map(|column| world.store.shape(column).mask(run));
    let members = *slots & masks.fold(Mask::EMPTY, |members, mask| members | *mask);
    match world.book.columns.find::<AsRelation<ChildOf>>() {
        Some(pairs) => members | world.store.shape(pairs).keys_among(run, &(*slots & !members)),
        None => members,
    }
}

fn mirrored<'a>(world: &'a World, column: ColumnId, is_same: bool, heed: Heed<'a>) -> Mirrored<'a> {
    let values = &*world.store.values[column.index()];
    Mirrored { shape: world.store.shape(column), values, is_same, heed }
}

impl Changes {
    /// The entities that are new.
    pub fn spawned(&self) -> &[Entity] {
        &self.spawned
    }

    /// The entities that are gone, each with the origin that it had. One that turns up in
    /// [`spawned`](Self::spawned) with the same origin has only been given another number.
    pub fn despawned(&self) -> &[(Entity, Origin)] {
        &self.despawned
    }

    /// The numbers that now mean another entity than they did, after a re-run that differed or a
    /// load. Each is in both of the lists above too.
    pub fn replaced(&self) -> &[Entity] {
        &self.replaced
    }

    /// Where `S` has gained a value, lost one, or has another. Nothing, if `S` is not followed.
    /// In a grid of another size, every cell has changed.
    pub fn changed<S: Source>(&self) -> impl ExactSizeIterator<Item = S::Key> {
        self.changed_numbers(TypeId::of::<S::Kind>()).iter().map(|number| S::key(*number))
    }

    /// The subjects whose pairs have changed, in a relation whose type is not known.
    pub(crate) fn changed_subjects(&self, relation: &dyn Relation) -> impl Iterator<Item = Entity> {
        self.changed_numbers(relation.kind_id()).iter().copied().map(Entity)
    }

    fn changed_numbers(&self, kind: TypeId) -> &[u64] {
        match self.followed.iter().find(|followed| followed.kind == kind) {
            Some(followed) => &followed.changed,
            None => &[],
        }
    }
}
