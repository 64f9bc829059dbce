//! A world as records: all of one entity, or one page of a resource, a vector or a grid.
//!
//! A [`Layout`] gives each column that is replicated a *place*, which its parts of records go by. See
//! `parts.rs` for their form.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::parts::{ORIGIN_BYTES, Parts, put_part};
use crate::error::error;
use crate::events::PackedEvent;
use crate::image::ColumnType;
use crate::math::Transform;
use crate::players::Seats;
use crate::registry::{AsComponent, EVENTS, MINTED, Message, Role, SEATS};
use crate::state::{Decoder, FloatFinder, TypeKey};
use crate::store::{ColumnId, PAGE, split};
use crate::{Entity, Field, LevelData, Result, Rules, World};

/// What a record is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// A column's place, and a page of it.
    Page(u16, u32),
    /// An entity.
    Entity(Entity),
}

/// Who is sent a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Secrecy {
    /// Whoever sees the entity.
    Public,
    /// Its owner.
    Owner,
    /// Nobody.
    Server,
}

/// A record's first word.
#[derive(Clone, Copy)]
pub struct Header {
    /// Whether it is the record for its entity's owner.
    pub is_owner: bool,
    /// It changes when its entity teleports.
    pub jumps: u32,
}

impl Header {
    fn encode(self, out: &mut Vec<u8>) {
        (self.jumps << 1 | u32::from(self.is_owner)).encode(out);
    }

    pub(super) fn of(record: &[u8]) -> Result<Self> {
        let word = u32::decode(&mut Decoder::new(record))?;
        Ok(Self { is_owner: word & 1 == 1, jumps: word >> 1 })
    }
}

/// What a record that is not an entity's holds.
#[derive(Clone, Copy, PartialEq)]
pub enum PageKind {
    /// A resource of the engine's, such as the seats or a grid's size. Nothing makes sense without it.
    Builtin,
    /// A resource of the game's.
    Resource,
    /// Some of a grid's cells, or of a vector's items.
    Items,
}

/// The columns that are replicated, in an order that all rules of one fingerprint share.
#[derive(Clone)]
pub struct Layout {
    pub(super) places: Vec<Place>,
    /// The events and the join data that are not public.
    secret: BTreeMap<TypeKey, Secrecy>,
    transforms: Option<ColumnId>,
    pub(super) precisions: Vec<f64>,
}

#[derive(Clone)]
pub(super) struct Place {
    pub column: ColumnId,
    pub kind: Arc<ColumnType>,
    pub secrecy: Secrecy,
    /// It has one if anything in its type has a precision.
    pub float_finder: Option<FloatFinder>,
}

impl Layout {
    /// `secrecy` is by the name of a type. It is an error if one of those cannot be hidden.
    pub fn new(rules: &Rules, secrecy: &BTreeMap<String, Secrecy>) -> Result<Self> {
        let (book, mut unused) =
            (&*rules.0, BTreeSet::from_iter(secrecy.keys().map(|name| &**name)));
        let mut places = Vec::new();
        for (kind, column) in &book.description().columns {
            let is_input = kind.role == Role::Vector && kind.name.starts_with("tickwright::Input<");
            // The levels that a campaign has left are whole worlds, with all that the rules hide.
            let is_campaign = kind.name.starts_with("tickwright::campaign::");
            if kind.role == Role::Monitor || *column == EVENTS || is_input || is_campaign {
                continue;
            }
            let is_typed = !matches!(kind.role, Role::Entity | Role::Id | Role::Class);
            let own = secrecy.get(&kind.name).filter(|_| is_typed);
            if own.is_some() {
                unused.remove(&*kind.name);
            }
            let secrecy = own.copied().unwrap_or(Secrecy::Public);
            places.push(Place { column: *column, kind: kind.clone(), secrecy, float_finder: None });
        }
        let mut secret = BTreeMap::new();
        for (key, known) in book.types.iter() {
            let Some(own) = secrecy.get(&known.name) else { continue };
            if known.messages.contains(&Message::Phase) {
                return Err(error!(
                    Rules,
                    "the phase `{}` cannot be hidden; keep its secrets in a resource", known.name
                ));
            }
            if known.messages.iter().any(|role| matches!(role, Message::Event | Message::JoinData))
            {
                unused.remove(&*known.name);
                secret.insert(*key, *own);
            }
        }
        match unused.first() {
            None => {
                let transforms = book.find::<AsComponent<Transform>>();
                Ok(Self { places, secret, transforms, precisions: Vec::new() })
            }
            Some(name) => Err(error!(
                Rules,
                "`{name}` cannot be hidden: the rules have no such component, relation, resource, grid, \
                 vector, event or join data. Register it, say with `.component::<{name}>()`. A field is \
                 sent with the type that holds it"
            )),
        }
    }

    /// How many places there are.
    pub fn place_count(&self) -> usize {
        self.places.len()
    }

    /// Whether an owner's record of an entity can differ from another's.
    pub fn has_owner_only(&self) -> bool {
        self.places.iter().any(|place| place.secrecy == Secrecy::Owner)
    }

