//! `inspect`.

use std::path::Path;

use tickwright::cli::{Report, Verdict, print};
use tickwright::net::Secrets;
use tickwright::{Ending, Header, Replay, Result, Save, Segment, State, Value};

use crate::File;

/// The key under which a checkpoint keeps its players. In version 1 it has their tickets and tokens.
const ROSTER: &str = "tickwright.roster";
const LEFT_LEVEL: &str = ":tickwright::campaign::LeftLevel";

/// What is printed besides the usual.
#[derive(Clone, Copy)]
pub struct Shown {
    pub state: bool,
    pub secrets: bool,
}

pub fn inspect(path: &Path, shown: Shown, json: bool) -> Result<Verdict> {
    match File::open(path)? {
        File::Save(save) if shown.state && !shown.secrets && has_servers_secrets(&save)? => {
            let path = path.display();
            return Err(
                format!("{path} holds a server's secrets or a campaign's left levels; to print them, add `--secrets`").into()
            );
        }
        File::Save(save) if shown.state && !json => print(save.to_json()?.trim_end())?,
        File::Save(save) if shown.state => {
            describe_save(&save, shown)?.print_with_state(save.snapshot())?;
        }
        File::Save(save) => describe_save(&save, shown)?.print(json)?,
        File::Replay(_) if shown.state => {
            return Err(
                "a replay has many states; save one with `GAME replay FILE --to TICK --save OUT`"
                    .into(),
            );
        }
        File::Replay(mut replay) => {
            describe_replay(&mut replay, shown)?.print(json)?;
            if let Ending::Damaged(error) = replay.ending() {
                return Err(error.clone());
            }
        }
    }
    Ok(Verdict::Success)
}

/// Whether it is a checkpoint, or has the generator that players must not foresee. A level that a
/// campaign has left may have that too, in bytes that are not looked into.
fn has_servers_secrets(save: &Save) -> Result<bool> {
    let generator = format!("resource:{}", Secrets::name());
    let columns = save.snapshot().columns()?;
    let has_generator = columns.iter().any(|(label, _)| *label == generator);
    let has_left_levels =
        columns.iter().any(|(label, count)| label.ends_with(LEFT_LEVEL) && *count > 0);
    Ok(has_generator || has_left_levels || save.header().custom.contains_key(ROSTER))
}

fn envelope(kind: &str, format_version: u32, header: &Header, shown: Shown) -> Report {
    let Header { game, game_version, engine_version, tick_seconds, custom, .. } = header;
    let seconds = header.unix_time.and_then(|seconds| i64::try_from(seconds).ok());
    let time = seconds.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
    let mut report = Report::default();
    (report.row("kind", kind).row("format", format_version).row("engine", &**engine_version))
        .row("game", &**game)
        .row("version", *game_version)
        .row("fingerprint", header.fingerprint.to_string())
        .row("time", time.map(|time| time.to_string()))
        .row("level", &*header.level);
    if shown.secrets {
        report.row("seed", header.seed.to_string());
    } else {
        report.text("seed", "hidden; --secrets shows it").json("seed", Value::None);
    }
    report.row("tick_rate", (1e6 / tick_seconds).round() / 1e6);

    let mut custom = custom.clone();
    if let Some(data) = custom.get_mut(Header::LEVEL_DATA) {
        *data = format!("{} bytes", data.len() / 2);
    }
    if let Some(roster) = custom.get_mut(ROSTER).filter(|_| !shown.secrets) {
        *roster = "hidden".into();
    }
    report.json("custom", Value::map(custom.iter().map(|(key, text)| (key, (**text).into()))));
    custom.iter().for_each(|(key, text)| _ = report.text("custom", format_args!("{key}: {text}")));
    report
}

fn describe_save(save: &Save, shown: Shown) -> Result<Report> {
    let mut report = envelope("save", save.format_version(), save.header(), shown);
    let state = save.snapshot();
    report.row("tick", state.tick()).row("entities", state.entity_count()? as u64);
    report.row("hash", state.hash()?.to_string());
    if let Some(file) = save.level_file() {
        report.row("level_file", file);
    }
    let columns = state.columns()?;
    for (label, count) in &columns {
        report.prose(format_args!("{count:>9}  {}", label.escape_debug()));
    }
    report.json(
        "columns",
        Value::map(columns.into_iter().map(|(label, count)| (label, (count as u64).into()))),
    );
    Ok(report)
}

fn describe_replay(replay: &mut Replay, shown: Shown) -> Result<Report> {
    let header = replay.segments()[0].header();
    let mut report = envelope("replay", replay.format_version(), header, shown);
    let last = replay.segments().len() - 1;
    let (tick, keyframe) = (
        replay.segments()[last].last_tick(),
        replay.segments()[last].keyframes().max().unwrap_or(0),
    );
    // Entities are counted where the whole state is, which is the end if the recording was finished.
    let entities = replay
        .state(last, keyframe)?
        .map(|state| state.entity_count())
        .transpose()?
        .map(|count| count as u64);
    report.row("tick", tick).json("entities", entities).json("entities_at", keyframe);
    entities
        .iter()
        .for_each(|count| _ = report.text("entities", format_args!("{count} at tick {keyframe}")));
    report.row("hash", replay.last_hash(last)?.to_string());
    report.row("complete", matches!(replay.ending(), Ending::Complete));

    let mut describe = |segment: &Segment| {
        let (Header { level, tick: first, .. }, last) = (segment.header(), segment.last_tick());
        let keyframes = segment.keyframes().count() as u64;
        report.text(
            "segment",
            format_args!("{level}, ticks {first} to {last}, keyframes: {keyframes}"),
        );
        Value::map([
            ("level", (**level).into()),
            ("from", (*first).into()),
            ("to", last.into()),
            ("keyframes", keyframes.into()),
        ])
    };
    let segments = Value::List(replay.segments().iter().map(&mut describe).collect());
    report.json("segments", segments);
    Ok(report)
}
