//! Maps as levels.

mod bad_input;
mod ldtk;
mod objects;
mod tile_sets;
mod tiled;

use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::path::Path;

use tickwright_core::math::{DVec3, Transform};
use tickwright_core::{Class, Entity, Exit, Result, Rules, Simulation, State, World};
use tickwright_maps::{Area, MapFile, Maps};
use tickwright_scene::{AssetSource, Assets, Sprite};
use tickwright_tiles::{Properties, Tile, TileShape};

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Health {
    points: u32,
    most: u32,
}

#[derive(State, Clone, Debug, Default, PartialEq)]
enum Mood {
    #[default]
    Calm,
    Angry,
    FastAsleep,
}

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Route(Option<Entity>);

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Patrol(Vec<DVec3>);

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Gold(u32);

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Terms {
    battle_time: u32,
    lives: u32,
}

#[derive(Class, Default)]
struct Guard {
    health: Health,
    mood: Mood,
    route: Route,
    patrol: Patrol,
    sprite: Sprite,
}

#[derive(Class, Default)]
struct Chest {
    gold: Gold,
}

#[derive(Class, Default)]
struct Stairs {
    exit: Exit,
    area: Area,
}

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Item(String);

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Orders {
    target: Option<Entity>,
    moods: Vec<Mood>,
    retreat: Exit,
    steps: u32,
}

#[derive(Class, Default)]
struct Prop {
    id: Item,
    orders: Orders,
    sprite: Sprite,
    properties: Properties,
}

fn rules_with(maps: Maps) -> Rules {
    let classes = Rules::new().class::<Guard>().class::<Chest>().class::<Stairs>().class::<Prop>();
    classes.resource(Terms::default()).plugin(maps).grid::<Tile>().grid::<TileShape>()
}

/// The files beside these tests, with some in place of those or as well.
#[derive(Clone, Default)]
struct Files(BTreeMap<String, Vec<u8>>);

impl AssetSource for Files {
    async fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.bytes(path)
    }
}

impl Files {
    fn bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.0.get(path) {
            Some(bytes) => Ok(bytes.clone()),
            None if path == "tiles/rock.png" => Ok(png(64)),
            None => std::fs::read(
                Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/maps/files").join(path),
            ),
        }
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path).unwrap()).unwrap()
    }

    fn with(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.insert(path.into(), bytes.into());
        self
    }

    fn replacing(self, path: &str, old: &str, new: &str) -> Self {
        let text = self.text(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.with(path, text.replacen(old, new, 1))
    }

    fn load(&self, path: &str) -> Result<MapFile> {
        pollster::block_on(MapFile::load(&Assets::new(self.clone()), path))
    }

    fn build(&self, path: &str) -> Result<Simulation> {
        Ok(self.load(path)?.to_level().build(rules_with(Maps::new()))?)
    }
}

fn png(side: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbaImage::new(side, side).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// An Aseprite file with one square frame, and nothing in it.
fn aseprite(side: u16) -> Vec<u8> {
    let mut header = [144, 0, 0xa5e0, 1, side, side, 32].map(u16::to_le_bytes).concat();
    header.resize(128, 0);
    [header, [16, 0, 0xf1fa, 0, 100, 0, 0, 0].map(u16::to_le_bytes).concat()].concat()
}

fn place(world: &World, entity: Entity) -> Result<[f64; 2]> {
    let place = world.require::<Transform>(entity)?.translation.truncate();
    Ok(((place * 1e6).round() / 1e6).to_array())
}

/// The costs of the grid for paths, from the top row down.
fn costs(world: &World) -> Result<Vec<String>> {
    let grid = world.grid::<Tile>()?;
    let row =
        |y| (0..grid.size().x).filter_map(|x| Some(grid.get(x, y)?.cost.to_string())).collect();
    Ok((0..grid.size().y).rev().map(row).collect())
}
