//! `check`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use super::arguments::Check;
use super::report::{Verdict, difference};
use super::{Game, interrupt, progress};
use crate::{Checker, Error, ErrorKind, Result, Value};

pub fn check(game: &Game, options: &Check) -> Result<Verdict> {
    if let Some(file) = &options.join_late {
        return join_late(game, file).map(|()| Verdict::Success);
    }
    let mut checker = Checker::new(&mut options.start.simulation(&options.start.levels(game, 1))?)?;
    if options.allow_nan {
        checker = checker.allow_nan();
    }
    let mut bots = game.test_bots(checker.simulation().world());
    let speed = progress::run_ticks(options.ticks, |count| {
        let start = checker.simulation().tick();
        checker.run_ticks(&mut bots, count)?;
        Ok(checker.simulation().tick().saturating_sub(start))
    })?;
    let finding = checker.try_late_joins(ask_fresh_process);
    if !matches!(finding, Ok(Some(_))) {
        interrupt::check_none("the check", checker.simulation())?;
    }
    let finding = finding?;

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

/// Starts this program again, with the same arguments. The question and the answer go through a
/// file, since a game may print what it likes.
#[expect(clippy::disallowed_methods, reason = "it passes the command line on")]
fn ask_fresh_process(question: &[u8]) -> Result<Vec<u8>> {
    if interrupt::has_come() {
        return Err(cannot_ask(io::ErrorKind::Interrupted.into()));
    }
    let folder = tempfile::tempdir().map_err(cannot_ask)?;
    let file = folder.path().join("late-join");
    fs::write(&file, question).map_err(cannot_ask)?;

    let mut command = Command::new(env::current_exe().map_err(cannot_ask)?);
    command.args(env::args_os().skip(1)).arg("--join-late").arg(&file);
    let output = command.stdin(Stdio::null()).stdout(Stdio::null()).output().map_err(cannot_ask)?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let ending = format!("it ended with {}: {}", output.status, said.trim());
        return Err(cannot_ask(io::Error::other(ending)));
    }
    fs::read(&file).map_err(cannot_ask)
}

/// What that process does. Like a player who joins, it loads no level.
fn join_late(game: &Game, file: &Path) -> Result {
    let question = fs::read(file).map_err(cannot_ask)?;
    let answer = Checker::join_late(game.levels().rules, &question)?;
    fs::write(file, answer).map_err(cannot_ask)
}

fn cannot_ask(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format_args!("cannot try the game in a fresh process: {cause}"))
}
