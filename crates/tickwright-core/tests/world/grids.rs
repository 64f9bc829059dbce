//! Paged grids and vectors.

use std::sync::atomic::{AtomicUsize, Ordering};

use tickwright_core::math::UVec2;

use crate::*;

fn cells(sim: &Simulation) -> (UVec2, Vec<u32>) {
    let grid = sim.world().grid::<Health>().unwrap();
    (grid.size(), grid.iter().map(|cell| cell.0).collect())
}

#[test]
fn a_grid_rewinds_reruns_and_reloads_through_writes_and_resizes() {
    let dig = |mut grid: GridMut<Health>, tick: Tick| {
        grid.get_mut(tick.number() as u32, 30).into_iter().for_each(|cell| cell.0 = 0);
    };
    let (mut sim, mut past) = (start(rules().system(dig)), Vec::new());
    for size in [(50, 50), (64, 32), (0, 9), (3, 2000), (40, 40)] {
        past.push((cells(&sim), sim.hash()));
        sim.world_mut().reset_grid(size.into(), |x, y| Health(x + 100 * y)).unwrap();
        assert_eq!(cells(&reload(&mut sim)), cells(&sim));
        sim.run_ticks(1).unwrap();
    }
    let grid = sim.world().grid::<Health>().unwrap();
    let found = [(3, 30), (4, 30), (40, 0)].map(|(x, y)| grid.get(x, y).map(|cell| cell.0));
    assert_eq!(found, [Some(3003), Some(0), None]);
    let hash = sim.hash();
    for (tick, then) in past.into_iter().enumerate().rev() {
        sim.rewind_to(tick as u64).unwrap();
        assert_eq!((cells(&sim), sim.hash()), then);
    }
    sim.rerun_to(5).unwrap();
    assert_eq!(sim.hash(), hash);
}

#[test]
fn a_grid_that_is_too_large_is_refused() {
    let mut sim = start(rules().grid::<Health>());
    let error = refusal(sim.world_mut().reset_grid(UVec2::MAX, |_, _| Health(0)));
    assert_eq!(error.kind(), ErrorKind::Limit);
    let error = refusal(sim.world_mut().reset_grid(UVec2::new((1 << 30) + 1, 1), |_, _| Health(0)));
    assert!(error.message().contains("over 1073741824 cells"), "{error}");
}

#[test]
fn a_tick_copies_only_the_pages_that_it_writes() {
    static COPIES: AtomicUsize = AtomicUsize::new(0);
    #[derive(State)]
    struct Tile(u8);
    impl Clone for Tile {
        fn clone(&self) -> Self {
            COPIES.fetch_add(1, Ordering::Relaxed);
            Self(self.0)
        }
    }
    let dig = |mut grid: GridMut<Tile>| grid.get_mut(9, 200).unwrap().0 += 1;
    let fill = |world: &mut World| world.reset_grid(UVec2::splat(256), |_, _| Tile(0));
    let mut sim = setup(Rules::new().system(dig)).fill(fill).build("test").unwrap();
    let _shares_pages = sim.snapshot();
    COPIES.store(0, Ordering::Relaxed);
    sim.run_ticks(1).unwrap();
    sim.snapshot();
    sim.rewind_to(0).unwrap();
    assert!((1..=3 * 512).contains(&COPIES.load(Ordering::Relaxed)));
}

#[test]
fn a_diff_reads_only_the_pages_that_were_written() -> Result {
    static READS: AtomicUsize = AtomicUsize::new(0);
    struct Counted;
    impl Adapter for Counted {
        type Foreign = u8;
        type Stored = u8;
        fn store(value: &u8) -> u8 {
            READS.fetch_add(1, Ordering::Relaxed);
            *value
        }
        fn restore(stored: u8) -> Result<u8> {
            Ok(stored)
        }
    }
    #[derive(State, Clone)]
    struct Tile(#[state(with = Counted)] u8);
    let dig = |mut grid: GridMut<Tile>| grid.get_mut(9, 200).unwrap().0 += 1;
    let fill = |world: &mut World| world.reset_grid(UVec2::splat(256), |_, _| Tile(0));
    let mut sim = setup(Rules::new().system(dig)).fill(fill).build("test")?;
    let before = sim.snapshot();
    sim.run_ticks(1)?;
    READS.store(0, Ordering::Relaxed);
    let diff = before.diff(&sim.snapshot())?;
    let cells =
        diff.iter().filter(|own| own.subject == Subject::Grid).map(|own| own.path[0].clone());
    assert_eq!(cells.collect::<Vec<_>>(), ["51209"]);
    assert_eq!(READS.load(Ordering::Relaxed), 2 * 512);
    Ok(())
}

#[test]
fn a_vector_pops_across_a_page_and_rewinds() {
    let pop = |mut list: PagedVecMut<Health>| assert_eq!(list.pop().unwrap().0, list.len() as u32);
    let mut sim = start(rules().system(pop));
    let mut list = sim.world_mut().paged_vec_mut().unwrap();
    (0..1026).for_each(|item| list.push(Health(item)));
    sim.run_ticks(4).unwrap();
    sim.rewind_to(1).unwrap();
    let list = sim.world().paged_vec().unwrap();
    assert_eq!((list.get(1024), list.get(1025)), (Some(&Health(1024)), None));
}

#[test]
fn cells_and_pairs_that_are_edited_in_place_are_journalled() -> Result {
    let mut sim = start(rules().grid::<Health>());
    let [a, b] = spawn_all(&mut sim, [(), ()]);
    sim.world_mut().relate(a, Likes(1), b)?;
    sim.world_mut().reset_grid(UVec2::splat(3), |_, _| Health(1))?;
    sim.run_ticks(1)?;
    sim.world_mut().pair_mut::<Likes>(a, b).unwrap().0 = 2;
    sim.world_mut().grid_mut::<Health>()?.get_mut(2, 1).unwrap().0 = 2;
    sim.run_ticks(1)?;

    let read = |sim: &Simulation| {
        let cell = sim.world().grid::<Health>().unwrap().get(2, 1).unwrap().0;
        (cell, sim.world().pair::<Likes>(a, b).unwrap().0)
    };
    sim.rewind_to(1)?;
    assert_eq!(read(&sim), (1, 1));
    sim.rerun_to(2)?;
    assert_eq!(read(&sim), (2, 2));
    Ok(())
}
