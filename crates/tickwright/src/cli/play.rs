//! `play`.

use super::arguments::Play;
use super::report::{Verdict, remark};
use super::{Game, outputs, progress};
use crate::{Recording, Result};

pub fn play(game: &Game, options: &Play) -> Result<Verdict> {
    let Play { start, run, record, record_changes, ticks } = options;
    // A save can be carried on in place, since the old one stays whole until the new one is.
    outputs::check(&run.save, [&start.level, record])?;
    outputs::check(record, [&start.level, &start.load])?;
    let mut sim = game.start(start, run.threads())?;
    if !run.headless {
        remark("This build has no window, so bots play headless.");
    }

    let mut bots = game.local_bots(sim.world());
    let recording = Recording::new().with_changes(*record_changes);
    let recorder = record.as_ref().map(|path| recording.to_file(path, &mut sim)).transpose()?;
    let speed = progress::run_ticks(*ticks, |count| bots.run_ticks(&mut sim, count));
    // The replay of a run that failed leads up to the failure.
    let recorded = recorder.map_or(Ok(()), |recorder| recorder.finish(&mut sim));
    let speed = speed?;

    let saved = game.save(&mut sim, run);
    game.summary(sim.hash(), &sim, speed, run.threads()).print(run.json)?;
    saved.and(recorded).map(|()| Verdict::Success)
}
