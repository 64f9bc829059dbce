//! Grids that are written in a level.

use tickwright_core::math::UVec2;
use tickwright_core::*;
use tickwright_files::{FileError, Level};

use crate::armoury::{Folder, assert_mistake};

#[derive(State, Clone, Debug, PartialEq)]
struct Tile {
    cost: u8,
}

#[derive(State, Clone, Debug, PartialEq)]
struct Height(f32);

const MAZE: &str = r##"name = "maze"

[grids.Tile]
legend = { "#" = { cost = 0 }, "." = { cost = 1 }, "≈" = { cost = 5 } }
rows = """
#.≈
..#
"""

[grids.Height]
rows = [[0, 1.5], [2, 3], [4, 5]]
"##;

fn rules() -> Rules {
    Rules::new().grid::<Tile>().grid::<Height>()
}

fn build(text: &str) -> Result<Simulation, FileError> {
    Level::parse(text, "maze.toml")?.build(rules())
}

#[test]
fn grids_from_a_level_are_those_that_code_would_make() -> Result {
    let fill = |world: &mut World| {
        let costs = [[0, 1, 5], [1, 1, 0]];
        let heights = [[0.0, 1.5], [2.0, 3.0], [4.0, 5.0]];
        world.reset_grid(UVec2::new(3, 2), |x, y| Tile { cost: costs[y as usize][x as usize] })?;
        world.reset_grid(UVec2::new(2, 3), |x, y| Height(heights[y as usize][x as usize]))
    };
    let hash = Setup::new(TickRate::hz(60), rules()).fill(fill).build("maze")?.hash();
    let as_list = MAZE.replace("\"\"\"\n#.≈\n..#\n\"\"\"", "['#.≈', \"\\u002e.#\"]");
    for text in [MAZE, &as_list, &MAZE.replace('\n', "\r\n")] {
        assert_eq!(build(text)?.hash(), hash, "{text}");
    }
    Ok(())
}

#[test]
fn a_level_replaces_a_larger_grid_that_it_includes() -> Result {
    let large = format!("grids.Height.rows = {:?}", [[1; 40]; 40]);
    let folder = Folder::with(&[
        ("large.toml", &large),
        ("maze.toml", MAZE),
        ("own.toml", &format!("include = 'large.toml'\n{MAZE}")),
        ("clash.toml", "name = 'x'\ninclude = ['large.toml', 'maze.toml']"),
    ]);
    assert_eq!(Level::read(folder.path("own.toml"))?.build(rules())?.hash(), build(MAZE)?.hash());
    assert_mistake(Level::read(folder.path("clash.toml")), "maze.toml:10:1", "given twice");
    Ok(())
}

#[test]
fn a_mistake_in_a_grid_gets_its_place() {
    let mistakes = [
        ("..#", "..", "7:1", "this row has 2 cells, and the first has 3"),
        ("..#", "≈x#", "7:2", "the legend lacks `x`; it has `#`, `.`, `≈`"),
        ("..#", "..# ", "7:4", "spaces around a row"),
        ("cost = 5", "cots = 5", "4:60", "did you mean `cost`?"),
        ("cost = 5", "cost = 500", "4:67", "from 0 to 255"),
        ("\".\" =", "\"..\" =", "4:32", "one character"),
        (".Tile", ".Tiel", "3:8", "unknown grid `Tiel`; did you mean `Tile`?"),
        ("legend =", "#", "5:8", "a `legend`"),
        ("[2, 3]", "[2]", "11:19", "this row has 1 cells"),
        ("[4, 5]", "[4, true]", "11:31", "expected a number"),
    ];
    for (right, wrong, place, cause) in mistakes {
        assert!(MAZE.contains(right), "{right}");
        assert_mistake(
            build(&MAZE.replacen(right, wrong, 1)),
            &format!("maze.toml:{place}"),
            cause,
        );
    }
}
