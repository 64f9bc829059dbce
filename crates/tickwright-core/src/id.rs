//! Id texts: what people and files call entities. `world/ids.rs` gives them out and looks them up.

use std::sync::Arc;

use crate::entity::Entity;
use crate::error::{Result, error};
use crate::panics;
use crate::state::{Decoder, Field, NodeId, SchemaBuilder};
use crate::store::{AnyValues, Values};

/// The most bytes in an id.
const MAX_BYTES: usize = 256;

/// An id text for a spawn's bundle, such as `north-gate`.
///
/// No two entities ever have the same: an id that is held, or was held by one that is now
/// despawned, is refused. So is the form `<simulation name>-<number>`, by which every entity goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Id(pub(crate) String);

impl Id {
    /// The id with this text, of 1 to 256 bytes.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// Checks what can be told of an id without a world: its length, and that it is not numbered.
    pub(crate) fn check_form(simulation: &str, id: &str) -> Result {
        let length = id.len();
        if !(1..=MAX_BYTES).contains(&length) {
            return Err(error!(Id, "an id has 1 to {MAX_BYTES} bytes, not {length}"));
        }
        if numbered(simulation, id).is_some() {
            return Err(error!(
                Id,
                "the id {id:?} cannot be used: it is how an entity with no id of its own reads"
            ));
        }
        Ok(())
    }

    /// A despawn leaves an entity's id in this column, which is what retires it.
    pub(crate) fn column() -> Box<dyn AnyValues> {
        Box::new(Values::<Self>::by_entity(Some(|id, index| index(text_key(&id.0)))))
    }
}

impl Field for Id {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        String::describe(schema)
    }
    fn encode(&self, out: &mut Vec<u8>) {
        self.0.encode(out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        String::decode(input).map(Self)
    }
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

/// The entity whose number an id is, if it has that form.
pub fn numbered(simulation: &str, id: &str) -> Option<Entity> {
    let digits = id.strip_prefix(simulation)?.strip_prefix('-')?;
    digits.parse().ok().filter(|number: &u64| number.to_string() == digits).map(Entity)
}

/// Texts are indexed by a digest, so what the index finds has to be compared again.
pub fn text_key(text: &str) -> u64 {
    twox_hash::XxHash3_64::oneshot(text.as_bytes())
}

/// What [`Rules::id_allocator`](crate::Rules::id_allocator) was given.
#[derive(Clone)]
pub struct IdAllocator {
    /// Makes the id for the nth try, from 0.
    pub allocate: Arc<dyn Fn(u64) -> String + Send + Sync>,
    /// The allocator's first ids, which stand for its code in the fingerprint.
    pub sample: Vec<String>,
}

impl IdAllocator {
    pub fn new(allocate: impl Fn(u64) -> String + Send + Sync + 'static) -> Self {
        const SAMPLE_SIZE: u64 = 16;
        // One that takes its ids from a short list runs out, and a match may never get that far.
        let sample = (0..SAMPLE_SIZE).map_while(|nth| panics::catch(|| allocate(nth)).ok());
        Self { sample: sample.collect(), allocate: Arc::new(allocate) }
    }
}
