//! `rooms`, and asking the hub for a quick match.

use super::arguments::Rooms;
use super::players::Frames;
use super::report::{Report, Verdict};
use super::{Game, interrupt};
use crate::net::{Found, Matchmaker, RoomListing};
use crate::{Result, Value};

pub(super) fn list(game: &Game, options: &Rooms) -> Result<Verdict> {
    let matchmaker = Matchmaker::new(game.connect_to_hub()?, &game.joining());
    let rooms = wait_for(matchmaker, |matchmaker| matchmaker.rooms().map(<[_]>::to_vec))?;
    let mut report = Report::default();
    for RoomListing { code, title, level, players, seats, is_in_lobby, .. } in &rooms {
        let stage = if *is_in_lobby { "waiting to start" } else { "playing" };
        report.text(
            &code.to_string(),
            format_args!("{players} of {seats}, {level}, {stage}  {title}"),
        );
    }
    if rooms.is_empty() {
        report.prose("There is no public room.");
    }
    report
        .json("rooms", Value::List(rooms.into_iter().map(as_json).collect()))
        .print(options.json)?;
    Ok(Verdict::Success)
}

fn as_json(room: RoomListing) -> Value {
    Value::map([
        ("code", room.code.to_string().into()),
        ("title", room.title.into()),
        ("level", room.level.into()),
        ("players", u32::from(room.players).into()),
        ("seats", u32::from(room.seats).into()),
        ("in_lobby", room.is_in_lobby.into()),
    ])
}

pub(super) fn quick_match(game: &Game) -> Result<Found> {
    let mut matchmaker = Matchmaker::new(game.connect_to_hub()?, &game.joining());
    matchmaker.quick_match();
    wait_for(matchmaker, |matchmaker| matchmaker.found().cloned())
}

fn wait_for<T>(mut matchmaker: Matchmaker, answer: impl Fn(&Matchmaker) -> Option<T>) -> Result<T> {
    let mut frames = Frames::begin();
    while !interrupt::has_come() {
        matchmaker.advance(frames.wait())?;
        if let Some(answer) = answer(&matchmaker) {
            return Ok(answer);
        }
    }
    Err("it was interrupted before the hub had answered".into())
}
