//! Saves, replays, diffs and levels.

use tickwright_files::{Compression, Level, Recording, Replay, Save};

use crate::*;

#[test]
fn a_save_in_mid_collision_goes_on_exactly_as_bytes_and_as_json() -> Result {
    let mut sim = yard::start()?;
    for tick in [0, 1, 38, 60] {
        sim.run_ticks(tick - sim.tick())?;
        let save = Save::new(&mut sim);
        for bytes in [save.to_bytes(Compression::default())?, save.to_json()?.into_bytes()] {
            let mut loaded = Save::from_bytes(&bytes)?.restore(yard::rules())?;
            yard::assert_stay_equal(&mut save.restore(yard::rules())?, &mut loaded, 60);
        }
    }
    Ok(())
}

#[test]
fn a_replay_seeks_into_a_collision_from_either_side() -> Result {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("yard.replay");
    let mut sim = yard::start()?;
    let recorder = Recording::new().keyframe_interval(20).to_file(&path, &mut sim)?;
    let mut hashes = vec![sim.hash()];
    let mut random = Random::new(7);
    for tick in 0..120 {
        if tick % 9 == 0 {
            sim.send(Seat(0), yard::Order::random(&mut random)?)?;
        }
        sim.run_ticks(1)?;
        hashes.push(sim.hash());
    }
    recorder.finish(&mut sim)?;

    let (mut playback, mut played) = Replay::open(&path)?.play(yard::rules())?;
    for tick in [119, 45, 77, 39, 58] {
        playback.seek(&mut played, 0, tick)?;
        assert_eq!(played.hash(), hashes[tick as usize]);
    }
    playback.run_ticks(&mut played, u64::MAX)?;
    assert_eq!(played.hash(), sim.hash());
    Ok(())
}

#[test]
fn a_diff_names_the_field() -> Result {
    let mut sim = yard::start()?;
    let before = sim.snapshot();
    edit::<Collider>(&mut sim, Entity::from_number(0)).friction = 0.0;
    let diff = before.diff(&sim.snapshot())?;
    let lines: Vec<_> = diff.iter().map(|difference| difference.to_string()).collect();
    assert!(matches!(&lines[..], [line] if line.contains("Collider.friction")), "{lines:?}");
    Ok(())
}

#[test]
fn a_level_describes_bodies_geometry_joints_and_gravity() -> Result {
    #[derive(Class, Default)]
    struct Wall {
        place: Transform,
        collider: Collider,
    }
    #[derive(Class, Default)]
    struct Crate {
        place: Transform,
        body: Body,
        velocity: Velocity,
        forces: Forces,
        collider: Collider,
        contacts: Contacts,
    }
    #[derive(Class, Default)]
    struct Lamp {
        #[class(flatten)]
        load: Crate,
        joint: Joint,
    }
    let text = r#"
        name = "cellar"
        resources.Gravity = [0, -20, 0]

        [[spawn]]
        class = "Wall"
        state.collider.shape.Mesh = { points = [[-9, 0, -9], [0, 0, 9], [9, 0, -9]], triangles = [[0, 1, 2]] }

        [[spawn]]
        class = "Crate"
        id = "barrel"
        state.place.translation = [0, 3, 0]
        state.collider = { shape.Cylinder = { radius = 0.5, height = 2 }, density = 300 }

        [[spawn]]
        class = "Lamp"
        id = "lamp"
        state.place.translation = [3, 3, 0]
        state.joint = { kind = "Ball", anchor = [0, 1, 0], other_anchor = [3, 4, 0] }
    "#;
    let rules = rules().class::<Wall>().class::<Crate>().class::<Lamp>();
    let mut sim = Level::parse(text, "cellar.toml")?.build(rules)?;
    sim.run_ticks(35)?;
    let height = |id| place(&sim, sim.world().find(id).unwrap()).y;
    assert_near(height("barrel"), 1.0, 0.05);
    assert_near(height("lamp"), 3.0, 0.01);
    Ok(())
}

#[test]
fn a_damaged_blob_is_rebuilt_even_if_its_checksum_has_been_made_to_fit() -> Result {
    let mut sim = yard::start()?;
    sim.run_ticks(45)?;
    let mut snapshot = sim.snapshot();
    let whole = snapshot.blobs().remove(0);
    let mut play = |blobs| -> Result<Simulation> {
        snapshot.set_blobs(blobs);
        let mut loaded = setup(yard::rules()).restore(&snapshot)?;
        loaded.run_ticks(3).map(|_| loaded)
    };
    let mut rebuilt = play(Vec::new())?;
    sim.run_ticks(3)?;
    let ball = Entity::from_number(21);
    assert!(place(&rebuilt, ball).distance(place(&sim, ball)) < 0.1);

    let mut random = Random::new("damage");
    for round in 0..60 {
        let mut blob = whole.clone();
        let at = random.whole(0..=blob.bytes.len() as u32 - 1)? as usize;
        match round % 3 {
            0 => blob.bytes.truncate(at),
            _ => blob.bytes[at] ^= 1 << (round % 8),
        }
        blob.checksum = twox_hash::XxHash3_128::oneshot(&blob.bytes);
        assert_eq!(play(vec![blob])?.hash(), rebuilt.hash());
    }
    Ok(())
}

#[test]
fn the_blob_of_another_world_gives_way_to_the_components() -> Result {
    let mut other = yard::start()?;
    other.run_ticks(45)?;
    let mut sim = floored()?;
    let falling = sim.spawn(cube(0.0, 3.0, 0.0))?;
    let mut snapshot = sim.snapshot();
    snapshot.set_blobs(other.snapshot().blobs());

    let mut sim = setup(rules()).restore(&snapshot)?;
    sim.run_ticks(100)?;
    assert!(place(&sim, falling).distance(DVec3::Y * 0.5) < 0.02);
    Ok(())
}
