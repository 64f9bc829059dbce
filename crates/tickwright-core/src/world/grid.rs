//! A large map that changes a little at a time.

use std::marker::PhantomData;

use super::World;
use super::param::{Declared, Loans, Param};
use crate::entity::Entity;
use crate::error::{Result, error};
use crate::math::UVec2;
use crate::registry::{AsGrid, AsResource};
use crate::state::State;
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
        if u64::from(size.x) * u64::from(size.y) > MAX_CELLS {
            return Err(error!(
                Limit,
                "a grid of {} by {} has over {MAX_CELLS} cells", size.x, size.y
            ));
        }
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

/// The width and height of the grid of `T`.
pub type AsGridSize<T> = AsResource<Extent<T>>;
