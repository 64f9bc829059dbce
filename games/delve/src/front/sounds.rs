//! What is heard.

use tickwright::engine::{Audio, Cue, Sound};
use tickwright::prelude::*;
use tickwright::scene::Assets;
use tickwright::{Bus, Shared};

use crate::heroes::{Dashed, Wounded};
use crate::loot::Gained;
use crate::monsters::Slain;
use crate::quest::Advanced;
use crate::weapons::{Blast, Fired};

pub const EFFECTS: &str = "effects";
pub const MUSIC: &str = "music";
/// A bomb kills hundreds at once, so only one death in so many is heard.
const DEATHS_A_SOUND: u64 = 5;
/// In tiles: from how far a blast or a death is heard.
const EARSHOT: f32 = 40.0;

/// Starts the music, and gives the events on a bus their sounds. Of what heroes do, only the listener's is heard.
pub async fn connect(
    audio: &Audio,
    assets: &Assets,
    bus: &Bus,
    listener: Shared<Option<Entity>>,
) -> Result {
    let load = async |name| Sound::load(assets, &format!("sounds/{name}.wav")).await;
    let cue = async |name, volume| load(name).await.map(|sound| sound.on(EFFECTS).volume(volume));
    audio.play(&load("music").await?.on(MUSIC).volume(0.5).looped().fade_in(2.0))?;

    let if_own =
        move |hero: Option<Entity>, cue: &Cue| (hero == listener.get()).then(|| cue.clone());
    let (shot, own) = (cue("shot", 0.25).await?, if_own.clone());
    audio.play_on(bus, move |event: &Event<Fired>| own(event.sender, &shot));
    let (dash, own) = (cue("dash", 0.5).await?, if_own.clone());
    audio.play_on(bus, move |event: &Event<Dashed>| own(event.sender, &dash));
    let (hurt, own) = (cue("hurt", 0.5).await?, if_own.clone());
    audio.play_on(bus, move |event: &Event<Wounded>| own(event.target, &hurt));
    let (coin, loot) = (cue("coin", 0.25).await?, cue("loot", 0.4).await?);
    audio.play_on(bus, move |event: &Event<Gained>| {
        if_own(event.target, if event.data.0.name() == "coin" { &coin } else { &loot })
    });

    let fanfare = cue("fanfare", 0.9).await?;
    audio.play_on(bus, move |_: &Event<Advanced>| Some(fanfare.clone()));
    let blast = cue("blast", 1.0).await?;
    audio.play_on(bus, move |event: &Event<Blast>| {
        Some(from(event.place, &blast).volume(event.radius / 8.0))
    });
    let slain = cue("slain", 0.35).await?;
    audio.play_on(bus, move |event: &Event<Slain>| {
        event.sender?.number().is_multiple_of(DEATHS_A_SOUND).then(|| from(event.place, &slain))
    });
    Ok(())
}

fn from(place: Vec2, cue: &Cue) -> Cue {
    cue.clone().at(place.extend(0.0).as_dvec3(), EARSHOT)
}
