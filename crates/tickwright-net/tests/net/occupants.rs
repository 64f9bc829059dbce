//! The rules can tell people, bots that test and bots that fill seats apart.

use crate::table::*;

/// Who each newcomer was, as its joining was handled.
#[derive(State, Clone, Default)]
struct Arrivals(Vec<(Seat, Occupant)>);

#[derive(State, Clone)]
struct Lobby;

impl Phase for Lobby {
    fn command(&mut self, world: &mut World, command: &Command) -> Result<Next> {
        if let Some(seat) = command.joined() {
            let occupant = world.occupant(seat).ok_or("nobody has joined")?;
            world.resource_mut::<Arrivals>()?.0.push((seat, occupant));
        } else if command.left().is_none() {
            return Err("a phase is handed only what it knows".into());
        }
        Ok(Next::stay())
    }
}

fn lobby() -> Simulation {
    let rules = Rules::new().first_phase(Lobby).join_data::<Name>().resource(Arrivals::default());
    Simulation::new("lobby", TickRate::hz(20), rules).unwrap()
}

fn bot(controls: &mut Controls) -> Result {
    if controls.world().occupant(controls.seat()).is_some() {
        return Ok(());
    }
    controls.join(Name("Bot".into()))
}

fn occupants(world: &World) -> [Option<Occupant>; 4] {
    [0, 1, 2, 3].map(|seat| world.occupant(Seat(seat)))
}

#[test]
fn every_machine_knows_who_is_in_each_seat_as_they_come_and_go() -> Result {
    use Occupant::{FillerBot, Person, TestBot};
    for mode in MODES {
        let bots = |_: &World| (0..3).map(|seat| (Seat(seat), bot)).collect();
        let mut table = Table::new(hosting(mode).bots(bots), lobby());
        table.run(1.0);
        assert_eq!((table.world().seats().count(), table.world().players().count()), (3, 0));
        table.seat(table.joining().test_bot());
        table.seat(table.joining());
        for world in [table.world(), table.guests[0].sim.world(), table.guests[1].sim.world()] {
            assert_eq!(occupants(world), [Some(TestBot), Some(Person), Some(FillerBot), None]);
            assert!(world.players().eq([Seat(0), Seat(1)]));
        }

        let Guest { client, sim, .. } = &mut table.guests[1];
        client.leave(sim)?;
        table.run(1.0);
        let arrivals = &table.world().resource::<Arrivals>()?.0;
        assert!(arrivals[..3].iter().all(|(_, occupant)| *occupant == FillerBot));
        assert_eq!(arrivals[3..], [(Seat(0), TestBot), (Seat(1), Person), (Seat(1), FillerBot)]);
        assert_eq!(occupants(table.guests[0].sim.world())[1], Some(FillerBot));
    }
    Ok(())
}

#[test]
fn whoever_takes_over_a_seat_from_a_save_is_known_for_what_they_are() -> Result {
    let mut sim = lobby();
    (0..2).try_for_each(|seat| sim.join(Seat(seat), Name("Ada".into())))?;
    sim.run_ticks(1)?;
    let mut table = Table::new(hosting(Mode::State).bots(|_| vec![(Seat(0), bot)]), sim);
    table.run(1.0);
    assert_eq!(table.world().occupant(Seat(0)), Some(Occupant::FillerBot));
    assert!(table.world().is_away(Seat(1)));

    let mut sim = table.server.checkpoint().restore(table.server.simulation().rules())?;
    assert_eq!(sim.world().players().count(), 0);
    let mut local = Local::new();
    local.assign_as(Seat(0), Occupant::Person, bot);
    local.assign(Seat(1), bot);
    local.assign_as(Seat(2), Occupant::FillerBot, bot);
    local.run_ticks(&mut sim, 1)?;
    assert!(sim.world().players().eq([Seat(0), Seat(1)]) && sim.world().seats().count() == 3);
    Ok(())
}
