//! On one machine.

use delve::controls::Act;
use delve::furniture::{Keg, Stairs};
use delve::heroes::{Health, Hero, Intent, Wounded};
use delve::loot::Inventory;
use delve::monsters::MOST_MONSTERS;
use tickwright::navigation::GridPaths;
use tickwright::{Checker, Compression};

use crate::*;

fn inventories(sim: &Simulation) -> Vec<Inventory> {
    let inventories = sim.world().query::<&Inventory, ()>().unwrap();
    inventories.iter().map(|(_, inventory)| inventory.clone()).collect()
}

fn place(sim: &Simulation, entity: Entity) -> DVec3 {
    sim.world().get::<Transform>(entity).unwrap().translation
}

fn can_reach_the_stairs(sim: &mut Simulation) -> Result<bool> {
    let hero = sim.world().entity_of(Seat(0)).ok_or("there is no hero")?;
    let stairs = sim.world().of_class::<Stairs>().next().ok_or("there are no stairs")?;
    let ends = [hero, stairs].map(|entity| place(sim, entity));
    let map = sim.derived::<GridPaths>()?;
    let [from, to] = ends.map(|end| map.tile_at(end).unwrap());
    Ok(map.can_reach(from, to, 1).is_ok())
}

#[test]
fn the_bots_win_and_take_all_that_they_have_down_each_stairs() -> Result {
    let mut sim = start(delve::FIRST_LEVEL)?;
    let mut driver = bots(&sim);
    let mut floors = Vec::new();
    let mut most_monsters = 0;
    let mut kinds_of_task = Vec::new();
    loop {
        while !sim.is_over() {
            driver.run_ticks(&mut sim, SECOND / 4)?;
            most_monsters = most_monsters.max(monsters(&sim));
            let kind = std::mem::discriminant(&task(&sim));
            if !kinds_of_task.contains(&kind) {
                kinds_of_task.push(kind);
            }
            assert!(sim.tick() < 400 * SECOND, "they are stuck in {}", sim.name());
        }
        floors.push(sim.name().to_owned());
        assert_ne!(task(&sim), Task::Lost, "in {floors:?}");
        let Some(exit) = sim.world().exit() else { break };
        let next = start(&exit.level)?;
        let carried =
            Vec::from_iter(inventories(&sim).into_iter().map(|own| (own.weapons, own.gold)));
        sim = sim.travel_to(next)?;
        assert!(inventories(&sim).into_iter().map(|own| (own.weapons, own.gold)).eq(carried));
    }
    assert_eq!(floors, ["camp", "crypt", "cistern", "throne"]);
    assert_eq!(task(&sim), Task::Won);
    assert_eq!(kinds_of_task.len(), 6, "they have had every task but to wait and to lose");
    assert!(most_monsters >= MOST_MONSTERS, "{most_monsters}");
    Ok(())
}

#[test]
fn a_hero_who_does_nothing_falls_behind_a_shut_gate_and_begins_the_floor_again() -> Result {
    let mut sim = start("crypt.toml")?;
    sim.join(Seat(0), delve::heroes::Name("Idle".into()))?;
    sim.run_ticks(120 * SECOND)?;
    assert_eq!(task(&sim), Task::Lost);
    assert!(!can_reach_the_stairs(&mut sim)?);

    let again = start(&sim.world().exit().ok_or("it leads nowhere")?.level)?;
    let mut sim = sim.travel_to(again)?;
    sim.run_ticks(SECOND)?;
    assert_eq!(sim.name(), "crypt");
    assert!(matches!(task(&sim), Task::Light(_)));
    Ok(())
}

#[test]
fn a_hero_outlasts_its_player_and_takes_one_wound_at_a_time() -> Result {
    let mut sim = start(delve::FIRST_LEVEL)?;
    sim.join(Seat(0), delve::heroes::Name("Ada".into()))?;
    sim.run_ticks(1)?;
    let hero = sim.world().entity_of(Seat(0)).ok_or("there is no hero")?;
    sim.leave(Seat(0));
    for _ in 0..18 {
        sim.world_mut().emit(Event::new(Wounded(12)).to(hero))?;
    }
    sim.run_ticks(2)?;
    assert_eq!(sim.world().require::<Health>(hero)?.points, 88);
    Ok(())
}

#[test]
fn the_camp_waits_for_a_player_and_bots_that_fill_seats_do_not_leave_it() -> Result {
    let mut sim = start(delve::FIRST_LEVEL)?;
    let mut driver = Local::new();
    for (seat, bot) in bot::bots(sim.world()) {
        driver.assign_as(seat, Occupant::FillerBot, bot);
    }
    driver.run_ticks(&mut sim, 30 * SECOND)?;
    assert_eq!(sim.world().query::<(), Hero>()?.count(), 4);
    assert_eq!(task(&sim), Task::Wait);
    Ok(())
}

#[test]
fn a_dash_stops_at_a_wall_and_a_bomb_sets_off_the_kegs_beside_it() -> Result {
    let mut sim = start(delve::FIRST_LEVEL)?;
    sim.join(Seat(0), delve::heroes::Name("Ada".into()))?;
    sim.run_ticks(1)?;
    let hero = sim.world().entity_of(Seat(0)).ok_or("there is no hero")?;
    let mut act = |act: Act, run: Vec2| {
        let mut buttons = Buttons::default();
        buttons.press(act);
        buttons.release(act);
        sim.set_input(Seat(0), Intent::new(run, Vec2::ZERO, buttons))?;
        sim.run_ticks(2 * SECOND)
            .map(|_| (place(&sim, hero), sim.world().of_class::<Keg>().count()))
    };
    let (at_the_wall, _) = act(Act::Dash, Vec2::NEG_Y)?;
    assert!((at_the_wall.y - 4.4).abs() < 0.05, "{at_the_wall}");
    assert_eq!(act(Act::Dash, Vec2::X)?.1, 6);
    assert_eq!(act(Act::Bomb, Vec2::ZERO)?.1, 3);
    Ok(())
}

#[test]
fn a_save_in_the_thick_of_it_goes_on_as_the_game_does() -> Result {
    let mut sim = start("throne.toml")?;
    bots(&sim).run_ticks(&mut sim, 10 * SECOND)?;
    let save = Save::from_bytes(&Save::new(&mut sim).to_bytes(Compression::default())?)?;
    let mut loaded = level("throne.toml")?.restore(&save, delve::rules())?;
    for sim in [&mut sim, &mut loaded] {
        bots(sim).run_ticks(sim, 3 * SECOND)?;
    }
    assert_eq!(loaded.hash(), sim.hash());
    Ok(())
}

#[test]
fn it_passes_check_mode() -> Result {
    let mut sim = start("cistern.toml")?;
    let mut driver = bots(&sim);
    driver.run_ticks(&mut sim, 12 * SECOND)?;
    assert!(monsters(&sim) > 50);
    let finding = Checker::new(&mut sim)?.run_ticks(&mut driver, 2 * SECOND)?;
    assert!(finding.is_none(), "{finding:?}");
    Ok(())
}

#[test]
fn its_rules_are_under_a_thousand_lines_of_code() {
    let files = ["furniture", "heroes", "lib", "loot", "monsters", "quest", "weapons"];
    let read = |name| {
        std::fs::read_to_string(format!("{}/src/{name}.rs", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let text = String::from_iter(files.map(read));
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//");
    let lines = text.lines().map(str::trim).filter(is_code).count();
    assert!(lines < 1000, "{lines}");
}
