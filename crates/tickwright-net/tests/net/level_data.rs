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