    /// Leaves only what is public in a copy of a world's level data. A prefab has no owner, so what is
    /// only for an owner goes too.
    pub fn redact(&self, world: &World, copy: &mut LevelData) {
        let hidden = self.places.iter().filter(|place| place.secrecy != Secrecy::Public);
        let hidden: Vec<_> = hidden.map(|place| place.column).collect();
        world.redact_prefabs(&mut copy.prefabs, &|column| hidden.contains(&column));
    }

    /// Who is sent an event.
    pub fn secrecy_of(&self, event: &PackedEvent) -> Secrecy {
        self.secret.get(&event.payload.key()).copied().unwrap_or(Secrecy::Public)
    }

    /// What stands for all the records that lie beside a key's in the world's memory, and its slot
    /// among them.
    #[inline]
    pub fn group(key: Key) -> (Key, usize) {
        match key {
            Key::Entity(Entity(number)) => (Key::Entity(Entity(split(number).0)), split(number).1),
            page => (page, 0),
        }
    }

    /// The records that are not of entities, in order.
    pub fn pages<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Key> + 'a {
        let shared = (0..).zip(&self.places).filter(|(_, place)| {
            !place.kind.role.is_by_entity() && place.secrecy == Secrecy::Public
        });
        shared.flat_map(|(at, place)| {
            let pages = world.store.values[place.column.index()].len().div_ceil(PAGE);
            (0..pages as u32).map(move |page| Key::Page(at, page))
        })
    }

    /// What the pages of a column hold.
    pub fn page_kind(&self, place: u16) -> PageKind {
        let Place { column, kind, .. } = &self.places[usize::from(place)];
        if kind.role != Role::Resource {
            PageKind::Items
        } else if *column <= MINTED || kind.name.starts_with("tickwright::") {
            PageKind::Builtin
        } else {
            PageKind::Resource
        }
    }

    /// How many values a page's record holds.
    pub fn page_length(record: &[u8]) -> Option<u32> {
        let (_, bytes) = *parts(record).ok()?.first()?;
        u32::decode(&mut Decoder::new(bytes)).ok()
    }

    /// Replaces `out` by a record, with only the pairs whose object `sees` passes.
    pub fn read(
        &self,
        world: &World,
        key: Key,
        header: Header,
        sees: &mut dyn FnMut(Entity) -> bool,
        out: &mut Vec<u8>,
    ) {
        out.clear();
        header.encode(out);
        let entity = match key {
            Key::Page(at, page) => {
                return put_part(at, out, |out| self.read_page(world, at, page, out));
            }
            Key::Entity(entity) => entity,
        };
        for (at, Place { column, kind, secrecy, .. }) in (0..).zip(&self.places) {
            let (shape, values) = (world.store.shape(*column), &world.store.values[column.index()]);
            let is_sent =
                *secrecy == Secrecy::Public || (*secrecy == Secrecy::Owner && header.is_owner);
            if !is_sent || !shape.contains(entity.0) {
                continue;
            }
            // A client has nothing to place it by if its parent is hidden.
            if self.transforms == Some(*column)
                && world.parent(entity).is_some_and(|own| !sees(own))
            {
                let transform = world.world_transform(entity);
                put_part(at, out, |out| transform.map(|own| own.encode(out)).is_some());
                continue;
            }
            put_part(at, out, |out| {
                let start = out.len();
                values.encode(shape, entity.0, out)
                    && (kind.role != Role::Relation || keep_pairs(kind, out, start, sees))
            });
        }
    }

    /// A count, and so many values.
    fn read_page(&self, world: &World, at: u16, page: u32, out: &mut Vec<u8>) -> bool {
        let column = self.places[usize::from(at)].column;
        let (shape, values) = (world.store.shape(column), &world.store.values[column.index()]);
        let first = page as usize * PAGE;
        let count = (values.len() - first).min(PAGE);
        (count as u32).encode(out);
        if column == SEATS {
            world.builtin::<Seats>(SEATS).without(|key| self.secret.contains_key(&key)).encode(out);
            return true;
        }
        (first..first + count).all(|index| values.encode(shape, index as u64, out))
    }
}

/// Cuts the list of pairs from `start` on down to those that pass, and says whether any does.
fn keep_pairs(
    kind: &ColumnType,
    out: &mut Vec<u8>,
    start: usize,
    sees: &mut dyn FnMut(Entity) -> bool,
) -> bool {
    if kind.pairs(&out[start..]).all(|(object, _)| sees(object)) {
        return true;
    }
    let kept =
        crate::image::encode_pairs(kind.pairs(&out[start..]).filter(|(object, _)| sees(*object)));
    out.truncate(start);
    kept.map(|kept| out.extend(kept)).is_some()
}

pub(super) fn origin_of(record: &[u8]) -> Option<&[u8]> {
    record.get(ORIGIN_BYTES)
}

/// A record's parts, by place, from bytes that may be anything.
pub(super) fn parts(record: &[u8]) -> Result<smallvec::SmallVec<[(usize, &[u8]); 16]>> {
    let mut parts = Parts::of(record);
    let values = parts.by_ref().map(|part| (part.place.into(), &record[part.bytes])).collect();
    parts.finish()?;
    Ok(values)
}
