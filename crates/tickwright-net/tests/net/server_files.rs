//! A server's checkpoint and replay: who may write them, what they give away, and their failing.

use std::time::{Duration, UNIX_EPOCH};

use sha2::{Digest, Sha256};
use tickwright_files::{Ending, Recording, Replay, Save};

use crate::table::*;

const ROSTER: &str = "tickwright.roster";

fn roster(checkpoint: &Save) -> Vec<u8> {
    hex::decode(&checkpoint.header().custom[ROSTER]).unwrap()
}

fn has(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

/// The ticket of a checkpoint's only player, from among the bytes that the player was sent.
fn ticket(guest: &Guest, checkpoint: &Save) -> u128 {
    // It follows the version, the round and the count of members.
    let digest = &roster(checkpoint)[16..32];
    let received = guest.received.lock().unwrap();
    let ticket = received.windows(16).find(|bytes| &Sha256::digest(bytes)[..16] == digest);
    u128::from_bytes(ticket.expect("the checkpoint has the digest of a ticket")).unwrap()
}

/// As versions 1 and 2 have a player in the first seat.
fn roster_of_one(version: u32, ticket: u128, token: &str) -> Vec<u8> {
    let seats = vec![(Seat(0), None::<u8>)];
    if version == 1 {
        let standing = (seats, Some(token.to_owned()), true, 0u64);
        return (version, 0u32, vec![(ticket, standing, true)]).to_bytes();
    }
    let ticket_digest = u128::from_bytes(&Sha256::digest(ticket.to_bytes())[..16]).unwrap();
    let token_digest: [u8; 32] = Sha256::digest(token).into();
    let standing = (seats, Some(token_digest), true, 0u64);
    (version, 0u32, vec![(ticket_digest, standing, true)]).to_bytes()
}

#[test]
fn a_checkpoint_has_neither_a_ticket_nor_a_token() {
    let mut table = Table::yard(Mode::State, 0.0);
    table.seat(table.joining().token("open sesame"));
    let checkpoint = table.server.checkpoint();
    assert!(!has(&roster(&checkpoint), b"open sesame"));
    assert!(!has(&roster(&checkpoint), &ticket(&table.guests[0], &checkpoint).to_le_bytes()));
}

#[test]
fn a_ticket_or_a_token_brings_a_player_back_under_a_roster_of_any_version() -> Result {
    let tokens = Tokens::new(&[1; 16])?;
    let token = tokens.issue("Ada", UNIX_EPOCH + Duration::from_secs(1 << 33));
    for (version, is_by_token) in (1..=3u32).flat_map(|version| [(version, false), (version, true)])
    {
        let mut table =
            Table::new(hosting(Mode::State).require_token(tokens.clone()), start(rules(), 0));
        table.seat(table.joining().token(&token));
        let own_walker = walker(table.world(), Seat(0));
        let mut checkpoint = table.server.checkpoint();
        if version < 3 {
            let old_roster = roster_of_one(version, ticket(&table.guests[0], &checkpoint), &token);
            checkpoint.custom_mut().insert(ROSTER.into(), hex::encode(old_roster));
        }

        let mut resumed = hosting(Mode::State).keys(Secrets::with_key([8; 32])).resume(&checkpoint);
        if is_by_token {
            resumed = resumed.require_token(tokens.clone());
            table.guests.clear();
        }
        table.server = resumed.start(checkpoint.restore(rules())?, table.network.server())?;
        if is_by_token {
            table.seat(table.joining().token(&token));
        }
        // A stranger would get the next seat, since this one is kept for its player.
        table.until(|table| !table.server.remote().stats().players.is_empty());
        table.run(1.0);
        assert_eq!(table.guests[0].seat(), Seat(0), "version {version}, by token: {is_by_token}");
        assert_eq!(walker(table.world(), Seat(0)), own_walker);
    }
    Ok(())
}

#[test]
fn a_checkpoint_has_one_writer_and_replaces_only_a_save() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let [path, level] = ["match.save", "level.toml"].map(|name| folder.path().join(name));
    let serve = |path: &std::path::Path| {
        hosting(Mode::State).checkpoints(path, 1.0).start(start(rules(), 0), in_process().0)
    };
    std::fs::write(&level, "name = 'mine'").unwrap();
    assert_says(serve(&level), &["level.toml", "is not a save"]);
    assert_says(serve(&folder.path().join("no/such")), &["cannot write the checkpoint"]);

    let mut first = serve(&path)?;
    assert_says(serve(&path), &["match.save", "is writing it"]);
    assert_says(Save::new(&mut start(rules(), 0)).write(&path), &["is writing it"]);
    first.close()?;
    serve(&path)?.close()?;
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);
    Ok(())
}

