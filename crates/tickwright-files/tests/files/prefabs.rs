//! Prefabs, and spawns with children.

use tickwright_core::*;
use tickwright_files::{FileError, Level, Save};

use crate::armoury::*;
use crate::assert_says;

const FORT: &str = r#"name = "fort"

[prefabs.archer]
class = "Soldier"
tags = ["archer"]
state = { arms = "fist", record.medals = 1 }

[prefabs.tower]
class = "Tower"
children = [{ prefab = "archer", count = 2 }]

[prefabs.keep]
prefab = "tower"
state.record = { dealt = 5, medals = 6 }
children = [{ prefab = "tower", relations = [{ relation = "Guards", object = "gate" }] }]

[[spawn]]
prefab = "keep"
id = "keep"
tags = ["old"]
state.record.medals = 7
children = [{ prefab = "archer", id = "captain", state.record.dealt = 3 }]

[[spawn]]
prefab = "tower"
count = 2

[[spawn]]
class = "Tower"
id = "gate"
"#;

fn build(text: &str, rules: Rules) -> Result<Simulation, FileError> {
    Level::parse(text, "fort.toml")?.build(rules)
}

/// An entity's class by its first letter, with its children in brackets.
fn tree(world: &World, entity: Entity) -> String {
    let children = world.subjects::<ChildOf>(entity).map(|(child, _)| tree(world, child));
    let children: String = children.collect();
    let class = &world.class_of(entity).unwrap()[..1];
    if children.is_empty() { class.into() } else { format!("{class}({children})") }
}

#[test]
fn a_spawn_has_its_prefabs_state_tags_pairs_and_children_beneath_its_own() -> Result {
    let sim = build(FORT, rules())?;
    let world = sim.world();
    let roots = world.entities().filter(|entity| world.parent(*entity).is_none());
    let trees: Vec<_> = roots.map(|root| tree(world, root)).collect();
    assert_eq!(trees, ["T(SST(SS)S)", "T(SS)", "T(SS)", "T"]);

    let [keep, captain, gate] = ["keep", "captain", "gate"].map(|id| world.find(id).unwrap());
    assert_eq!([keep, captain, gate].map(Entity::number), [0, 6, 13]);
    assert_eq!(world.get(keep), Some(&Record { dealt: 5, medals: 7 }));
    assert_eq!(world.get(captain), Some(&Record { dealt: 3, medals: 1 }));
    assert_eq!(world.tagged("archer").count(), 9);
    assert!(world.subjects::<Guards>(gate).map(|(guard, _)| guard.number()).eq([3]));
    Ok(())
}

#[test]
fn a_prefab_is_spawned_in_a_tick_and_rewinds_with_it() -> Result {
    fn reinforce(mut deferred: Deferred) {
        deferred.spawn_prefab("keep", Record { dealt: 0, medals: 99 });
    }
    let mut sim = build(FORT, rules().prefabs().system(reinforce))?;
    sim.run_ticks(1)?;
    let world = sim.world();
    let new = world.entities().nth(14).unwrap();
    assert_eq!(tree(world, new), "T(SST(SS))");
    assert_eq!(world.require::<Record>(new)?.medals, 99);
    assert_eq!(world.subjects::<Guards>(world.find("gate").unwrap()).count(), 2);

    let hash = sim.hash();
    sim.rewind_to(0)?;
    assert_eq!(sim.world().entity_count(), 14);
    sim.run_ticks(1)?;
    assert_eq!(sim.hash(), hash);
    assert_says(sim.world_mut().spawn_prefab("towr", ()), &["did you mean `tower`?"]);
    Ok(())
}

#[test]
fn only_rules_that_keep_prefabs_tie_a_save_to_its_level() -> Result {
    let mut plain = build(FORT, rules())?;
    assert_eq!(Save::new(&mut plain).restore(rules())?.hash(), plain.hash());
    assert_says(plain.world_mut().spawn_prefab("tower", ()), &["add `.prefabs()`"]);

    let folder = Folder::with(&[("fort.toml", FORT)]);
    let save = Save::new(&mut Level::read(folder.path("fort.toml"))?.build(rules().prefabs())?);
    folder.write("fort.toml", &FORT.replacen("count = 2", "count = 3", 1));
    let mut loaded = save.restore(rules().prefabs())?;
    let tower = loaded.world_mut().spawn_prefab("tower", ())?;
    assert_eq!(tree(loaded.world(), tower), "T(SSS)");

    folder.write("fort.toml", &FORT.replace("\"fist\"", "\"fsit\""));
    assert_mistake(save.restore(rules().prefabs()), "fort.toml:6:18", "did you mean `fist`?");
    Ok(())
}

