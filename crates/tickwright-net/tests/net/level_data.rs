//! Guests play by the tables of the server's level, of which they have no file.

use tickwright_files::Level;

use crate::party::Party;
use crate::table::*;

#[derive(State, Clone)]
struct Wage(u32);

#[derive(State, Clone)]
struct Earned(u32);

fn farming() -> Rules {
    fn pay(mut earned: ResMut<Earned>, wages: &tickwright_core::Table<Wage>) {
        earned.0 += wages[Row::named("reaper")].0;
    }
    Rules::new().table([("reaper", Wage(1))]).resource(Earned(0)).system(pay)
}

fn farm(wage: u32) -> Result<Simulation> {
    let text = format!("name = 'farm'\ntick_rate = 20\ntables.Wage.reaper = {wage}");
    Ok(Level::parse(&text, "farm.toml")?.build(farming())?)
}

fn wage(sim: &Simulation) -> u32 {
    sim.world().table::<Wage>().unwrap()[Row::named("reaper")].0
}

#[test]
fn a_guest_has_each_levels_tables_from_the_server() -> Result {
    for mode in [Mode::Inputs, Mode::State] {
        let mut table = Table::new(hosting(mode), farm(7)?);
        let guest = table.seat(Joining::new(farming()));
        table.run(0.5);
        assert_eq!(wage(&table.guests[guest].sim), 7);

        let plain = Simulation::new("moor", TickRate::hz(20), farming())?;
        for (next, expected) in [(farm(9)?, 9), (plain, 1)] {
            table.server.switch(next, true)?;
            table.run(1.0);
            assert_eq!(wage(&table.guests[guest].sim), expected);
        }
        assert!(!table.guests[guest].news.iter().any(|news| matches!(news, News::Desync(_))));
        if mode == Mode::Inputs {
            table.finish(mode);
        }
    }
    Ok(())
}

#[test]
fn a_new_host_has_them_for_a_guest_who_comes_later() -> Result {
    let options = || RoomOptions::new(Joining::new(farming()));
    let mut party = Party::new(0);
    party.host(options(), farm(7)?);
    party.until_playing();
    party.join(options());
    party.until_playing();
    party.run(1.0);

    party[0].leave();
    party.until(|party| party[1].room.migrations() == 1);
    party.until_playing();
    let late = party.join(options());
    party.until_playing();
    party.run(1.0);
    party.finish();

    let sim = &party[late].sim;
    assert_eq!(u64::from(sim.world().resource::<Earned>()?.0), 7 * sim.tick());
    Ok(())
}

#[derive(State, Clone, Default)]
struct Keeper(Option<Seat>);
#[derive(State, Clone, Default)]
struct Paint(String);
#[derive(State, Clone, Default)]
struct Loot(String);
#[derive(State, Clone, Default)]
struct Code(String);
#[derive(State, Clone, Default)]
struct Curse(String);
#[derive(State, Clone, Default)]
struct Opens(String);
#[derive(State, Clone)]
struct Bury;

#[derive(Class, Default)]
struct Chest {
    keeper: Keeper,
    paint: Paint,
    contents: Loot,
    code: Code,
}

#[derive(State, Clone)]
struct Digging;

impl Phase for Digging {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        if command.get::<Bury>().is_some() {
            world.spawn_prefab("mimic", (Id::new("buried"), Keeper(Some(Seat(0)))))?;
        }
        Ok(Next::stay())
    }
}

/// Something is hidden in each place that a prefab has for state.
const VAULT: &str = r#"
    name = "vault"
    tick_rate = 20

    [prefabs.chest]
    class = "Chest"
    state = { paint = "red", contents = "SECRET field", code = "SECRET of its owner" }
    relations = [{ relation = "Opens", object = "door", data = "SECRET pair" }]

    [prefabs.mimic]
    prefab = "chest"
    state = { Loot = "SECRET by its type", Curse = "SECRET component" }
    children = [
        { class = "Chest", children = [{ prefab = "chest", state.contents = "SECRET within" }] },
    ]

    [[spawn]]
    class = "Chest"
    id = "door"
"#;

fn vault(path: &str) -> Result<(Rules, Simulation)> {
    let rules = (Rules::new().class::<Chest>().component::<Curse>().relation::<Opens>().prefabs())
        .first_phase(Digging)
        .command::<Bury>()
        .owned_by(|keeper: &Keeper| keeper.0.unwrap_or(Seat(9)))
        .predict_if(|_, _, _| true)
        .server_only::<Loot>()
        .server_only::<Curse>()
        .server_only::<Opens>()
        .owner_only::<Code>();
    let sim = Level::parse(VAULT, path)?.build(rules.clone())?;
    Ok((rules, sim))
}

fn data_of(sim: &Simulation) -> LevelData {
    sim.rules().level_data().unwrap().clone()
}

#[test]
fn in_state_sync_a_guest_has_prefabs_without_what_the_rules_hide() -> Result {
    let (rules, sim) = vault("vault.toml")?;
    let mut table = Table::new(hosting(Mode::State), sim);
    table.network.set_conditions(Conditions::new().delay(0.1));
    let player = table.seat(Joining::new(rules.clone()));
    let spectator = table.seat(Joining::new(rules).seats(0));
    for guest in [player, spectator] {
        let data = format!("{:?}", data_of(&table.guests[guest].sim));
        assert!(data.contains("red") && !data.contains("SECRET"), "{data}");
    }

    // The player predicts the spawn from what is left, and the server spawns all of it.
    table.guests[player].send(Bury);
    table.until(|table| table.guests[player].sim.world().entity_count() == 4);
    assert_eq!(table.world().entity_count(), 1);
    table.run(1.0);
    let buried = table.world().find("buried").unwrap();
    assert_eq!(table.world().get::<Loot>(buried).unwrap().0, "SECRET by its type");
    for guest in &table.guests {
        assert_eq!(guest.sim.world().entity_count(), 4);
        assert_eq!(guest.sim.world().get::<Paint>(buried).unwrap().0, "red");
    }
    Ok(())
}

#[test]
fn in_input_sync_a_guest_has_whole_prefabs() -> Result {
    for mode in [Mode::Inputs, Mode::Fair] {
        let (rules, sim) = vault("vault.toml")?;
        let mut table = Table::new(hosting(mode), sim);
        let guest = table.seat(Joining::new(rules));
        assert_eq!(data_of(&table.guests[guest].sim), data_of(table.server.simulation()));
    }
    Ok(())
}

#[test]
fn no_guest_is_told_the_hosts_folders() -> Result {
    let paths = [
        ("/home/alice/mods/a.toml", "a.toml"),
        (r"C:\Users\alice\a.toml", "a.toml"),
        (r"\\alice\mods\a.toml", "a.toml"),
        ("../alice/a.toml", "a.toml"),
        ("./alice/a.toml", "a.toml"),
        ("levels/a.toml", "levels/a.toml"),
    ];
    for mode in MODES {
        for (path, told) in paths {
            let (rules, sim) = vault(path)?;
            let mut table = Table::new(hosting(mode), sim);
            let guest = table.seat(Joining::new(rules));
            assert_eq!(data_of(&table.guests[guest].sim).level, told);
            assert_eq!(data_of(table.server.simulation()).level, path);
        }
    }
    Ok(())
}
