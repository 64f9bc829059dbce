//! No player can end everyone's match with what they send.

use crate::table::*;

#[derive(State, Clone, Debug, PartialEq)]
struct Divisor(u64);

/// The divisors that have been used.
#[derive(State, Clone, Default)]
struct Used(Vec<u64>);

fn check(divisor: u64) -> Result {
    if divisor == 0 { Err("by zero".into()) } else { Ok(()) }
}

fn collect(divisors: Commands<Divisor>, mut used: ResMut<Used>) {
    used.0.extend(divisors.iter().map(|(_, by)| by.0));
}

fn fail_in_a_later_system(used: Res<Used>) -> Result {
    used.0.iter().try_for_each(|by| check(*by))
}

fn fail_with_another_in_hand(divisors: Commands<Divisor>, used: Res<Used>) -> Result {
    let Some(_first) = divisors.iter().next() else { return Ok(()) };
    fail_in_a_later_system(used)
}

fn panic_at_the_end(world: &mut World) {
    if world.resource::<Used>().unwrap().0.contains(&0) {
        std::panic::resume_unwind(Box::new("by zero"));
    }
}

fn table_of(mode: Mode, rules: Rules) -> Table {
    let sim = Simulation::new("sums", TickRate::hz(20), rules).unwrap();
    let mut table = Table::new(hosting(mode), sim);
    (0..2).for_each(|_| _ = table.seat(table.joining()));
    table
}

#[test]
fn a_command_is_rejected_wherever_in_the_tick_it_makes_the_rules_fail() {
    let base = || Rules::new().resource(Used::default()).system(collect);
    let games = [
        base().system(fail_in_a_later_system),
        base().system(fail_with_another_in_hand),
        base().system_in(Stage::Last, panic_at_the_end),
    ];
    for (rules, mode) in games.iter().flat_map(|rules| MODES.map(|mode| (rules, mode))) {
        let mut table = table_of(mode, rules.clone());
        [1, 2, 3].into_iter().for_each(|by| table.guests[0].send(Divisor(by)));
        [4, 0, 5, 0, 6].into_iter().for_each(|by| table.guests[1].send(Divisor(by)));
        let tick = table.server.simulation().tick();
        table.run(1.0);

        let mut used = table.world().resource::<Used>().unwrap().0.clone();
        used.sort();
        assert_eq!(used, [1, 2, 3, 4, 5, 6]);
        assert_eq!(table.server.simulation().tick(), tick + 20);
        assert_eq!(table.guests[0].rejections().len(), 0);
        let whys = table.guests[1].rejections();
        assert!(whys.len() == 2 && whys.iter().all(|why| why.contains("by zero")), "{whys:?}");
        assert!(table.guests.iter().all(|guest| guest.client.stats().desyncs == 0));
    }
}

#[test]
fn a_command_that_makes_a_later_tick_fail_is_undone() {
    /// Passes each divisor on as an event, which drains in the next tick.
    fn pass_on(world: &mut World) -> Result {
        let commands = world.commands().iter();
        let divisors: Vec<_> = commands.filter_map(Command::get::<Divisor>).collect();
        divisors.into_iter().try_for_each(|by| world.emit(Event::new(by)))
    }
    fn use_up(world: &mut World, by: &Event<Divisor>) -> Result {
        world.resource_mut::<Used>().map(|used| used.0.push(by.data.0))
    }
    let base = || Rules::new().resource(Used::default()).system(fail_in_a_later_system);
    let games = [base().system(collect), base().command::<Divisor>().system(pass_on).on(use_up)];
    for (rules, mode) in games.iter().flat_map(|rules| MODES.map(|mode| (rules, mode))) {
        let mut table = table_of(mode, rules.clone());
        [1, 2, 3].into_iter().for_each(|by| table.guests[0].send(Divisor(by)));
        [4, 0, 5, 0, 6].into_iter().for_each(|by| table.guests[1].send(Divisor(by)));
        table.run(2.0);
        table.guests[0].send(Divisor(7));
        table.run(1.0);

        let mut used = table.world().resource::<Used>().unwrap().0.clone();
        used.sort();
        assert_eq!(used, [1, 2, 3, 4, 7]);
        let whys = table.guests[1].rejections();
        assert!(whys.len() == 4 && whys[0].contains("by zero"), "{whys:?}");
        for guest in &table.guests {
            assert!(guest.client.is_playing() && guest.client.stats().desyncs == 0);
            assert_eq!(guest.sim.world().resource::<Used>().unwrap().0.len(), 5);
        }
    }
}

#[test]
fn an_input_that_makes_the_rules_fail_is_missing_and_its_sender_is_dropped_in_the_end() {
    let divide = |inputs: Inputs<Divisor>| inputs.iter().try_for_each(|by| check(by.0));
    let mut table = table_of(Mode::State, Rules::new().system(divide));
    for (guest, by) in table.guests.iter_mut().zip([0, 7]) {
        let hold = move |controls: &mut Controls| controls.set_input(Divisor(by));
        guest.client.assign(guest.seat(), hold).unwrap();
    }
    let tick = table.server.simulation().tick();
    table.run(3.0);
    assert_eq!(table.server.simulation().tick(), tick + 60);
    assert_eq!([0, 1].map(|guest| table.guests[guest].reason()), [Some(Reason::Limit), None]);
    assert!(table.world().inputs::<Divisor>().unwrap().get(Seat(1)).unwrap().is_real);
}

#[test]
fn a_failure_that_is_nobodys_doing_is_the_servers_and_blames_no_command() {
    let jam = |tick: Tick| if tick.number() == 100 { check(0) } else { Ok(()) };
    let rules = Rules::new().resource(Used::default()).system(collect).system(jam);
    let mut table = table_of(Mode::State, rules);
    let chatter = |controls: &mut Controls| controls.send(Divisor(1));
    table.guests[0].client.assign(Seat(0), chatter).unwrap();
    let played = (0..200).try_for_each(|_| {
        table.frame_without_server();
        table.server.advance(FRAME).map(drop)
    });
    assert_says(played, &["by zero"]);
    assert_eq!(
        (table.server.simulation().tick(), table.server.remote().stats().rejected),
        (100, 0)
    );
}
