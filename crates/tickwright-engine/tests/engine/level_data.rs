//! A level's includes and data among the assets, and the files that their rows name.

use tickwright_files::{DataFile, Save};
use tickwright_scene::{Assets, Visual};

use crate::rig::*;

#[derive(State, Clone, Default)]
struct Beast {
    legs: u8,
    visual: Visual,
}

const BEASTS: &str = "name,legs,visual.form.Asset\nfox,4,fox.gltf\nghost,0,\n";
const MODEL: &str = r#"{ "asset": { "version": "2.0" } }"#;

fn rules() -> Rules {
    Rules::new().plugin(Scenery::plugin).empty_table::<Beast>()
}

fn wood() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("levels")).unwrap();
    write(&folder, "levels/wood.toml", "name = 'wood'\ninclude = '../common.toml'");
    write(&folder, "common.toml", "tables.Beast = 'beasts.csv'\nassets = ['fox.gltf']");
    write(&folder, "beasts.csv", BEASTS);
    write(&folder, "fox.gltf", MODEL);
    folder
}

fn write(folder: &tempfile::TempDir, name: &str, text: &str) {
    std::fs::write(folder.path().join(name), text).unwrap();
}

fn boot(folder: &tempfile::TempDir, rules: Rules) -> Engine {
    let assets = Assets::folder(folder.path()).run_on(block_on);
    Engine::boot(None, rules, options().assets(assets)).unwrap()
}

fn legs(simulation: &Simulation) -> u8 {
    simulation.world().table::<Beast>().unwrap()[Row::named("fox")].legs
}

#[test]
fn a_save_has_its_levels_tables_as_the_assets_now_have_them() -> Result {
    let folder = wood();
    let engine = boot(&folder, rules());
    let mut level = block_on(engine.load_level("levels/wood.toml"))?;
    assert_eq!(legs(level.simulation()), 4);
    let save = Save::new(level.simulation());

    write(&folder, "beasts.csv", &BEASTS.replace('4', "3"));
    assert_eq!(legs(block_on(engine.load_save(&save))?.simulation()), 3);
    Ok(())
}

#[test]
fn a_file_that_is_missing_gets_the_place_that_names_it_and_the_nearest_name() {
    let inline = "tables.Beast.fox.visual.form.Asset = 'fax.gltf'";
    for (file, text, place, nearest) in [
        ("beasts.csv", &*BEASTS.replace("fox.gltf", "fax.gltf"), "beasts.csv:2:7", "fox.gltf"),
        ("common.toml", inline, "common.toml:1:38", "fox.gltf"),
        ("common.toml", "assets = ['fax.gltf']", "common.toml:1:11", "fox.gltf"),
        ("common.toml", "tables.Beast = 'beast.csv'", "common.toml:1:16", "beasts.csv"),
    ] {
        let folder = wood();
        write(&folder, file, text);
        let engine = boot(&folder, rules());
        let loaded = block_on(engine.load_level("levels/wood.toml")).map(drop);
        let read = block_on(read_level(engine.assets(), "levels/wood.toml")).map(drop);
        for said in [loaded, read].map(|outcome| outcome.unwrap_err().to_string()) {
            assert!(said.contains(&format!("{place}: ")), "{said}");
            assert!(said.contains(&format!("did you mean `{nearest}`?")), "{said}");
        }
    }
}

#[test]
fn the_models_in_the_rules_own_files_are_checked_too() {
    let folder = wood();
    write(&folder, "bare.toml", "name = 'bare'");
    let load = |beasts: &str| {
        let rules = Rules::new().table_from::<Beast>(DataFile::new(beasts, "own.csv"));
        block_on(boot(&folder, rules).load_level("bare.toml")).map(drop)
    };
    load(BEASTS).unwrap();
    let said = load(&BEASTS.replace("fox.gltf", "fax.gltf")).unwrap_err().to_string();
    assert!(said.starts_with("own.csv:2:7: ") && said.contains("`fox.gltf`?"), "{said}");
}
