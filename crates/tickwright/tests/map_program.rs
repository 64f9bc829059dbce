//! Maps through a game's command line. A game reads the arguments of its process, so this program starts
//! itself again as one.

#![expect(clippy::disallowed_methods, reason = "the environment makes it the game")]

use std::path::Path;
use std::process::{Command as Process, ExitCode};

use tickwright::maps::Maps;
use tickwright::prelude::*;
use tickwright::scene::Assets;
use tickwright::tiles::{EditTiles, Tile, Tiles};

const IS_THE_GAME: &str = "MAP_GAME";

const ROCK: &str =
    "<tileset name='rock' tilewidth='8' tileheight='8'><tile id='0' type='wall'/></tileset>";

const HALL: &str = "<map width='2' height='1' tilewidth='8' tileheight='8'>
    <tileset firstgid='1' source='../tiles/rock.tsx'/>
    <layer name='ground' width='2' height='1'><data encoding='csv'>1,0</data></layer>
    <objectgroup><object id='1' type='Stairs'><properties>
        <property name='exit' type='file' value='caves.ldtk'/>
    </properties></object></objectgroup>
</map>";

/// Two levels, whose stairs lead to each other.
const CAVES: &str = r#"{ "defaultGridSize": 8, "defs": { "layers": [{ "uid": 1 }] }, "levels": [
  { "identifier": "Upper", "iid": "upper", "pxWid": 8, "pxHei": 8, "layerInstances": [
    { "__type": "Entities", "layerDefUid": 1, "__cWid": 1, "__cHei": 1, "__gridSize": 8, "entityInstances": [
      { "__identifier": "Stairs", "iid": "down", "px": [0, 0], "__pivot": [0, 0], "fieldInstances": [
        { "__identifier": "Exit", "__type": "EntityRef", "__value": { "entityIid": "up", "levelIid": "lower" } }] }] }] },
  { "identifier": "Lower", "iid": "lower", "pxWid": 8, "pxHei": 8, "layerInstances": [
    { "__type": "Entities", "layerDefUid": 1, "__cWid": 1, "__cHei": 1, "__gridSize": 8, "entityInstances": [
      { "__identifier": "Stairs", "iid": "up", "px": [0, 0], "__pivot": [0, 0], "fieldInstances": [
        { "__identifier": "Exit", "__type": "EntityRef", "__value": { "entityIid": "down", "levelIid": "upper" } }] }] }] }] }"#;

#[derive(Class, Default)]
struct Stairs {
    exit: Exit,
}

/// Each level that was left, with its tick and its count of walls.
#[derive(State, Clone, Default)]
struct Journey(Vec<String>);

#[derive(State, Clone)]
struct Playing;

impl Phase for Playing {
    fn tick(&mut self, world: &mut World) -> Result<Next> {
        let tick = world.tick().number();
        let tiles = Tiles::of(world)?;
        if let (5, Ok(ground)) = (tick, tiles.find_layer("ground")) {
            let wall = tiles.find_tile("wall")?;
            world.set_tile(ground, IVec2::X, wall)?;
        }
        if tick % 10 < 9 {
            return Ok(Next::stay());
        }
        let walls = world.grid::<Tile>()?.iter().filter(|tile| **tile == Tile::WALL).count();
        let stage = format!("{}@{tick}x{walls}", world.name());
        let journey = world.resource_mut::<Journey>()?;
        journey.0.push(stage);
        if journey.0.len() == 4 {
            return Ok(Next::done());
        }
        let exit =
            world.entities().find_map(|entity| world.get::<Exit>(entity)).ok_or("no stairs")?;
        world.go_to(exit.clone()).map(|()| Next::stay())
    }
}

fn game() -> Game {
    let rules = Rules::new().plugin(Maps::new()).grid::<Tile>().class::<Stairs>();
    let rules = rules.first_phase(Playing).resource(Journey::default());
    let rules = rules.plugin(Campaign::new().resource::<Journey>());
    let files = [("maps/hall.tmx", HALL), ("maps/caves.ldtk", CAVES), ("tiles/rock.tsx", ROCK)];
    let assets = Assets::embedded(&files.map(|(path, text)| (path, text.as_bytes())));
    Game::with_assets("stairs", rules, assets, "maps/hall.tmx")
        .outcome(|world| world.resource::<Journey>().map_or(String::new(), |own| own.0.join(" ")))
}

fn assert_says(folder: &Path, line: &str, exit: i32, words: &str) {
    let mut game = Process::new(std::env::current_exe().unwrap());
    let output =
        game.args(line.split(' ')).env(IS_THE_GAME, "").current_dir(folder).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(exit) && said.contains(words), "{line}: {said}");
}

fn main() -> ExitCode {
    if std::env::var_os(IS_THE_GAME).is_some() {
        return game().run();
    }
    let folder = tempfile::tempdir().unwrap();
    let says = |line: &str, exit, words: &str| assert_says(folder.path(), line, exit, words);
    let write = |path: &str, text: &str| {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };

    let whole = "hall@9x2 Upper@9x0 Lower@9x0 Upper@19x0";
    says("--headless --json --record whole.replay", 0, whole);
    says("replay whole.replay --headless --json", 0, whole);
    says("--headless --ticks 7 --save hall.save", 0, "");
    says("--headless --json --load hall.save", 0, whole);
    says("serve --listen 127.0.0.1:0 --json", 0, whole);
    says("check --ticks 8", 0, "");
    says("--headless --json --level caves.ldtk#Lower", 0, "Lower@9x0 Upper@9x0 Lower@19x0");

    // On disk, a map finds its own tile set before the game's.
    for (root, maps) in [("copy", "copy/floors"), ("assets/deep", "assets/deep/maps")] {
        write(&format!("{maps}/hall.tmx"), HALL);
        write(&format!("{maps}/caves.ldtk"), &CAVES.replace("Upper", "Top"));
        write(&format!("{maps}/porch.toml"), "name = 'porch'\nscene = 'hall.tmx'");
        let start = format!("--headless --json --level {maps}");
        says(&format!("{start}/caves.ldtk#Lower"), 0, "Lower@9x0 Top@9x0 Lower@19x0");

        write(&format!("{root}/tiles/rock.tsx"), ROCK);
        says(&format!("{start}/hall.tmx"), 0, "hall@9x2 Top@9x0 Lower@9x0 Top@19x0");
        says(&format!("{start}/porch.toml"), 0, "porch@9x2 Top@9x0");
        write(&format!("{root}/tiles/rock.tsx"), &ROCK.replace("id='0'", "id='1'"));
        says(&format!("{start}/hall.tmx"), 2, "hall.tmx:3:");
    }
    write("lost.toml", "name = 'lost'\nscene = 'nowhere.tmx'");
    says("--headless --level lost.toml", 2, "lost.toml:2:");
    ExitCode::SUCCESS
}
