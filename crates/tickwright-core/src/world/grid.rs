//! A large map that changes a little at a time.

use std::marker::PhantomData;

use super::World;
use super::blueprint::Resolver;
use super::param::{Declared, Loans, Param};
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::math::UVec2;
use crate::registry::{AsGrid, AsResource, Role};
use crate::state::{Decoder, Field, State, Value};
use crate::store::{ColumnId, Values};

/// The most cells in a grid.
const MAX_CELLS: u64 = 1 << 30;

/// Reads the world's one grid of `T`, which has no cells until [`World::reset_grid`] gives it some.
///
/// Cells are kept row by row in pages of 512, so rewinding and hashing cost only as much as was
/// written.
pub struct Grid<'w, T> {
    cells: &'w Values<T>,
    size: UVec2,
}

/// Writes the cells of a [`Grid`].
pub struct GridMut<'w, T> {
    cells: &'w mut Values<T>,
    size: UVec2,
}

#[derive(State, Clone)]
#[state(name = "tickwright::Extent")]
pub struct Extent<T>(UVec2, PhantomData<T>);

fn size_in<T: State>(extent: &Values<Extent<T>>) -> UVec2 {
    extent.at(0).map_or(UVec2::ZERO, |extent| extent.0)
}

#[inline]
fn index(size: UVec2, x: u32, y: u32) -> Option<usize> {
    (x < size.x && y < size.y).then(|| y as usize * size.x as usize + x as usize)
}

macro_rules! reading {
    ($($view:ident: $claim:ident),*) => {$(
        impl<T: State> $view<'_, T> {
            /// The width and the height.
            pub fn size(&self) -> UVec2 {
                self.size
            }

            /// The cell, if it is inside the grid.
            #[inline]
            pub fn get(&self, x: u32, y: u32) -> Option<&T> {
                self.cells.at(index(self.size, x, y)?)
            }

            /// Every cell, row by row.
            pub fn iter(&self) -> impl Iterator<Item = &T> {
                self.cells.pages().iter().flat_map(|page| &page.items)
            }
        }

        impl<T: State> Param for $view<'_, T> {
            type State = [ColumnId; 2];
            type Item<'w> = $view<'w, T>;

            fn declare(declared: &mut Declared<'_>) -> [ColumnId; 2] {
                [declared.$claim::<AsGrid<T>>(), declared.read::<AsGridSize<T>>()]
            }
            fn fetch<'w>([cells, size]: &[ColumnId; 2], loans: &mut Loans<'w>) -> Result<$view<'w, T>> {
                Ok($view { cells: loans.lent.$claim(*cells), size: size_in::<T>(loans.lent.read(*size)) })
            }
            fn lend<'a>(grid: &'a mut $view<'_, T>, _: Entity) -> $view<'a, T> {
                $view { cells: grid.cells, size: grid.size }
            }
        }
    )*};
}
reading!(Grid: read, GridMut: write);

impl<T: State> GridMut<'_, T> {
    /// The cell for writing, if it is inside the grid.
    #[inline]
    pub fn get_mut(&mut self, x: u32, y: u32) -> Option<&mut T> {
        self.cells.at_mut(index(self.size, x, y)?)
    }
}