#[test]
fn recording_twice_to_one_path_leaves_two_whole_replays() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Table::yard(Mode::State, 0.0);
    let mut hashes = Vec::new();
    for _ in 0..2 {
        table.server.record(Recording::new(), folder.path().join("a.replay"))?;
        table.run(2.0);
        hashes.push(table.server.simulation_mut().hash());
    }
    table.server.close()?;
    for (name, hash) in ["a.replay", "a-old.replay"].into_iter().zip(hashes.into_iter().rev()) {
        let mut replay = Replay::open(folder.path().join(name))?;
        assert!(matches!(replay.ending(), Ending::Complete), "{:?}", replay.ending());
        assert_eq!(replay.last_hash(0)?, hash);
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_running_server_does_not_wait_for_a_recording_to_be_opened() -> Result {
    for has_a_recording in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let mut table = Table::yard(Mode::State, 0.0);
        if has_a_recording {
            table.server.record(Recording::new(), folder.path().join("a.replay"))?;
        }
        table.run(0.5);
        // A named pipe does not open until it has a reader.
        let pipe = folder.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let (has_run, news) = std::sync::mpsc::channel();
        let disk = std::thread::spawn({
            let pipe = pipe.clone();
            move || {
                let has_run = news.recv_timeout(Duration::from_secs(20)).is_ok();
                (has_run, std::fs::read(pipe).unwrap())
            }
        });

        table.server.record(Recording::new(), &pipe)?;
        table.run(0.5);
        _ = has_run.send(());
        table.server.close()?;
        let (has_run, bytes) = disk.join().unwrap();
        assert!(has_run, "the ticks waited for the file");
        assert!(matches!(Replay::from_bytes(bytes)?.ending(), Ending::Complete));
    }
    Ok(())
}

#[test]
fn a_refused_path_is_an_error_before_the_server_runs_and_in_its_stats_afterwards() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let [level, replay] = ["level.toml", "a.replay"].map(|name| folder.path().join(name));
    std::fs::write(&level, "name = 'mine'").unwrap();
    let mut server = hosting(Mode::State).start(start(rules(), 0), in_process().0)?;
    assert_says(server.record(Recording::new(), &level), &["level.toml", "is not a replay"]);

    let mut table = Table::yard(Mode::State, 0.0);
    table.run(0.5);
    let failure = |table: &Table| table.server.remote().stats().recording_failure;
    for _ in 0..2 {
        table.server.record(Recording::new(), &level)?;
        // The file is opened on another thread, which a virtual clock cannot hurry.
        let shown = (0..10_000).find_map(|_| {
            std::thread::sleep(Duration::from_millis(1));
            table.frame();
            failure(&table)
        });
        assert_says(shown.map_or(Ok(()), Err), &["level.toml", "is not a replay"]);

        table.server.record(Recording::new(), &replay)?;
        table.run(2.0);
        assert!(failure(&table).is_none());
    }
    table.server.close()?;
    assert_eq!(std::fs::read_to_string(&level).unwrap(), "name = 'mine'");
    Ok(())
}

#[cfg(all(feature = "metrics", unix))]
mod health {
    use std::io::{Read, Write};
    use std::os::fd::AsRawFd;

    use super::*;

    /// Asks for a page, and keeps the server turning until the answer has come.
    fn get(table: &mut Table, page: &MetricsPage, path: &'static str) -> String {
        let address = page.address();
        let request = std::thread::spawn(move || {
            let mut stream = std::net::TcpStream::connect(address).unwrap();
            write!(stream, "GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").unwrap();
            let mut answer = String::new();
            stream.read_to_string(&mut answer).unwrap();
            answer
        });
        while !request.is_finished() {
            table.frame();
            std::thread::sleep(Duration::from_millis(1));
        }
        request.join().unwrap()
    }

