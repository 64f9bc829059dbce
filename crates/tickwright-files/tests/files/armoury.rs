//! A game for the tests of a designer's files, and a folder to keep those in.

use std::path::PathBuf;

use tickwright_core::math::Vec2;
use tickwright_core::*;
use tickwright_files::{FileError, Level};

#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Weapon {
    pub damage: u32,
    pub reload: f32,
    pub is_ranged: bool,
    pub title: String,
    pub cost: Cost,
    pub ammunition: Option<Row<Ammunition>>,
    pub upgrade: Option<Row<Weapon>>,
    pub muzzle: Vec2,
    pub effect: Effect,
}

#[derive(State, Clone, Debug, PartialEq)]
pub struct Cost {
    pub gold: i32,
    pub wood: u16,
}

impl Default for Cost {
    fn default() -> Self {
        Self { gold: 10, wood: 1 }
    }
}

#[derive(State, Clone, Debug, Default, PartialEq)]
pub enum Effect {
    #[default]
    Plain,
    Stun,
    Burn(u8),
}

#[derive(State, Clone, Debug, PartialEq)]
pub struct Ammunition(pub u32);

#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Tuning {
    pub gravity: f64,
    pub cost: Cost,
}

#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Arms(pub Option<Row<Weapon>>);

/// The damage that a soldier has done.
#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub dealt: u32,
    pub medals: u32,
}

#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Weather {
    pub wind: u8,
    pub rain: u8,
}

#[derive(State, Clone, Debug, Default, PartialEq)]
pub struct Guards;

#[derive(Class, Default)]
pub struct Soldier {
    arms: Arms,
    record: Record,
}

#[derive(Class, Default)]
pub struct Tower {
    record: Record,
}

fn fight(mut soldiers: Query<(&Arms, &mut Record)>, weapons: &Table<Weapon>) {
    soldiers.each(|_, (arms, record)| record.dealt += arms.0.map_or(0, |row| weapons[row].damage));
}

pub fn rules() -> Rules {
    Rules::new()
        .class::<Soldier>()
        .class::<Tower>()
        .relation::<Guards>()
        .resource(Weather::default())
        .table([("fist", Weapon { damage: 1, reload: 0.5, ..Weapon::default() })])
        .empty_table::<Ammunition>()
        .constant(Tuning { gravity: 9.8, ..Tuning::default() })
        .system(fight)
}

pub fn weapon(sim: &Simulation, name: &'static str) -> Weapon {
    sim.world().table::<Weapon>().unwrap()[Row::named(name)].clone()
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn build(&self, level: &str) -> Result<Simulation, FileError> {
        Level::read(self.path(level))?.build(rules())
    }
}

/// `place` is the end of the file's path, its line and its column.
#[track_caller]
pub fn assert_mistake<T>(outcome: Result<T, impl ToString>, place: &str, cause: &str) {
    let said = outcome.err().expect("it should have been refused").to_string().replace('\\', "/");
    assert!(said.contains(&format!("{place}: ")), "not at {place}: {said}");
    assert!(said.contains(cause), "no {cause:?} in: {said}");
}
