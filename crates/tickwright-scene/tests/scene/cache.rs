//! Counting, sharing and forgetting.

use std::{io, thread};

use crate::fixture::*;

#[test]
fn assets_and_their_futures_cross_threads_and_a_scene_can_be_sent() {
    fn shared<T: Send + Sync + Clone + 'static>(_: &T) {}
    let assets = Memory::props().assets();
    shared(&assets);
    let scene = Scene::new(&assets);
    let loading = assets.preload(&["sign.glb".to_owned()], &Bus::new());
    let reading = scene.read("sign.glb");
    let there = thread::spawn(move || {
        (scene.nodes().len(), block_on(loading).is_ok(), block_on(reading).is_ok())
    });
    assert_eq!(there.join().unwrap(), (0, true, true));
}

#[test]
fn the_last_release_frees_the_file_and_its_fragments() -> Result {
    let memory = Memory::props();
    let assets = memory.assets();
    let whole = block_on(assets.load("sign.glb"))?;
    let fragment = block_on(assets.load("./sign.glb#face"))?;
    assert!(whole.mesh().is_none());
    assert!(Arc::ptr_eq(fragment.mesh().unwrap(), &whole.model().unwrap().meshes[0]));
    assert_eq!(memory.reads("sign.glb"), 1);

    let mesh = Arc::downgrade(fragment.mesh().unwrap());
    let second = fragment.clone();
    drop((whole, fragment));
    assert!(assets.loaded("sign.glb").is_some());
    drop(second);
    assert!(assets.loaded("sign.glb").is_none() && assets.loaded("sign.glb#face").is_none());
    assert!(mesh.upgrade().is_none());

    block_on(assets.load("sign.glb"))?;
    assert_eq!(memory.reads("sign.glb"), 2);
    Ok(())
}

#[test]
fn requests_at_once_share_one_load() -> Result {
    let (assets, held) = Memory::props().held_assets();
    let (whole, fragment) = (assets.load("sign.glb"), assets.load("sign.glb#face"));
    let (uncounted, abandoned) = (assets.read("sign.glb"), assets.load("sign.glb"));
    drop(abandoned);
    assert!(assets.loaded("sign.glb").is_none());
    assert_eq!(held.run(), 1);
    let model = block_on(uncounted)?;
    assert!(Arc::ptr_eq(&model, block_on(whole)?.model().unwrap()));
    assert!(Arc::ptr_eq(&model, block_on(fragment)?.model().unwrap()));
    Ok(())
}

#[test]
fn a_failed_load_is_not_remembered() -> Result {
    let memory = Memory::default();
    let assets = memory.assets();
    let unheard = assets.load("late.glb");
    assert_fails(block_on(assets.load("late.glb")), &["late.glb", "cannot read"]);
    memory.put("late.glb", Gltf::triangle().glb());
    let _late = block_on(assets.load("late.glb"))?;

    // The failure that was still waiting does not take the success with it.
    assert!(block_on(unheard).is_err());
    assert!(assets.loaded("late.glb").is_some());
    Ok(())
}

#[test]
fn a_fragment_is_a_mesh_or_a_nodes_mesh_and_an_unknown_one_holds_nothing() -> Result {
    let assets = Memory::props().assets();
    assert_eq!(&**block_on(assets.load("puppet.glb#body"))?.mesh().unwrap().name(), "skin");
    assert_fails(block_on(assets.load("sign.glb#fase")), &["sign.glb", "did you mean `face`"]);
    assert_fails(block_on(assets.load("puppet.glb#bone")), &["unknown mesh `bone`"]);
    assert!(assets.loaded("sign.glb").is_none());
    Ok(())
}

#[test]
fn an_uncounted_read_leaves_nothing_in_the_cache_and_logs_a_failure() -> Result {
    let assets = Memory::props().assets();
    let model = block_on(assets.read("sign.glb"))?;
    assert_eq!(Arc::strong_count(&model), 1);
    let log = logged(|| assert_fails(block_on(assets.read("none.glb")), &["none.glb"]));
    assert!(log.contains("none.glb: cannot read the file"), "{log}");
    Ok(())
}

#[test]
fn any_file_can_be_had_as_bytes() -> Result {
    let assets = Assets::embedded(&[("notes/c#.txt", b"sharp"), ("./empty.glb", b"")]);
    assert_eq!(&*block_on(assets.bytes("notes/c#.txt"))?, b"sharp");
    assert_eq!(&**block_on(assets.load("notes\\c#.txt"))?.bytes().unwrap(), b"sharp");
    assert_eq!(&*block_on(assets.bytes("empty.glb"))?, b"");
    assert_fails(block_on(assets.bytes("emty.glb")), &["emty.glb", "did you mean `empty.glb`"]);
    Ok(())
}

#[test]
#[expect(clippy::disallowed_methods, reason = "the thread is what is tested")]
fn reading_is_off_the_callers_thread() -> Result {
    struct Where;
    impl AssetSource for Where {
        async fn read(&self, _: &str) -> io::Result<Vec<u8>> {
            Ok(format!("{:?}", thread::current().id()).into())
        }
    }
    let reader = block_on(Assets::new(Where).bytes("any"))?;
    assert_ne!(*reader, *format!("{:?}", thread::current().id()).as_bytes());
    Ok(())
}

#[test]
fn a_source_that_panics_and_an_executor_that_drops_its_task_are_errors() {
    struct Broken;
    impl AssetSource for Broken {
        async fn read(&self, _: &str) -> io::Result<Vec<u8>> {
            panic!("the archive is on fire")
        }
    }
    assert_fails(block_on(Assets::new(Broken).load("a.glb")), &["a.glb", "panicked"]);
    assert_fails(block_on(Assets::new(Broken).run_on(drop).load("a.glb")), &["a.glb", "dropped"]);
}

#[test]
fn threads_that_load_and_release_at_once_leave_the_cache_empty() {
    let assets = Assets::new(Memory::props());
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..200 {
                    assert!(block_on(assets.load("sign.glb#face")).unwrap().mesh().is_some());
                    assert!(block_on(assets.load("none.glb")).is_err());
                }
            });
        }
    });
    assert!(assets.loaded("sign.glb").is_none());
}