    /// Files are written on another thread, which a virtual clock cannot hurry.
    #[track_caller]
    fn await_health(table: &mut Table, page: &MetricsPage, status: &str, text: &str) {
        let mut answer = String::new();
        for _ in 0..3000 {
            answer = get(table, page, "/health");
            if answer.contains(status) && answer.ends_with(text) {
                return;
            }
        }
        panic!("never {text}: {answer}");
    }

    #[test]
    fn checkpoints_that_fail_show_until_one_is_written() -> Result {
        let home = tempfile::tempdir().unwrap();
        let [folder, away] = ["disk", "unplugged"].map(|name| home.path().join(name));
        std::fs::create_dir(&folder).unwrap();
        let hosting = hosting(Mode::State).checkpoints(folder.join("match.save"), 0.1);
        let mut table = Table::new(hosting, start(rules(), 0));
        let page = MetricsPage::listen("127.0.0.1:0".parse().unwrap(), table.server.remote())?;

        std::fs::rename(&folder, &away).unwrap();
        await_health(&mut table, &page, " 503 ", "checkpoints are failing\n");
        assert!(get(&mut table, &page, "/metrics").contains("tickwright_checkpoint_failing 1\n"));

        std::fs::rename(&away, &folder).unwrap();
        await_health(&mut table, &page, " 200 ", "ok\n");
        let metrics = get(&mut table, &page, "/metrics");
        assert!(metrics.contains("tickwright_checkpoint_failing 0\n"));
        let failures =
            |line: &str| line.strip_prefix("tickwright_failed_checkpoints_total ")?.parse().ok();
        assert!(metrics.lines().find_map(failures) > Some(0u64), "{metrics}");
        Ok(())
    }

    #[test]
    fn a_disk_that_stalls_holds_up_no_tick_and_shows_and_loses_nothing() -> Result {
        let mut table = Table::new(hosting(Mode::State), start(rules(), 400));
        let page = MetricsPage::listen("127.0.0.1:0".parse().unwrap(), table.server.remote())?;
        table.run(1.0);
        // Nobody reads the pipe yet, so it takes no more than its buffer.
        let (mut reader, writer) = std::io::pipe().unwrap();
        let path = format!("/dev/fd/{}", writer.as_raw_fd());
        table.server.record(Recording::new().keyframe_interval(10), path)?;
        await_health(&mut table, &page, " 503 ", "the disk has stalled\n");
        // The recording's thread has opened the path by now, so the pipe ends when that closes it.
        drop(writer);
        assert!(get(&mut table, &page, "/metrics").contains("tickwright_disk_stalled 1\n"));

        let disk = std::thread::spawn(move || {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).map(|_| bytes)
        });
        await_health(&mut table, &page, " 200 ", "ok\n");
        table.server.close()?;
        let replay = Replay::from_bytes(disk.join().unwrap().unwrap())?;
        assert!(matches!(replay.ending(), Ending::Complete), "{:?}", replay.ending());
        let tick = table.server.simulation().tick();
        assert!(replay.segments()[0].keyframes().count() < (tick as usize - 500) / 10);
        let (mut playback, mut played) = replay.play(rules())?;
        playback.run_ticks(&mut played, u64::MAX)?;
        assert_eq!(played.hash(), table.server.simulation_mut().hash());
        Ok(())
    }

    #[test]
    fn a_recording_that_has_failed_shows() -> Result {
        let mut table = Table::yard(Mode::State, 0.0);
        let page = MetricsPage::listen("127.0.0.1:0".parse().unwrap(), table.server.remote())?;
        let (reader, writer) = std::io::pipe().unwrap();
        table.server.record(Recording::new(), format!("/dev/fd/{}", writer.as_raw_fd()))?;
        drop(reader);
        await_health(&mut table, &page, " 503 ", "recording has failed\n");
        assert!(get(&mut table, &page, "/metrics").contains("tickwright_recording_failed 1\n"));
        Ok(())
    }
}
