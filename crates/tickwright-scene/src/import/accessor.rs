//! Reading lists of numbers out of buffers.

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::{Accessor, Index};
use tickwright_core::Result;

use super::files::part;
use super::{Budget, Document, at, check_finite, known};
use crate::error::{error, within};

/// Where elements lie in a buffer view.
struct Run {
    view: Index<View>,
    offset: u64,
    count: u64,
    element_bytes: usize,
}

/// What a decoder gives for an accessor that has no buffer view.
pub struct Numbers {
    /// Element after element. A vertex has no integer that an `f32` cannot hold exactly.
    pub values: Vec<f32>,
    pub are_integers: bool,
}

impl<'a> Document<'a> {
    /// How many numbers each element has.
    pub(super) fn width(&self, index: Index<Accessor>) -> Result<usize> {
        let accessor = at(&self.json.accessors, index, "accessor")?;
        Ok(known(&accessor.type_, "type")?.multiplicity())
    }

    /// Elements of `N` finite numbers, in whatever form they are stored.
    pub(super) fn floats<const N: usize>(
        &mut self,
        index: Index<Accessor>,
    ) -> Result<Vec<[f32; N]>> {
        let accessor = at(&self.json.accessors, index, "accessor")?;
        let elements = match self.decompressed.get(&index.value()) {
            Some(numbers) => numbers.floats(accessor, &mut self.budget),
            None => self.read_floats(accessor),
        };
        elements.map_err(within(format_args!("accessor {index}")))
    }

    /// Elements of `N` unsigned integers.
    pub(super) fn integers<const N: usize>(
        &mut self,
        index: Index<Accessor>,
    ) -> Result<Vec<[u32; N]>> {
        let accessor = at(&self.json.accessors, index, "accessor")?;
        let elements = match self.decompressed.get(&index.value()) {
            Some(numbers) => numbers.elements(accessor, &mut self.budget, |number| number as u32),
            None => self.read_integers(accessor),
        };
        elements.map_err(within(format_args!("accessor {index}")))
    }

    fn read_floats<const N: usize>(&mut self, accessor: &Accessor) -> Result<Vec<[f32; N]>> {
        let scaled = scaling(accessor)?;
        let elements = match known(&accessor.component_type, "componentType")?.0 {
            ComponentType::F32 => self.read(accessor, f32::from_le_bytes),
            ComponentType::U8 => self.read(accessor, |[byte]| scaled(byte.into())),
            ComponentType::I8 => {
                self.read(accessor, |bytes| scaled(i8::from_le_bytes(bytes).into()))
            }
            ComponentType::U16 => {
                self.read(accessor, |bytes| scaled(u16::from_le_bytes(bytes).into()))
            }
            ComponentType::I16 => {
                self.read(accessor, |bytes| scaled(i16::from_le_bytes(bytes).into()))
            }
            ComponentType::U32 => Err(error!(Data, "32-bit integers can only be indices")),
        }?;
        check_finite(elements.as_flattened())?;
        Ok(elements)
    }

    fn read_integers<const N: usize>(&mut self, accessor: &Accessor) -> Result<Vec<[u32; N]>> {
        match known(&accessor.component_type, "componentType")?.0 {
            ComponentType::U8 => self.read(accessor, |[byte]| byte.into()),
            ComponentType::U16 => self.read(accessor, |bytes| u16::from_le_bytes(bytes).into()),
            ComponentType::U32 => self.read(accessor, u32::from_le_bytes),
            _ => Err(error!(Data, "unsigned integers are needed here")),
        }
    }

