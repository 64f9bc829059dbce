//! [`Field`] for what holds other fields.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::marker::PhantomData;

use super::decoder::Decoder;
use super::plain::Plain;
use super::schema::{Node, NodeId, SchemaBuilder, record};
use super::{Field, Visitor};
use crate::error::{Result, error};

impl<T: Field> Field for Option<T> {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        let inner = T::describe(schema);
        schema.add(Node::Option(inner))
    }
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        self.is_some().encode(out);
        self.iter().for_each(|value| value.encode(out));
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        bool::decode(input)?.then(|| T::decode(input)).transpose()
    }
    #[inline]
    fn same(&self, other: &Self) -> bool {
        same_items(self.iter(), other.iter())
    }
    fn visit(&mut self, visitor: &mut dyn Visitor) {
        self.iter_mut().for_each(|value| value.visit(visitor));
    }
}

impl<T: Field> Field for Box<T> {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        T::describe(schema)
    }
    fn encode(&self, out: &mut Vec<u8>) {
        T::encode(self, out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        T::decode(input).map(Box::new)
    }
    fn same(&self, other: &Self) -> bool {
        T::same(self, other)
    }
    fn visit(&mut self, visitor: &mut dyn Visitor) {
        T::visit(self, visitor);
    }
}

impl<T: Send + Sync + 'static> Field for PhantomData<T> {
    const PLAIN: Plain = Plain::EMPTY;

    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        <()>::describe(schema)
    }
    fn encode(&self, _: &mut Vec<u8>) {}
    fn decode(_: &mut Decoder<'_>) -> Result<Self> {
        Ok(Self)
    }
    fn same(&self, _: &Self) -> bool {
        true
    }
}

macro_rules! lists {
    ($($list:ident),*) => {$(
        impl<T: Field> Field for $list<T> {
            fn describe(schema: &mut SchemaBuilder) -> NodeId {
                let item = T::describe(schema);
                schema.add(Node::List(item))
            }
            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                encode_items(self.iter(), out);
            }
            fn decode(input: &mut Decoder<'_>) -> Result<Self> {
                (0..input.length(true)?).map(|_| T::decode(input)).collect()
            }
            fn same(&self, other: &Self) -> bool {
                same_items(self.iter(), other.iter())
            }
            fn visit(&mut self, visitor: &mut dyn Visitor) {
                self.iter_mut().for_each(|item| item.visit(visitor));
            }
        }
    )*};
}
lists!(Vec, VecDeque);

impl<T: Field, const N: usize> Field for [T; N] {
    const PLAIN: Plain = T::PLAIN.times(N);

    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        let item = T::describe(schema);
        schema.add(Node::Array(item, N as u64))
    }
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.encode(out));
    }
    #[inline]
    fn put_plain(&self, out: &mut &mut [u8], raw: bool) {
        self.iter().for_each(|item| item.put_plain(out, raw));
    }
    #[inline]
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let mut outcome = Ok(());
        let items = std::array::from_fn(|_| {
            outcome.is_ok().then(|| T::decode(input).map_err(|error| outcome = Err(error)).ok())?
        });
        outcome.map(|()| items.map(|item| item.expect("no item failed")))
    }
    #[inline]
    fn same(&self, other: &Self) -> bool {
        self.iter().zip(other).all(|(a, b)| a.same(b))
    }
    fn visit(&mut self, visitor: &mut dyn Visitor) {
        self.iter_mut().for_each(|item| item.visit(visitor));
    }
}

impl<T: Field + Ord> Field for BTreeSet<T> {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        let item = T::describe(schema);
        schema.add(Node::Set(item))
    }
    fn encode(&self, out: &mut Vec<u8>) {
        encode_items(self.iter(), out);
    }
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        Ok(BTreeMap::<T, ()>::decode(input)?.into_keys().collect())
    }
    fn same(&self, other: &Self) -> bool {
        same_items(self.iter(), other.iter())
    }
    fn visit(&mut self, visitor: &mut dyn Visitor) {
        *self = std::mem::take(self).into_iter().map(|item| visited(item, visitor)).collect();
    }
}

impl<K: Field + Ord, V: Field> Field for BTreeMap<K, V> {
    fn describe(schema: &mut SchemaBuilder) -> NodeId {
        let (key, value) = (K::describe(schema), V::describe(schema));
        schema.add(Node::Map(key, value))
    }
    fn encode(&self, out: &mut Vec<u8>) {
        (self.len() as u64).encode(out);
        for (key, value) in self {
            key.encode(out);
            value.encode(out);
        }
    }
    /// Keys may come in any order, since whoever wrote them may not know the type's.
    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let mut map = Self::new();
        for index in 0..input.length(true)? {
            if map.insert(K::decode(input)?, V::decode(input)?).is_some() {
                return Err(error!(Data, "item {index} of a map or set repeats an earlier key"));
            }
        }
        Ok(map)
    }
    fn same(&self, other: &Self) -> bool {
        same_items(self.keys(), other.keys()) && same_items(self.values(), other.values())
    }
    fn visit(&mut self, visitor: &mut dyn Visitor) {
        *self = std::mem::take(self).into_iter().map(|entry| visited(entry, visitor)).collect();
    }
}

macro_rules! tuple {
    ($($name:ident $index:tt),*) => {
        #[allow(unused_variables)]
        impl<$($name: Field),*> Field for ($($name,)*) {
            const PLAIN: Plain = Plain::EMPTY$(.and($name::PLAIN))*;

            fn describe(schema: &mut SchemaBuilder) -> NodeId {
                let fields = [$((stringify!($index), $name::describe(schema))),*];
                schema.add(Node::Struct(record("", &fields)))
            }
            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                $(self.$index.encode(out);)*
            }
            #[inline]
            fn put_plain(&self, out: &mut &mut [u8], raw: bool) {
                $(self.$index.put_plain(out, raw);)*
            }
            #[inline]
            fn decode(input: &mut Decoder<'_>) -> Result<Self> {
                Ok(($($name::decode(input)?,)*))
            }
            #[inline]
            fn same(&self, other: &Self) -> bool {
                true $(&& self.$index.same(&other.$index))*
            }
            fn visit(&mut self, visitor: &mut dyn Visitor) {
                $(self.$index.visit(visitor);)*
            }
        }
    };
}
for_tuples!(tuple);

#[inline]
fn encode_items<'a, T: Field>(items: impl ExactSizeIterator<Item = &'a T>, out: &mut Vec<u8>) {
    (items.len() as u64).encode(out);
    items.for_each(|item| item.encode(out));
}

#[inline]
fn same_items<'a, T: Field, I: ExactSizeIterator<Item = &'a T>>(ours: I, theirs: I) -> bool {
    ours.len() == theirs.len() && ours.zip(theirs).all(|(a, b)| a.same(b))
}

fn visited<T: Field>(mut value: T, visitor: &mut dyn Visitor) -> T {
    value.visit(visitor);
    value
}
