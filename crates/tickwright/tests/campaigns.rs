//! A campaign with physics and level files, in an engine.

use tickwright::engine::{Engine, Options, log};
use tickwright::physics::{Asleep, Body, Collider, Contacts, Physics, PhysicsError};
use tickwright::prelude::*;
use tickwright::scene::Assets;
use tickwright::{Checker, Local, Snapshot};

#[derive(State, Clone, Default)]
struct Hero;

fn rules() -> Rules {
    Rules::new().plugin(Physics::new()).plugin(Campaign::new().entities_with::<Hero>())
}

fn above(x: f64, y: f64, z: f64) -> Transform {
    Transform::at(DVec3::new(x, y, z))
}

/// A floor, with stairs a little above it, and so many crates that each have a lid.
fn hall(name: &str, crates: u32) -> Result<Simulation> {
    let fill = move |world: &mut World| {
        let floor = Collider::cuboid(Vec3::new(400.0, 1.0, 400.0));
        world.spawn((Id::new("floor"), above(0.0, -0.5, 0.0), floor))?;
        world.spawn((Id::new("stairs"), above(-9.0, 2.0, -9.0)))?;
        for nth in 0..crates {
            let place = above(f64::from(nth % 50) * 3.0, 0.5, f64::from(nth / 50) * 3.0);
            let chest = world.spawn((place, Body::dynamic(), Collider::cuboid(Vec3::ONE)))?;
            world.spawn((above(0.0, 0.5, 0.0), Pair::new(ChildOf, chest)))?;
        }
        Ok(())
    };
    Setup::new(TickRate::hz(30), rules()).fill(fill).build(name)
}

fn spawn_hero(sim: &mut Simulation) -> Result<Entity> {
    let body = (Body::dynamic(), Collider::cuboid(Vec3::ONE), Contacts::default());
    let hero = sim.spawn((Id::new("hero"), Hero, above(-5.0, 0.5, -5.0), body))?;
    let helmet = (Id::new("helmet"), above(0.0, 0.6, 0.0), Collider::ball(0.2));
    sim.spawn((helmet, Pair::new(ChildOf, hero)))?;
    Ok(hero)
}

fn take_stairs(sim: &mut Simulation, next: Simulation) -> Result<Simulation> {
    sim.world_mut().go_to(Exit::to(next.name()).at("stairs"))?;
    sim.travel_to(next)
}

/// Lets the hero fall from the stairs, in check mode, and sees that it comes to lie on this floor.
fn assert_lands(sim: &mut Simulation) -> Result {
    if let Some(finding) = Checker::new(sim)?.run_ticks(&mut Local::new(), 3)? {
        panic!("{finding}");
    }

    let errors = sim.bus().inbox::<PhysicsError>();
    sim.run_ticks(40)?;
    let world = sim.world();
    let [hero, helmet, floor] = ["hero", "helmet", "floor"].map(|id| world.find(id).unwrap());
    let place = world.world_transform(helmet).unwrap().translation;
    assert!(place.distance(DVec3::new(-9.0, 1.1, -9.0)) < 0.1, "{place}");
    assert_eq!(world.require::<Contacts>(hero)?.touching(), [floor]);
    assert!(errors.take().is_empty());
    Ok(())
}

#[test]
fn a_large_still_level_is_found_asleep_as_it_was_and_a_sleeping_hero_falls_in_each() -> Result {
    let crates = |sim: &Simulation| -> Result<Vec<_>> {
        let sleepers = sim.world().query::<&Transform, (With<Asleep>, Not<With<Hero>>)>()?;
        Ok(sleepers.iter().map(|(entity, transform)| (entity, *transform)).collect())
    };
    let mut store = hall("store", 2500)?;
    let hero = spawn_hero(&mut store)?;
    store.run_ticks(75)?;
    let as_left = crates(&store)?;
    assert!(as_left.len() == 2500 && store.world().get::<Asleep>(hero).is_some());

    let mut cellar = take_stairs(&mut store, hall("cellar", 3)?)?;
    assert_lands(&mut cellar)?;
    let saved = Snapshot::from_bytes(&cellar.snapshot().to_bytes()?)?;
    let mut cellar = Setup::new(cellar.rate(), rules()).restore(&saved)?;

    let mut store = take_stairs(&mut cellar, hall("store", 0)?)?;
    assert_lands(&mut store)?;
    assert_eq!(crates(&store)?, as_left);
    assert_eq!(store.world().entity_count(), 5004);
    Ok(())
}

