//! Audio, by the samples that it gives.

use tickwright_core::math::{DVec3, Quat, Transform};
use tickwright_scene::Assets;

use crate::rig::*;

const RATE: u32 = 8000;

/// A tenth of a second in which every sample is 0.5.
fn wav() -> &'static [u8] {
    let samples = 16384i16.to_le_bytes().repeat(RATE as usize / 10);
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let format = [
        &size(16)[..],
        &[1, 0, 1, 0],
        &RATE.to_le_bytes(),
        &(2 * RATE).to_le_bytes(),
        &[2, 0, 16, 0],
    ];
    let parts = [
        b"RIFF",
        &size(36 + samples.len())[..],
        b"WAVEfmt ",
        &format.concat(),
        b"data",
        &size(samples.len()),
        &samples,
    ];
    parts.concat().leak()
}

fn load(bytes: &'static [u8]) -> Result<Sound> {
    block_on(Sound::load(&Assets::embedded(&[("hum.wav", bytes)]), "hum.wav"))
}

fn studio() -> (Audio, Sound) {
    (Audio::in_memory(&["music", "effects"], RATE).unwrap(), load(wav()).unwrap())
}

/// The last frame of so many more seconds, in hundredths.
fn after(audio: &Audio, seconds: f64) -> [i32; 2] {
    let mut frames = vec![[0.0; 2]; (seconds * f64::from(RATE)) as usize];
    audio.render(&mut frames).unwrap();
    frames.last().unwrap().map(|sample| (sample * 100.0).round() as i32)
}

#[test]
fn a_sound_plays_once_or_until_it_is_stopped() -> Result {
    let (audio, hum) = studio();
    let once = audio.play(&hum.on("effects"))?;
    assert_eq!([after(&audio, 0.05), after(&audio, 0.1)], [[50; 2], [0; 2]]);
    assert!(!once.is_playing());

    let looped = audio.play(&hum.on("music").looped().volume(0.5))?;
    assert_eq!((after(&audio, 1.05), looped.is_playing()), ([25; 2], true));
    looped.stop(0.0)?;
    assert_eq!((after(&audio, 0.05), looped.is_playing()), ([0; 2], false));
    Ok(())
}

#[test]
fn channels_have_volume_and_mute_under_the_master_volume() -> Result {
    let (audio, hum) = studio();
    ["music", "effects"]
        .iter()
        .try_for_each(|channel| audio.play(&hum.on(channel).looped()).map(drop))?;
    audio.set_volume("music", 0.2)?;
    assert_eq!(after(&audio, 0.05), [60; 2]);
    audio.set_muted("effects", true)?;
    audio.set_volume("effects", 0.6)?;
    assert_eq!(after(&audio, 0.05), [10; 2]);
    audio.set_muted("effects", false)?;
    audio.set_master_volume(0.5)?;
    assert_eq!(after(&audio, 0.05), [20; 2]);
    Ok(())
}

#[test]
fn a_sound_fades_in_to_another_volume_and_out() -> Result {
    let (audio, hum) = studio();
    let voice = audio.play(&hum.on("music").looped().fade_in(1.0))?;
    let rising = [0.5, 0.4, 0.2].map(|seconds| after(&audio, seconds)[0]);
    assert!(0 < rising[0] && rising.is_sorted_by(|a, b| a < b) && rising[2] == 50, "{rising:?}");
    voice.fade_to(0.4, 0.2)?;
    assert_eq!(after(&audio, 0.3), [20; 2]);
    voice.stop(1.0)?;
    let falling = [0.1, 0.2, 0.8].map(|seconds| after(&audio, seconds)[0]);
    assert!(
        falling[0] < 20 && falling.is_sorted_by(|a, b| a > b) && falling[2] == 0,
        "{falling:?}"
    );
    Ok(())
}

#[test]
fn a_sound_in_space_is_heard_on_its_side_and_fainter_from_afar_anywhere_in_the_world() -> Result {
    let [near, far] = [0.0, 1e10].map(|x| -> Result<_> {
        let ((audio, hum), ears) = (studio(), Transform::at(DVec3::X * x));
        audio.set_listener(&ears)?;
        let voice =
            audio.play(&hum.on("effects").looped().at(ears.translation + DVec3::X * 2.0, 100.0))?;
        let beside = after(&audio, 0.1);
        audio.set_listener(&Transform {
            rotation: Quat::from_rotation_y(std::f32::consts::PI),
            ..ears
        })?;
        let turned = after(&audio, 0.1);
        let moved = [60.0, 101.0].map(|metres| {
            voice.move_to(ears.translation + DVec3::X * metres).map(|()| after(&audio, 0.1))
        });
        Ok([beside, turned, moved[0].clone()?, moved[1].clone()?])
    });
    let [beside, turned, further, beyond] = near.clone()?;
    assert!(beside[1] > 2 * beside[0] && turned == [beside[1], beside[0]], "{beside:?} {turned:?}");
    assert!((1..turned[0] / 2).contains(&further[0]) && beyond == [0; 2]);
    assert_eq!(near?, far?);
    Ok(())
}

