//! Levels that include others.

use tickwright_core::*;
use tickwright_files::Level;

use crate::armoury::*;

fn soldier(id: &str) -> String {
    format!("[[spawn]]\nclass = 'Soldier'\nid = '{id}'\n")
}

#[test]
fn what_is_included_comes_first_and_once_and_the_level_has_the_last_word() -> Result {
    let common =
        "name = 'common'\ntick_rate = 10\nseed = 1\nresources.Weather = { wind = 1, rain = 2 }";
    let guard = "relations = [{ relation = 'Guards', object = 'own' }]";
    let folder = Folder::with(&[
        ("levels/common.toml", &format!("{common}\n{}{guard}", soldier("common"))),
        ("levels/parts/east.toml", &format!("include = '..\\common.toml'\n{}", soldier("east"))),
        ("west.toml", &format!("include = 'levels/common.toml'\n{}", soldier("west"))),
    ]);
    let own = "name = 'keep'\nseed = 2\ninclude = ['parts/east.toml', '../west.toml']";
    let own = format!("{own}\nresources.Weather.rain = 9\n{}", soldier("own"));
    folder.write("levels/keep.toml", &own);

    let mut sim = folder.build("levels/keep.toml")?;
    assert_eq!((sim.name(), sim.rate(), sim.seed()), ("keep", TickRate::hz(10), &Seed::Number(2)));
    let world = sim.world();
    let ids: Vec<_> = world.entities().map(|entity| world.id(entity).to_string()).collect();
    assert_eq!(ids, ["common", "east", "west", "own"]);
    assert_eq!(world.resource::<Weather>()?, &Weather { wind: 1, rain: 9 });
    assert_eq!(world.subjects::<Guards>(world.find("own").unwrap()).count(), 1);

    let parsed = Level::parse(&own, folder.path("levels/keep.toml"))?;
    assert_eq!(parsed.build(rules())?.hash(), sim.hash());
    Ok(())
}

#[test]
fn an_included_scene_and_assets_start_at_their_own_folder() -> Result {
    let folder = Folder::with(&[
        ("keep.toml", "name = 'keep'\ninclude = 'art/yard.toml'\nassets = ['horn.ogg']"),
        ("art/yard.toml", "scene = 'yard.glb'\nassets = ['../wind.ogg']"),
    ]);
    let level = Level::read(folder.path("keep.toml"))?;
    assert_eq!(level.scene(), Some("art/yard.glb"));
    assert_eq!(level.assets(), ["wind.ogg", "horn.ogg"]);
    Ok(())
}

#[test]
fn a_level_that_includes_itself_is_told_the_cycle() {
    let folder = Folder::with(&[
        ("self.toml", "name = 'x'\ninclude = './self.toml'"),
        ("a.toml", "name = 'x'\ninclude = 'in/b.toml'"),
        ("in/b.toml", "include = ['c.toml']"),
        ("in/c.toml", "\ninclude = '../a.toml'"),
    ]);
    assert_mistake(folder.build("self.toml"), "self.toml:2:11", "self.toml includes itself");
    let cycle = "a.toml → in/b.toml → in/c.toml → a.toml";
    assert_mistake(folder.build("a.toml"), "in/c.toml:2:11", cycle);
}

#[test]
fn a_chain_of_diamonds_is_read_once_up_to_the_limit_on_files() {
    let chain = |length: u32| {
        let folder = Folder::with(&[(&format!("{length}.toml"), &soldier("last"))]);
        for nth in 1..length {
            let further = [1, 1, 2].map(|step| format!("{}.toml", length.min(nth + step)));
            folder.write(&format!("{nth}.toml"), &format!("name = 'x'\ninclude = {further:?}"));
        }
        folder.build("1.toml")
    };
    assert_eq!(chain(256).unwrap().world().entity_count(), 1);
    assert_mistake(chain(257), "255.toml:2:36", "at most 256 files");
}

#[test]
fn a_mistake_is_found_in_the_file_that_has_it() {
    let own =
        format!("name = 'x'\ninclude = 'part.toml'\nresources.Weather.wind = 1\n{}", soldier("a"));
    for (part, place, cause) in [
        ("[[spawn]]\nclass = 'Solder'", "part.toml:2:9", "did you mean `Soldier`?"),
        ("resources.Weather.wind = -1", "part.toml:1:26", "found -1"),
        ("nme = 'part'", "part.toml:1:1", "did you mean `name`?"),
        ("include = 'prat.toml'", "part.toml:1:11", "did you mean `part.toml`?"),
        ("include = '.'", "part.toml:1:11", "not an ordinary file"),
        (&soldier("a"), "keep.toml:6:6", "given twice"),
    ] {
        let folder = Folder::with(&[("keep.toml", &own), ("part.toml", part)]);
        assert_mistake(folder.build("keep.toml"), place, cause);
    }
    let own = own.replace("wind = 1", "wind = -1");
    let folder = Folder::with(&[("keep.toml", &own), ("part.toml", "resources.Weather.wind = 1")]);
    assert_mistake(folder.build("keep.toml"), "keep.toml:3:26", "found -1");
}
