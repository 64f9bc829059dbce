//! hecs's column serialisation, with postcard.

use hecs::serialize::column::{self, DeserializeContext, SerializeContext};
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, World};
use serde::de::SeqAccess;
use serde::ser::SerializeTuple;
use serde::{Deserialize, Serialize, Serializer};

use crate::harness::Contender;
use crate::workload::{self, Checksum, ENTITIES, Vector};

#[derive(Serialize, Deserialize)]
struct Position(Vector);
#[derive(Serialize, Deserialize)]
struct Velocity(Vector);

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Column {
    Position,
    Velocity,
}

/// A run replaces the world by the one that it loads.
pub fn save_load() -> Box<dyn Contender> {
    let body = |index| (Position(workload::position(index)), Velocity(workload::velocity(index)));
    let mut world = World::new();
    world.spawn_batch((0..ENTITIES).map(body)).for_each(drop);
    Box::new(SaveLoad { world, size: 0 })
}

struct SaveLoad {
    world: World,
    /// Of the last save, so that the next has its room from the start.
    size: usize,
}

impl Contender for SaveLoad {
    fn name(&self) -> &'static str {
        "hecs with postcard"
    }

    fn run(&mut self) {
        let bytes = postcard::to_extend(self, Vec::with_capacity(self.size)).expect("it saves");
        let mut input = postcard::Deserializer::from_bytes(&bytes);
        self.world = column::deserialize(&mut Columns::default(), &mut input).expect("it loads");
        self.size = bytes.len();
    }

    fn outcome(&mut self) -> u64 {
        let mut checksum = Checksum::default();
        let bodies = self.world.query_mut::<(&Position, &Velocity)>();
        bodies
            .into_iter()
            .for_each(|(position, velocity)| checksum.add_body(&position.0, &velocity.0));
        checksum.finish()
    }
}

impl Serialize for SaveLoad {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        column::serialize(&self.world, &mut Columns::default(), out)
    }
}

/// Those of the archetype that is being read.
#[derive(Default)]
struct Columns(Vec<Column>);

impl SerializeContext for Columns {
    fn component_count(&self, archetype: &Archetype) -> usize {
        archetype.component_types().len()
    }

    fn serialize_component_ids<S: SerializeTuple>(
        &mut self,
        archetype: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        column::try_serialize_id::<Position, _, _>(archetype, &Column::Position, &mut out)?;
        column::try_serialize_id::<Velocity, _, _>(archetype, &Column::Velocity, &mut out)?;
        out.end()
    }

    fn serialize_components<S: SerializeTuple>(
        &mut self,
        archetype: &Archetype,
        mut out: S,
    ) -> Result<S::Ok, S::Error> {
        column::try_serialize::<Position, _>(archetype, &mut out)?;
        column::try_serialize::<Velocity, _>(archetype, &mut out)?;
        out.end()
    }
}

impl DeserializeContext for Columns {
    fn deserialize_component_ids<'de, A: SeqAccess<'de>>(
        &mut self,
        mut ids: A,
    ) -> Result<ColumnBatchType, A::Error> {
        self.0 = std::iter::from_fn(|| ids.next_element().transpose()).collect::<Result<_, _>>()?;
        let mut batch = ColumnBatchType::new();
        for column in &self.0 {
            match column {
                Column::Position => batch.add::<Position>(),
                Column::Velocity => batch.add::<Velocity>(),
            };
        }
        Ok(batch)
    }

    fn deserialize_components<'de, A: SeqAccess<'de>>(
        &mut self,
        count: u32,
        mut values: A,
        batch: &mut ColumnBatchBuilder,
    ) -> Result<(), A::Error> {
        self.0.iter().try_for_each(|column| match column {
            Column::Position => {
                column::deserialize_column::<Position, _>(count, &mut values, batch)
            }
            Column::Velocity => {
                column::deserialize_column::<Velocity, _>(count, &mut values, batch)
            }
        })
    }
}
