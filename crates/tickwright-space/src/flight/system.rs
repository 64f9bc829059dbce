//! The system that flies everything.

use tickwright_core::{Entity, Idle, Result, Rules, World};

use super::Drive;
use super::airspace::{Airspace, Arrival, Coast};
use super::course::{Course, Flying, Landed, Leaving, Rails};
use super::drive::Fitted;
use super::schedule::Schedule;
use crate::chart::Reframed;
use crate::surroundings::Surroundings;
use crate::{Happening, ReferenceFrame, lock, log};

pub fn register(rules: Rules) -> Rules {
    let rules = rules.component::<Flying>().component::<Rails>().component::<Landed>();
    rules.component::<Leaving>().component::<Fitted>().component::<Reframed>()
}

pub fn fly(world: &mut World) -> Result {
    let (around, tick) = (Surroundings::of(world)?, world.tick().number());
    let (mut airspace, mut arrivals) = (LastAirspace { around: &around, last: None }, Vec::new());
    lift_off(world, &around)?;
    wake(world, &mut airspace, &mut arrivals)?;
    world.query_mut::<(&mut Flying, Option<&Fitted>), ()>()?.try_each(
        |entity, (flying, fitted)| {
            if let Some(arrival) =
                airspace.of(flying.sphere)?.fly(flying, Drive::or_inert(fitted), tick)?
            {
                arrivals.push((entity, arrival));
            }
            Ok(())
        },
    )?;
    arrivals.sort_by_key(|(entity, _)| *entity);
    arrivals.into_iter().try_for_each(|(entity, arrival)| arrive(world, &around, entity, arrival))
}

/// It looks ahead until something really happens, so the answer follows from the state alone, and a replay
/// or a peer skips the same ticks.
pub fn idle(world: &World) -> Idle {
    let until = || -> Result<Idle> {
        if world.query::<(), Flying>()?.count() + world.query::<(), Leaving>()?.count() > 0 {
            return Ok(Idle::No);
        }
        let (memo, around) = (world.memo::<Schedule>(), Surroundings::of(world)?);
        let (schedule, mut airspace) =
            (&mut *lock(&memo), LastAirspace { around: &around, last: None });
        schedule.catch_up(world, around.revision);
        while let Some((tick, entity)) =
            schedule.next().filter(|(tick, _)| *tick < world.idle_horizon())
        {
            let tick = tick.max(world.tick().number());
            match airspace.look(world, entity, tick)? {
                Coast::Sleeps(wake) => schedule.sleep(entity, wake),
                _ => return Ok(Idle::Until(tick)),
            }
        }
        Ok(Idle::Always)
    };
    // The tick will meet the same fault, and report it.
    until().unwrap_or(Idle::No)
}

/// Neighbours in spawn order are mostly in one sphere.
struct LastAirspace<'a> {
    around: &'a Surroundings,
    last: Option<Airspace<'a>>,
}

impl<'a> LastAirspace<'a> {
    #[inline]
    fn of(&mut self, frame: ReferenceFrame) -> Result<&Airspace<'a>> {
        if self.last.as_ref().is_none_or(|last| last.frame != frame) {
            self.last = Some(Airspace::of(self.around, frame)?);
        }
        Ok(self.last.as_ref().expect("it has just been set"))
    }

    fn look(&mut self, world: &World, entity: Entity, tick: u64) -> Result<Coast> {
        let rails: &Rails = world.require(entity)?;
        self.of(rails.sphere)?.coast(rails, Drive::or_inert(world.get(entity)), tick)
    }
}

fn lift_off(world: &mut World, around: &Surroundings) -> Result {
    let leaving: Vec<_> =
        world.query::<&Landed, Leaving>()?.iter().map(|(entity, own)| (entity, *own)).collect();
    leaving.into_iter().try_for_each(|(entity, landed)| {
        let course =
            Airspace::of(around, landed.body.into())?.release(landed, world.tick().number())?;
        let happenings = vec![Happening::LiftedOff { site: landed.site().into() }];
        arrive(world, around, entity, Arrival { course, happenings })
    })
}

fn wake(
    world: &mut World,
    airspace: &mut LastAirspace<'_>,
    arrivals: &mut Vec<(Entity, Arrival)>,
) -> Result {
    let (memo, tick) = (world.memo::<Schedule>(), world.tick().number());
    let schedule = &mut *lock(&memo);
    schedule.catch_up(world, airspace.around.revision);
    for entity in schedule.due(tick) {
        // One that leaves its rails stays due, in case the tick is undone.
        match airspace.look(world, entity, tick)? {
            Coast::Sleeps(wake) => schedule.sleep(entity, wake),
            Coast::Descends(flying) => Course::Flying(flying).store(world, entity)?,
            Coast::Arrives(arrival) => arrivals.push((entity, arrival)),
        }
    }
    Ok(())
}

fn arrive(world: &mut World, around: &Surroundings, entity: Entity, arrival: Arrival) -> Result {
    arrival.course.store(world, entity)?;
    if !arrival.happenings.is_empty() {
        world.remove::<Reframed>(entity)?;
    }
    if let Course::Landed(landed) = arrival.course {
        super::verbs::weigh(world, around, entity, &landed)?;
    }
    arrival.happenings.into_iter().try_for_each(|happening| log::report(world, entity, happening))
}
