//! What is heard.

use tickwright::Bus;
use tickwright::engine::{Audio, Sound};
use tickwright::physics::ContactBegan;
use tickwright::prelude::*;
use tickwright::scene::Assets;

use crate::runners::Jumped;
use crate::score::Scored;
use crate::shots::Shot;

/// The one channel.
pub const EFFECTS: &str = "effects";
/// In metres.
const EARSHOT: f32 = 150.0;
/// In metres a second: a knock that is too soft to hear, and one that is as loud as can be.
const SOFTEST: f32 = 1.0;
const HARDEST: f32 = 10.0;

/// Gives the events on a bus their sounds.
pub async fn connect(audio: &Audio, assets: &Assets, bus: &Bus) -> Result {
    let load = async |path| Sound::load(assets, path).await.map(|sound| sound.on(EFFECTS));
    let (shot, jump) = (load("shot.wav").await?, load("jump.wav").await?);
    let (thud, goal) = (load("thud.wav").await?, load("goal.wav").await?);
    audio.play_on(bus, move |event: &Event<Shot>| Some(shot.clone().at(event.from, EARSHOT)));
    audio.play_on(bus, move |event: &Event<Jumped>| Some(jump.clone().at(event.data.0, EARSHOT)));
    audio.play_on(bus, move |_: &Event<Scored>| Some(goal.clone()));
    audio.play_on(bus, move |knock: &Event<ContactBegan>| {
        let cue =
            thud.clone().at(knock.point, EARSHOT).volume(math::min(knock.speed / HARDEST, 1.0));
        (knock.speed > SOFTEST && !knock.is_echo).then_some(cue)
    });
    Ok(())
}