/// Grids.
impl World {
    /// The grid of `T`.
    pub fn grid<T: State>(&self) -> Result<Grid<'_, T>> {
        let (cells, size) = self.grid_parts::<T>()?;
        Ok(Grid { cells: self.store.column(cells).values, size })
    }

    /// The grid of `T`, for writing.
    pub fn grid_mut<T: State>(&mut self) -> Result<GridMut<'_, T>> {
        let (cells, size) = self.grid_parts::<T>()?;
        Ok(GridMut { cells: self.store.column_mut(cells).values, size })
    }

    /// Gives the grid of `T` a size, of at most 2³⁰ cells, and fills it with `cell(x, y)`.
    pub fn reset_grid<T: State>(
        &mut self,
        size: UVec2,
        mut cell: impl FnMut(u32, u32) -> T,
    ) -> Result {
        let (cells, _) = self.grid_parts::<T>()?;
        check_size(size)?;
        self.insert_resource(Extent::<T>(size, PhantomData))?;
        let cells = self.store.column_mut::<T>(cells).values;
        cells.truncate(0);
        cells.extend(
            (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))).map(|(x, y)| cell(x, y)),
        );
        Ok(())
    }

    fn grid_parts<T: State>(&self) -> Result<(ColumnId, UVec2)> {
        let (cells, size) =
            (self.book.column::<AsGrid<T>>()?, self.book.column::<AsGridSize<T>>()?);
        Ok((cells, size_in::<T>(self.store.column(size).values)))
    }
}

/// A whole grid as data, for a [`Population`](crate::Population).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GridData {
    /// The name of its cells' type.
    pub name: String,
    /// Its width and height.
    pub size: UVec2,
    /// What a cell can be: each is what differs from the type's defaults.
    pub palette: Vec<Value>,
    /// Each cell's place in the palette, row by row.
    pub cells: Vec<u32>,
}

impl GridData {
    /// A grid of the type of this name, with no cells.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), size: UVec2::ZERO, palette: Vec::new(), cells: Vec::new() }
    }
}

/// A [`GridData`] with its names resolved.
pub(super) struct PreparedGrid<'a> {
    data: &'a GridData,
    cells: ColumnId,
    extent: ColumnId,
    palette: Vec<Vec<u8>>,
}

impl<'a> PreparedGrid<'a> {
    pub fn new(names: &Resolver<'_>, data: &'a GridData) -> Result<Self> {
        let columns = &names.world.book.columns;
        let cells = columns.named(Role::Grid, &data.name)?;
        let extent_name = format!("tickwright::Extent<{}>", columns[cells.index()].name);
        let extent = columns.with_ids().find(|(_, spec)| spec.name == extent_name);
        let (extent, _) = extent.expect("a grid's size is registered with its cells");

        let UVec2 { x: width, y: height } = data.size;
        let is_whole = u64::from(width) * u64::from(height) == data.cells.len() as u64
            && data.cells.iter().all(|cell| (*cell as usize) < data.palette.len());
        if !is_whole {
            return Err(error!(Data, "it needs {width} by {height} cells, each in its palette"));
        }
        check_size(data.size)?;

        let mut palette = Vec::new();
        for (index, value) in data.palette.iter().enumerate() {
            let bytes = names.bytes(cells, value, None);
            palette.push(bytes.map_err(|error| error.under(index).under("palette"))?);
        }
        Ok(Self { data, cells, extent, palette })
    }

    /// The size of all its cells, encoded.
    pub fn bytes(&self) -> u64 {
        self.data.cells.iter().map(|cell| self.palette[*cell as usize].len() as u64).sum()
    }

    /// As [`World::reset_grid`].
    pub fn write(&self, world: &mut World) -> Result {
        let (shape, extent) = world.store.erased(self.extent);
        extent.decode(shape, 0, &mut Decoder::new(&self.data.size.to_bytes()), None)?;
        let (shape, cells) = world.store.erased(self.cells);
        cells.remove(shape, 0);
        for (number, cell) in (0..).zip(&self.data.cells) {
            cells.decode(shape, number, &mut Decoder::new(&self.palette[*cell as usize]), None)?;
        }
        Ok(())
    }
}

fn check_size(size: UVec2) -> Result {
    if u64::from(size.x) * u64::from(size.y) > MAX_CELLS {
        return Err(error!(Limit, "a grid of {} by {} has over {MAX_CELLS} cells", size.x, size.y));
    }
    Ok(())
}

/// The width and height of the grid of `T`.
pub type AsGridSize<T> = AsResource<Extent<T>>;
