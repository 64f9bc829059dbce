//! What is heard.

use tickwright::Bus;
use tickwright::engine::{Audio, Sound};
use tickwright::prelude::*;
use tickwright::scene::Assets;

use crate::heroes::{Dashed, Wounded};
use crate::loot::Gained;
use crate::monsters::Slain;
use crate::quest::Advanced;
use crate::weapons::{Blast, Fired};

pub const EFFECTS: &str = "effects";
pub const MUSIC: &str = "music";
/// A bomb kills hundreds at once, so only one death in so many is heard.
const DEATHS_A_SOUND: u64 = 5;

/// Starts the music, and gives the events on a bus their sounds.
pub async fn connect(audio: &Audio, assets: &Assets, bus: &Bus) -> Result {
    let load = async |name| Sound::load(assets, &format!("sounds/{name}.wav")).await;
    let cue = async |name, volume| load(name).await.map(|sound| sound.on(EFFECTS).volume(volume));
    audio.play(&load("music").await?.on(MUSIC).volume(0.5).looped().fade_in(2.0))?;

    let shot = cue("shot", 0.2).await?;
    audio.play_on(bus, move |_: &Event<Fired>| Some(shot.clone()));
    let dash = cue("dash", 0.5).await?;
    audio.play_on(bus, move |_: &Event<Dashed>| Some(dash.clone()));
    let hurt = cue("hurt", 0.5).await?;
    audio.play_on(bus, move |_: &Event<Wounded>| Some(hurt.clone()));
    let fanfare = cue("fanfare", 0.9).await?;
    audio.play_on(bus, move |_: &Event<Advanced>| Some(fanfare.clone()));
    let blast = cue("blast", 1.0).await?;
    audio.play_on(bus, move |event: &Event<Blast>| Some(blast.clone().volume(event.radius / 10.0)));
    let slain = cue("slain", 0.25).await?;
    audio.play_on(bus, move |event: &Event<Slain>| {
        event.sender?.number().is_multiple_of(DEATHS_A_SOUND).then(|| slain.clone())
    });
    let (coin, loot) = (cue("coin", 0.25).await?, cue("loot", 0.4).await?);
    audio.play_on(bus, move |event: &Event<Gained>| {
        Some(if event.data.0.name() == "coin" { coin.clone() } else { loot.clone() })
    });
    Ok(())
}
