//! Ctrl-C and SIGTERM stop a run at a tick, and its files are written.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, ExitCode, Output, Stdio};
use std::time::Duration;

use tickwright::{Ending, Game, Replay, Rules, Save, Tick};

/// Makes this program the game. With `slow`, it says when it is under way, and its ticks take a while.
pub const PACE: &str = "SIGNALS_PACE";
/// It is over a minute at the slow pace, so a run that takes no notice of a signal still ends.
const TICKS: &str = "--ticks 20000";

pub fn game(pace: &str) -> ExitCode {
    let is_slow = pace == "slow";
    let rules = Rules::new().system(move |tick: Tick| {
        if is_slow && tick.number() == 3 {
            eprintln!("under way");
        }
        if is_slow {
            std::thread::sleep(Duration::from_millis(4));
        }
    });
    Game::new("endless", rules, "name = 'one'").run()
}

fn program(folder: &Path, line: &str, pace: &str) -> Command {
    let mut program = Command::new(std::env::current_exe().unwrap());
    program.args(line.split(' ')).env(PACE, pace).current_dir(folder).stdin(Stdio::null());
    program
}

fn interrupt(folder: &Path, line: &str, signal: &str) -> Output {
    signal_once_under_way(program(folder, line, "slow"), signal)
}

fn signal_once_under_way(mut program: Command, signal: &str) -> Output {
    let mut child = program.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(log.any(|line| line.unwrap() == "under way"), "{program:?}");
    let sent = Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap();
    assert!(sent.success());
    child.wait_with_output().unwrap()
}

fn saved(folder: &Path) -> Save {
    let save = Save::read(folder.join("end.save")).expect("the save is written");
    assert!((4..19000).contains(&save.header().tick), "{}", save.header().tick);
    save
}

pub fn a_signal_stops_a_run_at_a_tick_and_its_files_are_written() {
    for (command, signal) in [
        ("--headless --save end.save", "-INT"),
        ("--headless --save end.save", "-TERM"),
        ("--screenshot seen.png --size 64x64 --save end.save", "-TERM"),
        ("serve --listen 127.0.0.1:0 --checkpoint end.save", "-TERM"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let output = interrupt(folder.path(), &format!("{command} {TICKS} --record r"), signal);
        assert!(output.status.success(), "{command}: {output:?}");
        let mut replay = Replay::open(folder.path().join("r")).unwrap();
        assert!(matches!(replay.ending(), Ending::Complete), "{command}");
        let hash = saved(folder.path()).snapshot().hash().unwrap();
        assert_eq!(replay.last_hash(0).unwrap(), hash, "{command}");
    }

    let folder = tempfile::tempdir().unwrap();
    let line = format!("--headless --console {TICKS} --save end.save");
    assert!(interrupt(folder.path(), &line, "-INT").status.success());
    saved(folder.path());
}

pub fn a_replay_or_a_check_that_is_interrupted_has_not_passed() {
    let folder = tempfile::tempdir().unwrap();
    let line = format!("--headless {TICKS} --record r");
    assert!(program(folder.path(), &line, "quick").output().unwrap().status.success());
    for line in ["replay r --headless --save end.save", &format!("check {TICKS}")] {
        let output = interrupt(folder.path(), line, "-TERM");
        assert_eq!(output.status.code(), Some(2), "{line}: {output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("interrupted at tick"));
    }
    saved(folder.path());
}

pub fn a_run_under_nohup_outlasts_a_hang_up() {
    let folder = tempfile::tempdir().unwrap();
    let mut nohup = Command::new("nohup");
    nohup.arg(std::env::current_exe().unwrap()).env(PACE, "slow").current_dir(&folder);
    nohup.args("--headless --ticks 200 --save end.save".split(' '));
    assert!(signal_once_under_way(nohup, "-HUP").status.success());
    assert_eq!(saved(folder.path()).header().tick, 200);
}