#[test]
fn an_engine_follows_the_exits_that_level_files_give_and_stays_if_one_leads_nowhere() -> Result {
    #[derive(State, Clone, Default)]
    struct Ways(Vec<Exit>);
    #[derive(Class, Default)]
    struct Stairs {
        ways: Ways,
    }
    #[derive(Class, Default)]
    struct Knight {
        hero: Hero,
    }
    fn climb(_: Entity, ways: &mut Ways, mut deferred: Deferred) {
        deferred.go_to(ways.0.remove(0));
    }
    let town = "name = 'town'\n[[spawn]]\nclass = 'Knight'\n[[spawn]]\nclass = 'Stairs'\n\
                state = { ways = [{ level = 'crypt.toml' }, { level = 'nowhere.toml' }] }";
    let crypt = "name = 'crypt'\n[[spawn]]\nclass = 'Stairs'\n\
                 state = { ways = [{ level = 'town.toml', for_good = true }] }";
    let assets = Assets::embedded(&[
        ("town.toml", town.as_bytes()),
        ("crypt.toml", crypt.as_bytes()),
        ("nowhere.toml", b"this is no level"),
    ]);
    let rules = rules().class::<Stairs>().class::<Knight>().each(climb);
    let engine =
        Engine::boot(None, rules, Options::new().assets(assets).log_level(log::Level::None))?;
    pollster::block_on(engine.transition("town.toml"))?;
    pollster::block_on(engine.start())?;
    engine.follow_exits();

    let whereabouts =
        |sim: &mut Simulation| (sim.name().to_owned(), sim.tick(), sim.world().entity_count());
    let is_stranded = |sim: &mut Simulation| sim.world().exit() == Some(&Exit::to("nowhere.toml"));
    // Assets are read on other threads.
    for _ in 0..6000 {
        engine.frame(0.02)?;
        if engine.with_simulation(is_stranded)? {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(pollster::block_on(engine.travel_to("nowhere.toml")).is_err());
    assert_eq!(engine.with_simulation(whereabouts)?, ("town".into(), 2, 2));
    pollster::block_on(engine.travel_to("crypt.toml"))?;
    assert_eq!(engine.with_simulation(whereabouts)?, ("crypt".into(), 0, 2));
    Ok(())
}

#[test]
fn an_engine_checks_a_levels_exits_and_tells_its_first_level_from_a_namesake() -> Result {
    #[derive(State, Clone, Default)]
    struct Way {
        exit: Exit,
    }
    #[derive(State, Clone, Default)]
    struct Skill {
        level: String,
    }
    #[derive(Class, Default)]
    struct Stairs {
        way: Way,
        skill: Skill,
    }
    let boot = |rules: Rules, line: &str| {
        let town = format!("name = 'town'\n{line}").leak().as_bytes();
        let files: [(&str, &[u8]); 3] =
            [("town.toml", town), ("crypt.toml", b"name = 'crypt'"), ("copy.toml", town)];
        let options = Options::new().assets(Assets::embedded(&files)).log_level(log::Level::None);
        let engine = Engine::boot(None, rules.class::<Stairs>().empty_table::<Way>(), options)?;
        pollster::block_on(engine.transition("town.toml")).map(|()| engine)
    };
    for line in [
        "spawn = [{ class = 'Stairs', state.way.exit.level = 'cript.toml' }]",
        "spawn = [{ class = 'Stairs', state.way.exit.level = 'crypt.tom' }]",
        "tables.Way.down.exit.level = 'cript.toml'",
    ] {
        let error = boot(rules(), line).err().expect(line).to_string();
        assert!(error.contains("town.toml:2:") && error.contains("mean `crypt.toml`"), "{error}");
        boot(Rules::new(), line)?;
    }

    let engine = boot(rules(), "spawn = [{ class = 'Stairs', state.skill.level = 'expert' }]")?;
    pollster::block_on(engine.travel_to("crypt.toml"))?;
    let error = pollster::block_on(engine.travel_to("copy.toml")).unwrap_err();
    assert!(error.message().contains("both named"), "{error}");
    pollster::block_on(engine.travel_to("./town.toml"))
}
