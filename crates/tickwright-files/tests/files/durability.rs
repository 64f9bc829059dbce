//! A save is whole whatever happens while the next is written. Each test runs again as its own
//! child, which does the writing.

#![expect(clippy::disallowed_methods, reason = "variables set the tests up")]
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tickwright_core::*;
use tickwright_files::{Ending, Recording, Replay, Save, Slots};

use crate::{assert_says, zoo};

/// Where the child is to work, if this is one.
fn child_folder() -> Option<PathBuf> {
    std::env::var_os("TICKWRIGHT_TEST_CHILD").map(PathBuf::from)
}

/// Runs the present test again, after a line of shell.
fn child(launcher: &[&str], script: &str, folder: &Path) -> Command {
    let (program, test) = (std::env::current_exe().unwrap(), std::thread::current());
    let mut child = Command::new(launcher[0]);
    child.args(&launcher[1..]).args(["-c", &format!("{script} exec \"$0\" \"$@\"")]).arg(program);
    child
        .args(["--exact", test.name().unwrap(), "--nocapture"])
        .env("TICKWRIGHT_TEST_CHILD", folder);
    child
}

fn passes(mut child: Command) {
    let output = child.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
}

/// About a megabyte that does not compress.
fn large() -> Simulation {
    let mut sim = zoo::start();
    for _ in 0..60_000 {
        let place = zoo::Place([0.0; 2].map(|_| sim.world_mut().random().float() as f32).into());
        sim.spawn(place).unwrap();
    }
    sim.run_ticks(1).unwrap();
    sim
}

fn files(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_kill_while_saving_leaves_a_whole_save() -> Result {
    if let Some(folder) = child_folder() {
        let save = Save::new(&mut large());
        // It ends by itself, should nothing kill it.
        return (0..2000)
            .try_for_each(|_| save.write(folder.join("a.save")).inspect(|()| println!("\nsaved")));
    }
    let (folder, hash) = (tempfile::tempdir().unwrap(), large().hash());
    let mut killed_in_writing = 0;
    for attempt in 0.. {
        assert!(attempt < 200, "no kill came in the middle of a write");
        let mut child = child(&["sh"], "", folder.path()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "saved"));
        let whole = 1 + killed_in_writing;
        while files(folder.path()) == whole && child.try_wait().unwrap().is_none() {}
        child.kill().and(child.wait()).unwrap();
        assert_eq!(Save::read(folder.path().join("a.save"))?.snapshot().hash()?, hash);
        killed_in_writing = files(folder.path()) - 1;
        if killed_in_writing == 3 {
            break;
        }
    }

    // What the dead left goes once it is old.
    for file in fs::read_dir(&folder).unwrap() {
        fs::File::open(file.unwrap().path()).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    Save::new(&mut zoo::start()).write(folder.path().join("a.save"))?;
    assert_eq!(files(folder.path()), 1);
    Ok(())
}

/// Saves, fails to save over that, and records until there is no room.
fn run_out_of_room(folder: &Path, cause: &str) -> Result {
    let (path, mut sim) = (folder.join("a.save"), zoo::busy());
    Save::new(&mut sim).write(&path)?;
    assert_says(Save::new(&mut large()).write(&path), &["a.save: cannot write the save", cause]);
    assert_eq!((Save::read(&path)?.snapshot().hash()?, files(folder)), (sim.hash(), 1));

    let (path, mut sim) = (folder.join("a.replay"), zoo::start());
    Recording::new().to_file(&path, &mut sim)?.finish(&mut sim)?;
    let finished = fs::read(&path).unwrap();
    assert_says(Recording::new().to_file(&path, &mut large()), &["a.replay: cannot write", cause]);
    assert!(fs::read(&path).unwrap() == finished && files(folder) == 2);

    let recorder = Recording::new().keyframe_interval(10).to_file(&path, &mut sim)?;
    zoo::play(&mut sim, 1000);
    assert!(recorder.failure().is_some());
    assert_says(recorder.finish(&mut sim), &["a.replay: cannot write", cause]);
    let (mut player, mut played) = Replay::open(&path)?.play(zoo::rules())?;
    assert!(player.run_ticks(&mut played, u64::MAX)? > 50);
    assert!(matches!(player.replay().ending(), Ending::Unfinished));
    assert!(fs::read(folder.join("a-old.replay")).unwrap() == finished);
    Ok(())
}

/// The disk is a small file system in a namespace of the child's own. Where the system does not
/// allow one, a limit on the size of files makes the same writes fail part of the way through.
#[test]
fn a_full_disk_leaves_the_old_save_whole_and_the_game_running() -> Result {
    if let Some(folder) = child_folder() {
        return run_out_of_room(&folder, &std::env::var("CAUSE").unwrap());
    }
    let (folder, unshare) =
        (tempfile::tempdir().unwrap(), ["unshare", "--map-root-user", "--mount", "sh"]);
    let mount = "mount -t tmpfs -o size=128k none \"$TICKWRIGHT_TEST_CHILD\" &&";
    let can_mount = child(&unshare, &format!("{mount} exit 0 ||  exit 1;"), folder.path()).output();
    passes(match can_mount.is_ok_and(|output| output.status.success()) {
        true => child(&unshare, &format!("{mount} CAUSE='No space left'"), folder.path()),
        false => {
            child(&["sh"], "trap '' XFSZ; ulimit -f 256; CAUSE='File too large'", folder.path())
        }
    });
    Ok(())
}

#[test]
fn a_save_keeps_a_link_and_replaces_only_a_file() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let [file, link, socket] = ["file", "link", "socket"].map(|name| folder.path().join(name));
    let save = Save::new(&mut zoo::start());
    fs::write(&file, "")
        .and(fs::set_permissions(&file, PermissionsExt::from_mode(0o640)))
        .and(symlink(&file, &link))
        .unwrap();
    save.write(&link)?;
    assert!(link.is_symlink() && Save::read(&file).is_ok());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    [folder.path(), &socket]
        .iter()
        .for_each(|path| assert_says(save.write(path), &["not an ordinary file"]));
    fs::set_permissions(&file, PermissionsExt::from_mode(0o440)).unwrap();
    assert_says(save.write(&file), &["read-only"]);
    Ok(())
}

#[test]
fn a_games_slots_are_in_the_users_data_folder() -> Result {
    if child_folder().is_some() {
        return Slots::for_game("../zoo")?.save("quick", &Save::new(&mut zoo::start()));
    }
    let folder = tempfile::tempdir().unwrap();
    passes(child(&["sh"], "XDG_DATA_HOME=\"$TICKWRIGHT_TEST_CHILD\"", folder.path()));
    Save::read(folder.path().join("%2E.%2Fzoo/saves/quick.save")).map(drop)
}
