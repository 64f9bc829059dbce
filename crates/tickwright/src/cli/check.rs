//! `check`.

use super::arguments::Check;
use super::report::{Verdict, difference};
use super::{Game, progress};
use crate::{Checker, Error, Result, Value};

pub fn check(game: &Game, options: &Check) -> Result<Verdict> {
    let mut checker = Checker::new(&mut options.start.simulation(&options.start.levels(game, 1))?)?;
    if options.allow_nan {
        checker = checker.allow_nan();
    }
    let (mut bots, mut finding) = (game.local(checker.simulation().world()), None);
    let speed = progress::run_ticks(options.ticks, |count| {
        let start = checker.simulation().tick();
        finding = checker.run_ticks(&mut bots, count)?;
        Ok(checker.simulation().tick().saturating_sub(start))
    })?;

    let mut report = game.summary(checker.hash(), checker.simulation(), speed, 1);
    report.row("passed", finding.is_none());
    if let Some(finding) = &finding {
        let found = Value::map([
            ("trial", format!("{:?}", finding.trial).to_lowercase().into()),
            ("tick", finding.tick.into()),
            ("system", finding.system.clone().into()),
            ("difference", finding.difference.as_ref().map(difference).into()),
            ("failure", finding.failure.as_ref().map(Error::to_string).into()),
        ]);
        report.prose(finding).json("finding", found);
    }
    report.print(options.json)?;
    Ok(if finding.is_none() { Verdict::Success } else { Verdict::Difference })
}