    /// Elements of `N` numbers, each of which `decode` makes from `B` bytes.
    fn read<T: Copy + Default, const N: usize, const B: usize>(
        &mut self,
        accessor: &Accessor,
        decode: impl Fn([u8; B]) -> T,
    ) -> Result<Vec<[T; N]>> {
        check_width(accessor, N)?;
        let element = |bytes: &[u8]| -> [T; N] {
            let numbers = &bytes.as_chunks().0[..N];
            std::array::from_fn(|index| decode(numbers[index]))
        };
        let count = accessor.count.0;
        let offset = accessor.byte_offset.unwrap_or_default().0;
        let run =
            accessor.buffer_view.map(|view| Run { view, offset, count, element_bytes: N * B });
        let stored = run.map(|run| self.elements(run)).transpose()?;
        let count = self.budget.spend::<[T; N]>(count)?;
        let mut elements = match stored {
            Some(stored) => stored.map(element).collect(),
            None => vec![[T::default(); N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, N * B, &mut elements, element)?;
        }
        Ok(elements)
    }

    fn substitute<E>(
        &self,
        sparse: &Sparse,
        element_bytes: usize,
        elements: &mut [E],
        element: impl Fn(&[u8]) -> E,
    ) -> Result {
        let Sparse { count, indices, values, .. } = sparse;
        if count.0 > elements.len() as u64 {
            return Err(error!(Data, "it has more sparse values than elements"));
        }
        let run = |view, offset, element_bytes| Run { view, offset, count: count.0, element_bytes };
        let index_bytes = known(&indices.component_type, "componentType")?.0.size();
        let indices =
            self.elements(run(indices.buffer_view, indices.byte_offset.0, index_bytes))?;
        let values = self.elements(run(values.buffer_view, values.byte_offset.0, element_bytes))?;
        for (bytes, value) in indices.zip(values) {
            let mut index = [0; 4];
            index[..index_bytes].copy_from_slice(&bytes[..index_bytes]);
            let index = u32::from_le_bytes(index);
            let Some(place) = elements.get_mut(index as usize) else {
                return Err(error!(Data, "the sparse index {index} is out of range"));
            };
            *place = element(value);
        }
        Ok(())
    }

    /// For each element, bytes that start with its own.
    fn elements(&self, run: Run) -> Result<std::slice::Chunks<'a, u8>> {
        let Run { view, offset, count, element_bytes } = run;
        let (bytes, stride) = self.view(view)?;
        let stride = stride.filter(|stride| *stride != 0).unwrap_or(element_bytes);
        if stride < element_bytes {
            return Err(error!(Data, "the stride of buffer view {view} is less than an element"));
        }
        let length = match count.checked_sub(1) {
            Some(last) => last.saturating_mul(stride as u64).saturating_add(element_bytes as u64),
            None => 0,
        };
        match part(bytes, offset, length) {
            Some(bytes) => Ok(bytes.chunks(stride)),
            None => {
                Err(error!(Data, "its {count} elements are out of range of buffer view {view}"))
            }
        }
    }
}

impl Numbers {
    fn floats<const N: usize>(
        &self,
        accessor: &Accessor,
        budget: &mut Budget,
    ) -> Result<Vec<[f32; N]>> {
        check_finite(&self.values)?;
        let scaled = scaling(accessor)?;
        self.elements(
            accessor,
            budget,
            |number| if self.are_integers { scaled(number) } else { number },
        )
    }

    fn elements<T, const N: usize>(
        &self,
        accessor: &Accessor,
        budget: &mut Budget,
        convert: impl Fn(f32) -> T,
    ) -> Result<Vec<[T; N]>> {
        check_width(accessor, N)?;
        budget.spend::<T>(self.values.len() as u64)?;
        Ok(self.values.as_chunks().0.iter().map(|element| element.map(&convert)).collect())
    }
}

/// From one of an accessor's stored integers to the number that it stands for.
fn scaling(accessor: &Accessor) -> Result<impl Fn(f32) -> f32 + use<>> {
    let most = match known(&accessor.component_type, "componentType")?.0 {
        ComponentType::U8 => Some(255.0),
        ComponentType::I8 => Some(127.0),
        ComponentType::U16 => Some(65535.0),
        ComponentType::I16 => Some(32767.0),
        ComponentType::U32 | ComponentType::F32 => None,
    };
    let most = most.filter(|_| accessor.normalized);
    Ok(move |number: f32| most.map_or(number, |most| (number / most).clamp(-1.0, 1.0)))
}

fn check_width(accessor: &Accessor, width: usize) -> Result {
    let shape = known(&accessor.type_, "type")?;
    if shape.multiplicity() != width || shape == Type::Mat2 {
        return Err(error!(Data, "its type is {shape:?}, where {width} numbers each are needed"));
    }
    Ok(())
}