#[test]
fn a_sound_falls_evenly_over_its_range_from_its_first_sample() -> Result {
    let heard = [0.25, 0.5, 0.75, 1.0].map(|share| -> Result<_> {
        let (audio, hum) = studio();
        let right = hum.on("effects").volume(2.0).at(DVec3::X * 80.0 * share, 80.0);
        audio.play(&right)?;
        Ok(after(&audio, 0.002)[1])
    });
    // An ear is not turned quite to the side, and takes 97% of what comes from there.
    assert_eq!(heard.into_iter().collect::<Result<Vec<_>>>()?, [73, 49, 24, 0]);
    Ok(())
}

/// Each file is half a second of a sine of 500 Hz and an amplitude of 0.5, as libsndfile writes it.
#[test]
#[cfg(all(feature = "flac", feature = "mp3"))]
fn mp3_and_flac_play_for_as_long_as_they_are_with_or_without_tags() -> Result {
    let (mp3, flac): (&[u8], &[u8]) =
        (include_bytes!("sounds/tone.mp3"), include_bytes!("sounds/tone.flac"));
    // A cover picture can hold anything, even what looks like frames of sound.
    let picture = [b"\0image/png\0\x03\0", &mp3[..1010], &[0; 1]].concat();
    let before = [b"ID3\x03\0\0\0\0\x08\x0aAPIC\0\0\x04\0\0\0", &picture[..]].concat();
    let behind = [&b"TAG"[..], &[b' '; 125]].concat();
    let tagged = [[&before, mp3, &behind].concat(), [&before, flac].concat()];
    for bytes in [mp3.to_vec(), flac.to_vec()].into_iter().chain(tagged) {
        let (audio, _) = studio();
        audio.play(&load(bytes.leak())?.on("music"))?;
        let mut frames = vec![[0.0; 2]; RATE as usize];
        audio.render(&mut frames)?;
        for (nth, [left, _]) in frames.iter().enumerate().skip(400) {
            let sine = 0.5 * math::sin(nth as f32 * std::f32::consts::TAU / 16.0);
            match nth {
                ..3600 => assert!((left - sine).abs() < 0.05, "{left} at {nth}"),
                3600..4010 => {}
                _ => assert_eq!(*left, 0.0),
            }
        }
    }
    // A download that was cut short plays as far as it goes, or is refused by name.
    for whole in [mp3, flac] {
        for length in (0..whole.len()).step_by(97) {
            if let Err(error) = load(&whole[..length]) {
                assert!(error.to_string().contains("hum.wav"));
            }
        }
    }
    Ok(())
}

#[test]
fn a_predicted_events_sound_plays_once_and_stops_if_the_event_is_cancelled() -> Result {
    #[derive(State, Clone)]
    struct Bang;
    let shoot = |orders: Commands<Bang>, mut deferred: Deferred| {
        orders.iter().for_each(|_| deferred.emit(Bang));
    };
    let mut sim =
        Simulation::new("range", TickRate::hz(60), Rules::new().system(shoot).event::<Bang>())?;
    let (audio, hum) = studio();
    audio.play_on(sim.bus(), move |_: &Event<Bang>| Some(hum.on("effects").looped()));
    sim.confirm(Confirm::Before(0))?;

    sim.send(Seat(0), Bang)?;
    sim.run_ticks(1)?;
    sim.rewind_to(0).and_then(|()| sim.rerun_to(1))?;
    assert_eq!(after(&audio, 0.05), [50; 2]);
    sim.rewind_to(0).and_then(|()| sim.run_ticks(1))?;
    assert_eq!(after(&audio, 0.05), [0; 2]);
    Ok(())
}

#[test]
fn an_engine_has_audio_only_if_it_has_channels_and_none_once_it_has_stopped() -> Result {
    let boot = |channels| Engine::boot(None, Rules::new(), options().audio_channels(channels));
    assert!(boot(&[])?.audio().is_none());
    assert_says(boot(&["a", "a"]), &["two audio channels"]);
    let engine = boot(&["music"])?;
    block_on(engine.start())?;
    let cue = load(wav())?.on("music").volume(0.0);
    let voice = engine.audio().unwrap().play(&cue)?;
    // With a device it ends by the clock, and without one by the frames.
    while voice.is_playing() {
        engine.frame(TICK)?;
    }
    block_on(engine.stop())?;
    assert_says(engine.audio().unwrap().play(&cue), &["has stopped"]);
    Ok(())
}

#[test]
fn bad_sounds_and_cues_are_errors() {
    let (audio, hum) = studio();
    assert_says(audio.play(&hum.on("musik")), &["did you mean `music`"]);
    assert_says(audio.play(&hum.on("music").volume(f32::NAN)), &["a volume"]);
    assert_says(audio.play(&hum.on("music").fade_in(-1.0)), &["cannot fade"]);
    assert_says(audio.play(&hum.on("music").at(DVec3::NAN, 1.0)), &["cannot be at"]);
    assert_says((0..200).try_for_each(|_| audio.play(&hum.on("music")).map(drop)), &["128 sounds"]);
    (0..44).for_each(|length| assert_says(load(&wav()[..length]), &["hum.wav"]));
    for at in 0..44 {
        let mut damaged = wav().to_vec();
        damaged[at] ^= 0xff;
        if let Err(error) = load(damaged.leak()) {
            assert!(error.to_string().contains("hum.wav"));
        }
    }
}