#[test]
fn a_prefab_whose_child_cannot_be_spawned_leaves_nothing() -> Result {
    let text = "name = 'x'\nspawn = [{ class = 'Tower', id = 'gate' }]\n[prefabs.odd]\nclass = 'Tower'\n\
        children = [{ class = 'Tower' }, { class = 'Tower', relations = [{ relation = 'ChildOf', object = 'gate' }] }]";
    let mut sim = build(text, rules().prefabs())?;
    assert_eq!(sim.world_mut().spawn_prefab("odd", ()).unwrap_err().kind(), ErrorKind::Hierarchy);
    assert_eq!(sim.world().entity_count(), 1);
    Ok(())
}

#[test]
fn a_mistake_is_found_where_it_is_written() {
    let mistakes = [
        ("record.medals = 1", "record.medls = 1", "6:33", "did you mean `medals`?"),
        ("\"archer\", count", "\"archr\", count", "10:24", "did you mean `archer`?"),
        ("\"archer\", count", "\"keep\", count", "13:10", "tower → keep → tower"),
        ("\"archer\", count", "\"tower\", count", "10:24", "`tower` is a part of itself"),
        ("count = 2 }", "id = \"one\" }", "10:39", "nothing in a prefab can have an id"),
        ("tags = [\"archer\"]", "count = 2", "5:9", "a prefab is one entity"),
        ("object = \"gate\"", "object = \"gat\"", "15:78", "did you mean `gate`?"),
        ("medals = 7", "medals = -7", "21:23", "found -7"),
        ("id = \"keep\"", "count = 2", "22:39", "an id is for one entity, and the count is 2"),
        ("id = \"keep\"", "class = \"Tower\"", "18:10", "not both"),
    ];
    for (right, wrong, place, cause) in mistakes {
        assert!(FORT.contains(right), "{right}");
        let outcome = build(&FORT.replacen(right, wrong, 1), rules());
        assert_mistake(outcome, &format!("fort.toml:{place}"), cause);
    }
}

#[test]
fn prefabs_that_double_or_nest_without_end_are_refused_before_any_is_made() {
    let chain = |length: u32, children: fn(u32) -> String| {
        let link = |nth| {
            format!("prefabs.{nth} = {{ class = 'Tower', children = [{}] }}\n", children(nth + 1))
        };
        let links: String = (0..length).map(link).collect();
        build(&format!("name = 'x'\n{links}prefabs.{length}.class = 'Tower'"), rules())
    };
    let wide = |next| format!("{{ prefab = '{next}', count = 9 }}, {{ prefab = '{next}' }}");
    assert_mistake(chain(15, wide), "fort.toml:10:68", "entities, and the limit is 4000000");
    let deep = |next| format!("{{ prefab = '{next}' }}");
    assert!(chain(16, deep).is_ok());
    assert_mistake(chain(5000, deep), "fort.toml:18:45", "at most 32 deep");
}

#[test]
fn a_level_uses_or_replaces_the_prefabs_that_it_includes() -> Result {
    let folder = Folder::with(&[
        ("fort.toml", FORT),
        ("other.toml", "\nprefabs.archer.class = 'Tower'"),
        ("own.toml", "name = 'x'\ninclude = 'fort.toml'\nprefabs.archer.class = 'Tower'"),
        ("clash.toml", "name = 'x'\ninclude = ['fort.toml', 'other.toml']"),
    ]);
    let sim = folder.build("own.toml")?;
    assert_eq!(tree(sim.world(), sim.world().find("keep").unwrap()), "T(TTT(TT)T)");
    assert_mistake(folder.build("clash.toml"), "other.toml:2:9", "`archer` is given twice");
    Ok(())
}
