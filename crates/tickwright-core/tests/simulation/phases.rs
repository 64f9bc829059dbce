//! The stack of game states.

use crate::fixture::*;

/// Order 0 pops it, 1 pushes the next level, and 2 does both.
#[derive(State, Clone, Debug, PartialEq)]
struct Level(u32);

impl Phase for Level {
    fn command(&mut self, _: &mut World, command: &Command) -> Result<Next> {
        Ok(match command.get() {
            Some(Order(0)) => Next::done(),
            Some(Order(1)) => Next::push(Level(self.0 + 1)),
            Some(Order(2)) => Next::replace(Level(self.0 + 10)),
            _ => Next::stay(),
        })
    }
    fn tick(&mut self, world: &mut World) -> Result<Next> {
        note(world, self.0);
        Ok(Next::stay())
    }
}

fn play(sim: &mut Simulation, orders: &[u32]) -> Result {
    for order in orders {
        sim.send(None, Order(*order))?;
        sim.run_ticks(1)?;
    }
    Ok(())
}

#[test]
fn only_the_top_runs_and_one_that_is_replaced_is_popped_first() -> Result {
    let mut sim = build(rules().first_phase(Level(0)));
    play(&mut sim, &[1, 2, 0])?;
    assert_eq!(notes(&sim), ["1", "11", "0"]);
    sim.rewind_to(2)?;
    assert_eq!(sim.world().phase(), Some(Level(11)));
    Ok(())
}

#[test]
fn a_game_runs_without_phases_and_ends_when_its_stack_empties() -> Result {
    let mut sim = build(rules().phase::<Level>());
    assert_eq!(sim.run_ticks(3)?, 3);
    sim.world_mut().push_phase(Level(0))?;
    assert_eq!(sim.world().phase_name(), Some("Level"));
    sim.send(None, Order(0))?;
    assert_eq!((sim.run_ticks(3)?, sim.is_over(), sim.advance(1.0)?), (1, true, 0));
    sim.rewind_to(3)?;
    assert!(!sim.is_over());
    Ok(())
}

#[test]
fn systems_read_the_commands_that_the_phase_handled_for_one_tick() -> Result {
    let mut sim = build(rules().first_phase(Level(0)).system(echo));
    let heard = confirmed_pings(sim.bus());
    play(&mut sim, &[1])?;
    sim.run_ticks(2)?;
    assert_eq!(heard.take(), [1]);
    Ok(())
}

#[test]
fn a_rerun_goes_past_an_end_that_an_edit_took_back() -> Result {
    let mut sim = build(rules().first_phase(Level(0)));
    play(&mut sim, &[0])?;
    sim.world_mut().push_phase(Level(5))?;
    sim.run_ticks(3)?;
    let hash = sim.hash();
    sim.rewind_to(0)?;
    sim.rerun_to(4)?;
    assert_eq!((sim.tick(), sim.hash()), (4, hash));
    Ok(())
}

#[test]
fn a_correction_that_ends_the_game_stops_there_and_cancels_what_came_after() -> Result {
    let mut sim = build(rules().first_phase(Level(0)).system(echo));
    sim.run_ticks(1)?;
    sim.spawn(Count(0))?;
    let heard = predicted_pings(sim.bus());
    play(&mut sim, &[7])?;
    sim.rewind_to(0)?;
    sim.undone_journal(0).unwrap().send(None, Order(0));
    sim.rerun_to(2)?;
    assert_eq!((sim.tick(), sim.is_over(), sim.world().entity_count()), (1, true, 0));
    use Prediction::*;
    assert_eq!(heard.take(), [(7, Happened), (0, Happened), (7, Cancelled)]);
    Ok(())
}
