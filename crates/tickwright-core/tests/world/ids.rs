//! Id texts.

use crate::*;

#[test]
fn a_held_or_retired_id_is_refused_until_a_rewind_frees_it() {
    let mut sim = start(rules());
    let gate = sim.spawn(Id::new("north-gate")).unwrap();
    assert_eq!(sim.world().find("north-gate"), Some(gate));
    assert_eq!(refusal(sim.spawn(Id::new("north-gate"))).kind(), ErrorKind::Id);
    sim.world_mut().despawn(gate).unwrap();
    sim.run_ticks(1).unwrap();
    assert_eq!(sim.world().find("north-gate"), None);
    assert_eq!(refusal(reload(&mut sim).spawn(Id::new("north-gate"))).kind(), ErrorKind::Id);
    sim.rewind_to(0).unwrap();
    assert_eq!(sim.spawn(Id::new("north-gate")).unwrap(), gate);
}

#[test]
fn an_entity_is_found_by_its_number_and_no_id_can_pose_as_one() {
    let mut sim = start(rules());
    let entity = sim.spawn(()).unwrap();
    assert_eq!(sim.world().find("test-0"), Some(entity));
    assert_eq!(["test-00", "test-+0", "test-1"].map(|id| sim.world().find(id)), [None; 3]);
    for id in ["test-5".into(), String::new(), "x".repeat(257)] {
        assert_eq!(refusal(sim.spawn(Id::new(id))).kind(), ErrorKind::Id);
    }
}

#[test]
fn minting_skips_held_and_retired_ids_and_rewinds() {
    let mut sim = setup(rules()).id_allocator(|nth| format!("unit {nth}")).build("test").unwrap();
    let [_, retired] = spawn_all(&mut sim, ["unit 0", "unit 1"].map(Id::new));
    sim.world_mut().despawn(retired).unwrap();
    sim.run_ticks(1).unwrap();
    for _ in 0..2 {
        let minted = sim.spawn(()).unwrap();
        assert_eq!(sim.world().id(minted), "unit 2");
        sim.run_ticks(1).unwrap();
        sim.rewind_to(1).unwrap();
    }
}

#[test]
fn an_allocator_that_repeats_itself_is_an_error() {
    let mut sim = setup(rules()).id_allocator(|_| "same".into()).build("test").unwrap();
    sim.spawn(()).unwrap();
    assert_eq!(refusal(sim.spawn(())).kind(), ErrorKind::Id);
    assert_eq!(sim.world().entity_count(), 1);
}

#[test]
fn a_snapshot_can_release_retired_ids_and_no_others() {
    let mut sim = start(rules());
    let [old, _] = spawn_all(&mut sim, ["hero", "sidekick"].map(Id::new));
    sim.world_mut().despawn(old).unwrap();
    sim.run_ticks(1).unwrap();
    let mut snapshot = sim.snapshot();
    snapshot.release_retired_ids();
    let mut copy = setup(rules()).restore(&snapshot).unwrap();
    let new = copy.spawn(Id::new("hero")).unwrap();
    assert_eq!(reload(&mut copy).world().find("hero"), Some(new));
    assert!(new != old && copy.spawn(Id::new("sidekick")).is_err());
}

#[test]
fn an_id_has_at_most_256_bytes() {
    let mut sim = start(rules());
    sim.spawn(Id::new("x".repeat(256))).unwrap();
    let error = refusal(sim.spawn(Id::new("x".repeat(257))));
    assert!(error.message().contains("1 to 256 bytes, not 257"), "{error}");
}
