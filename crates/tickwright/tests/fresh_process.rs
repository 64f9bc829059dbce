//! `check` finds what only a process that joins late can show. A game reads the arguments of its
//! process, so this program starts itself again as one.

#![expect(clippy::disallowed_methods, reason = "what depends on the process is the fault")]

use std::process::{Command, ExitCode};
use std::sync::OnceLock;

use tickwright::Game;
use tickwright::prelude::*;

/// Makes this the game, and says which fault it has.
const FAULT: &str = "CHECKED_FAULT";

#[derive(State, Clone, Default)]
struct Age(u64);

fn sound(tick: Tick, mut age: ResMut<Age>) {
    // What a game prints must not get into the answer.
    println!("tick {}", tick.number());
    age.0 += 1;
}

fn keeps_its_first_tick(tick: Tick, mut age: ResMut<Age>) {
    static FIRST: OnceLock<u64> = OnceLock::new();
    age.0 = tick.number() - FIRST.get_or_init(|| tick.number());
}

fn keeps_a_late_tick(tick: Tick, mut age: ResMut<Age>) {
    static FIRST: OnceLock<u64> = OnceLock::new();
    if tick.number() >= 90 {
        age.0 = *FIRST.get_or_init(|| tick.number());
    }
}

fn counts_on_an_earlier_tick(tick: Tick, mut age: ResMut<Age>) {
    static LIMIT: OnceLock<u64> = OnceLock::new();
    match tick.number() {
        3 => _ = LIMIT.set(7),
        70 => age.0 = *LIMIT.get().expect("it was set"),
        _ => {}
    }
}

fn reads_its_process(mut age: ResMut<Age>) {
    age.0 = std::process::id().into();
}

fn main() -> std::io::Result<ExitCode> {
    if let Ok(fault) = std::env::var(FAULT) {
        let rules = Rules::new().resource(Age(0)).system(sound);
        let rules = match &*fault {
            "keeps_its_first_tick" => rules.system(keeps_its_first_tick),
            "keeps_a_late_tick" => rules.system(keeps_a_late_tick),
            "counts_on_an_earlier_tick" => rules.system(counts_on_an_earlier_tick),
            "reads_its_process" => rules.system(reads_its_process),
            _ => rules,
        };
        return Ok(Game::new("aged", rules, "name = 'one'").run());
    }

    for (fault, exit, words) in [
        ("none", 0, "passed"),
        ("keeps_its_first_tick", 1, "resource `Age`: 1 against 0"),
        ("keeps_a_late_tick", 1, "resource `Age`: 90 against 96"),
        ("counts_on_an_earlier_tick", 1, "it was set"),
        ("reads_its_process", 1, "tick 0:"),
    ] {
        let mut game = Command::new(std::env::current_exe()?);
        let output = game.args(["check", "--ticks=100"]).env(FAULT, fault).output()?;
        let said = String::from_utf8_lossy(&output.stdout);
        assert_eq!(output.status.code(), Some(exit), "{fault}: {output:?}");
        assert!(said.contains(words), "{fault}: {said}");
        let blame = format!("`{fault}` gave another result in a fresh process");
        assert_eq!(said.contains(&blame), exit == 1, "{fault}: {said}");
    }
    a_replay_that_goes_astray_under_the_same_rules_exits_with_1()?;
    Ok(ExitCode::SUCCESS)
}

fn a_replay_that_goes_astray_under_the_same_rules_exits_with_1() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let run = |line: &str| {
        let mut game = Command::new(std::env::current_exe()?);
        game.args(line.split(' ')).env(FAULT, "reads_its_process").current_dir(&folder).output()
    };
    assert!(run("--headless --ticks 5 --record a.replay")?.status.success());
    let output = run("replay a.replay --headless --json")?;
    assert_eq!(output.status.code(), Some(1));
    let said = String::from_utf8_lossy(&output.stdout).replace(' ', "");
    for entry in
        ["\"verified\":false", "\"same_rules\":true", "\"first_bad_tick\":0", "\"count\":1"]
    {
        assert!(said.contains(entry), "no {entry} in {said}");
    }
    Ok(())
}
