//! The path-finding problems in the shared folder, which is `TICKWRIGHT_SHARED` or else `../shared`, both
//! from the root of the project. They are in the formats of the Moving AI benchmarks.

#![expect(clippy::disallowed_methods, reason = "variables set the tests up")]

use std::fs::read_to_string;
use std::path::Path;

use tickwright_core::math::UVec2;
use tickwright_core::{Result, Rules, Simulation, TickRate};
use tickwright_navigation::{GridPaths, Tile};

fn read_map(path: &Path) -> Result<Simulation> {
    let text = read_to_string(path).unwrap();
    let rows = Vec::from_iter(text.lines().skip_while(|line| *line != "map").skip(1));
    let mut sim = Simulation::new("map", TickRate::hz(1), Rules::new().derived::<GridPaths>())?;
    let size = UVec2::new(rows[0].len() as u32, rows.len() as u32);
    sim.world_mut().reset_grid(size, |x, y| match rows[y as usize].as_bytes()[x as usize] {
        b'.' | b'G' | b'S' => Tile::FLOOR,
        _ => Tile::WALL,
    })?;
    Ok(sim)
}

#[test]
fn every_problem_has_its_published_length() -> Result {
    let shared = std::env::var_os("TICKWRIGHT_SHARED").unwrap_or("../shared".into());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(shared).join("paths");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut solved = 0;
    for problems in files.filter(|path| path.extension().is_some_and(|kind| kind == "scen")) {
        let mut sim = read_map(&problems.with_extension(""))?;
        let map = sim.derived::<GridPaths>()?;
        for line in read_to_string(&problems).unwrap().lines().skip(1) {
            let numbers =
                Vec::from_iter(line.split('\t').skip(4).map(|own| own.parse::<f64>().unwrap()));
            let [from, to] =
                [0, 2].map(|at| UVec2::new(numbers[at] as u32, numbers[at + 1] as u32));
            let published = numbers[4];
            for ours in [map.path(from, to, 1)?.cost, map.field(to, 1)?.cost(from).unwrap()] {
                // They are published to six digits.
                assert!((ours - published).abs() <= 1e-5 * published, "{line}: {ours}");
            }
            solved += 1;
        }
    }
    assert!(solved > 100, "only {solved} problems were found");
    Ok(())
}
