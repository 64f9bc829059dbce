//! Finding the sprites near a rectangle of the XY plane.
//!
//! Each is filed by its anchor, in the finest of several grids whose cells are as wide as it reaches.

use rustc_hash::FxHashMap;
use tickwright_core::math::{DVec2, IVec2};

/// The cells of level `n` are this wide, times 2ⁿ.
const FINEST_WIDTH: f64 = 8.0;
const LEVELS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    level: u8,
    place: IVec2,
}

/// Items are small numbers. Those of a cell are a linked list, so filing one allocates nothing.
#[derive(Default)]
pub struct Index {
    first_items: FxHashMap<Cell, u32>,
    links: Vec<Link>,
    /// One more than the highest level that has been used.
    level_count: u8,
}

#[derive(Clone, Copy, Default)]
struct Link {
    cell: Option<Cell>,
    previous: Option<u32>,
    next: Option<u32>,
}

fn width(level: u8) -> f64 {
    FINEST_WIDTH * (1u64 << level) as f64
}

impl Cell {
    pub fn of(anchor: DVec2, radius: f32) -> Self {
        let mut level = 0;
        while width(level) < f64::from(radius) && usize::from(level) + 1 < LEVELS {
            level += 1;
        }
        Self::at(anchor, level)
    }

    fn at(point: DVec2, level: u8) -> Self {
        Self { level, place: (point / width(level)).floor().as_ivec2() }
    }
}

impl Index {
    /// Moves an item to a cell, or out of the index.
    pub fn file(&mut self, item: u32, cell: Option<Cell>) {
        if self.links.len() <= item as usize {
            self.links.resize(item as usize + 1, Link::default());
        }
        if self.links[item as usize].cell == cell {
            return;
        }
        self.unlink(item);
        let Some(cell) = cell else { return };
        let next = self.first_items.insert(cell, item);
        if let Some(next) = next {
            self.links[next as usize].previous = Some(item);
        }
        self.links[item as usize] = Link { cell: Some(cell), previous: None, next };
        self.level_count = self.level_count.max(cell.level + 1);
    }

    fn unlink(&mut self, item: u32) {
        let Link { cell, previous, next } = std::mem::take(&mut self.links[item as usize]);
        let Some(cell) = cell else { return };
        if let Some(next) = next {
            self.links[next as usize].previous = previous;
        }
        match (previous, next) {
            (Some(previous), _) => self.links[previous as usize].next = next,
            (None, Some(next)) => _ = self.first_items.insert(cell, next),
            (None, None) => _ = self.first_items.remove(&cell),
        }
    }

    /// Visits each item that may reach into a rectangle, or with none every item, in no order.
    pub fn search(&self, rectangle: Option<[DVec2; 2]>, mut visit: impl FnMut(u32)) {
        let mut visit_list = |first: u32| {
            let next = |item: &u32| self.links[*item as usize].next;
            std::iter::successors(Some(first), next).for_each(&mut visit);
        };
        let is_small = |[min, max]: &[DVec2; 2]| {
            let cells = ((*max - *min) / FINEST_WIDTH + 1.0).element_product();
            cells < self.first_items.len() as f64
        };
        let Some([min, max]) = rectangle.filter(is_small) else {
            return self.first_items.values().copied().for_each(visit_list);
        };
        for level in 0..self.level_count {
            let least = Cell::at(min - width(level), level).place;
            let most = Cell::at(max + width(level), level).place;
            for y in least.y..=most.y {
                for x in least.x..=most.x {
                    if let Some(first) =
                        self.first_items.get(&Cell { level, place: IVec2::new(x, y) })
                    {
                        visit_list(*first);
                    }
                }
            }
        }
    }
}
