//! Preloading.

use std::io;
use std::sync::Barrier;

use crate::fixture::*;

fn heard<E: State>(bus: &Bus) -> Arc<Mutex<Vec<E>>> {
    let events = Arc::<Mutex<Vec<E>>>::default();
    let sink = events.clone();
    bus.subscribe(move |event: &Event<E>| sink.lock().unwrap().push(event.data.clone()));
    events
}

#[test]
fn each_finish_is_published_and_then_completion() -> Result {
    let (assets, bus) = (Memory::props().assets(), Bus::new());
    let (progress, complete) = (heard::<PreloadProgress>(&bus), heard::<PreloadComplete>(&bus));
    let paths = ["puppet.glb", "level.toml", "sign.glb#face"];
    let loaded = block_on(assets.preload(paths, &bus))?;
    bus.drain()?;

    assert!(loaded.iter().map(Asset::path).eq(paths));
    let progress = progress.lock().unwrap();
    assert!(progress.iter().map(|event| (event.done, event.total)).eq([(1, 3), (2, 3), (3, 3)]));
    assert!(paths.iter().all(|path| progress.iter().any(|event| event.path == *path)));
    assert!(complete.lock().unwrap().iter().map(|event| &event.paths).eq([&paths]));
    Ok(())
}

#[test]
fn no_paths_are_a_full_success() -> Result {
    let bus = Bus::new();
    let complete = heard::<PreloadComplete>(&bus);
    assert!(block_on(Memory::default().assets().preload([""; 0], &bus))?.is_empty());
    bus.drain()?;
    assert_eq!(complete.lock().unwrap().len(), 1);
    Ok(())
}

#[test]
fn every_path_is_tried_and_one_error_lists_those_that_failed() -> Result {
    let (assets, bus) = (Memory::props().assets(), Bus::new());
    let (progress, complete) = (heard::<PreloadProgress>(&bus), heard::<PreloadComplete>(&bus));
    let paths = ["none.wav", "sign.glb#back", "../up.glb", "puppet.glb"];
    let outcome = block_on(assets.preload(paths, &bus));
    assert_fails(outcome, &["3 of 4", "none.wav", "sign.glb#back", "../up.glb"]);
    bus.drain()?;
    assert_eq!((progress.lock().unwrap().len(), complete.lock().unwrap().len()), (4, 0));
    assert!(assets.loaded("puppet.glb").is_none());
    Ok(())
}

#[test]
fn six_load_at_a_time() {
    let memory = Memory::default();
    let paths: Vec<_> = (0..14).map(|index| format!("{index}.wav")).collect();
    paths.iter().for_each(|path| memory.put(path, Vec::new()));
    let (assets, held) = memory.held_assets();
    let mut preloading = assets.preload(&paths, &Bus::new());
    for expected in [6, 6, 2] {
        assert!((&mut preloading).now_or_never().is_none());
        assert_eq!(held.run(), expected);
    }
    assert_eq!(preloading.now_or_never().unwrap().unwrap().len(), 14);
}

#[test]
fn six_files_that_block_wait_together() -> Result {
    /// No read ends until six have begun.
    struct Gate(Barrier);
    impl AssetSource for Gate {
        async fn read(&self, _: &str) -> io::Result<Vec<u8>> {
            self.0.wait();
            Ok(Gltf::triangle().glb())
        }
    }
    let paths = (0..12).map(|index| format!("{index}.glb"));
    let loaded = block_on(Assets::new(Gate(Barrier::new(6))).preload(paths, &Bus::new()))?;
    assert_eq!(loaded.len(), 12);
    Ok(())
}

#[test]
fn a_preloaded_file_is_had_without_waiting() -> Result {
    let (assets, held) = Memory::props().held_assets();
    let mut preloading = assets.preload(["level.toml"], &Bus::new());
    assert!((&mut preloading).now_or_never().is_none());
    held.run();
    let _level = block_on(preloading)?;
    assert_eq!(&*assets.bytes("level.toml").now_or_never().unwrap()?, b"name = 'yard'");
    assert!(assets.loaded("level.toml").unwrap().bytes().is_some());
    assert_eq!(held.run(), 0);
    Ok(())
}
