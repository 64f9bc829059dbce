//! From two runs of a tick that disagree, to the system and the field.

use std::collections::BTreeSet;

use super::Checker;
use super::finding::{Finding, Trial};
use super::run::{Account, Run};
use crate::error::{Error, ErrorKind, Result};
use crate::journal::Journal;
use crate::simulation::Simulation;
use crate::snapshot::{Difference, Snapshot, Subject};
use crate::state::Value;
use crate::world::{Trace, Write};

/// The parts of a tick that are many hooks, and not one system.
const SHARED_PARTS: [&str; 4] = ["commands", "behaviours", "events", "phase"];

/// `sim` has just run the tick.
pub fn explain(
    sim: &mut Simulation,
    trial: Trial,
    plain: &Account,
    run: &Account,
    journal: &Journal,
) -> Result<Finding> {
    let (tick, failure) = (plain.start.tick(), run.failure.clone());
    let finding = |system: &str, difference| Finding {
        trial,
        tick,
        system: system.into(),
        difference,
        failure: failure.clone(),
    };
    if let Some(difference) = first_difference(&plain.start, &run.start)? {
        return Ok(finding("the save", Some(difference)));
    }
    // A part that failed may have stopped anywhere, so what it wrote says nothing. One that
    // panicked is not in the list.
    let parts = match failure.as_ref().map(Error::kind) {
        None if run.parts.is_empty() => &plain.parts,
        None | Some(ErrorKind::Panic) => &run.parts,
        Some(_) => &run.parts[..run.parts.len().saturating_sub(1)],
    };
    for (at, (part, _)) in parts.iter().enumerate() {
        if let Some(difference) = first_difference(plain.after(at), run.after(at))? {
            let system = writer(sim, tick, journal, (at, part), &difference)?;
            return Ok(finding(&system, Some(difference)));
        }
    }
    Ok(match &failure {
        Some(failure) => finding(failure.system().unwrap_or("the tick"), None),
        None => finding("the monitors", first_difference(&plain.end, &run.end)?),
    })
}

impl Checker {
    pub(super) fn first_nan(&mut self, run: &Run, journal: &Journal) -> Result<Option<Finding>> {
        if self.allows_nan {
            return Ok(None);
        }
        let (tick, scanned) = (run.start.head.tick, self.scanned.replace(run.end.clone()));
        let finding = |system, nan| Finding {
            trial: Trial::Nan,
            tick,
            system,
            difference: Some(nan),
            failure: None,
        };
        if let Some(nan) = run.start.first_nan(scanned.as_ref())? {
            return Ok(Some(finding("the starting state".into(), nan)));
        }
        let mut before = &run.start;
        for (at, (part, after)) in run.parts.iter().enumerate() {
            if let Some(nan) = after.first_nan(Some(before))? {
                return Ok(Some(finding(
                    writer(&mut self.plain, tick, journal, (at, part), &nan)?,
                    nan,
                )));
            }
            before = after;
        }
        Ok(None)
    }
}

/// Who writes a field in one part of a tick. For a part that is not a system, this runs the tick
/// once more and watches. The value may not repeat, but who writes it does.
fn writer(
    sim: &mut Simulation,
    tick: u64,
    journal: &Journal,
    (at, part): (usize, &str),
    field: &Difference,
) -> Result<String> {
    let book = sim.world.book.clone();
    let found = (book.description().columns.iter())
        .find(|(kind, _)| Subject::from(kind.role) == field.subject && kind.name == field.name);
    let Some((kind, column)) = found.filter(|_| SHARED_PARTS.contains(&part)) else {
        return Ok(part.into());
    };
    let (number, path) = match (field.entity, field.subject, &field.path[..]) {
        (Some(entity), Subject::Relation, _) => (entity.0, &[][..]),
        (Some(entity), _, path) => (entity.0, path),
        (None, Subject::Vector | Subject::Grid, [index, path @ ..]) => {
            (index.parse().unwrap_or(0), path)
        }
        (None, _, path) => (0, path),
    };
    sim.rewind_to(tick)?;
    sim.submit(journal)?;
    let watch = Some(sim.world.new_watch(*column, number));
    sim.world.trace = Some(Box::new(Trace { watch, is_restless: true, ..Trace::default() }));
    // However it ends, the writes up to there are known.
    _ = sim.run_ticks(1);
    let writes = sim
        .world
        .trace
        .take()
        .and_then(|trace| trace.watch)
        .map_or(Vec::new(), |watch| watch.writes);

    let read = |bytes: &Option<Vec<u8>>| {
        let value =
            kind.schema.read_stored(bytes.as_ref()?, &book.description().catalog.messages).ok()?;
        path.iter().try_fold(&value, |value, step| value.get(step)).map(Value::to_string)
    };
    let is_its = |Write { part, values: [before, after], .. }: &&Write| {
        *part == at && read(before) != read(after)
    };
    let writers: BTreeSet<_> = writes.iter().filter(is_its).map(|write| &*write.actor).collect();
    Ok(if writers.is_empty() { part.into() } else { Vec::from_iter(writers).join(" or ") })
}

/// The entity counter says little beside what was spawned.
fn first_difference(left: &Snapshot, right: &Snapshot) -> Result<Option<Difference>> {
    let diff = left.diff(right)?;
    Ok(diff.iter().find(|each| each.subject != Subject::Simulation).or_else(|| diff.iter().next()))
}
