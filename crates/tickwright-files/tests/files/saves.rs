//! Saving and loading.

use tickwright_core::*;
use tickwright_files::{Compression, Save};

use crate::{assert_says, zoo};

/// The save in each of its forms.
pub fn forms(sim: &mut Simulation) -> [Vec<u8>; 3] {
    let save = Save::new(sim);
    let bytes = |compression| save.to_bytes(compression).unwrap();
    [bytes(Compression::Lz4), bytes(Compression::None), save.to_json().unwrap().into_bytes()]
}

#[test]
fn a_save_at_any_tick_carries_on_as_a_straight_run_does_and_saves_again_the_same() -> Result {
    let (mut sim, mut straight) = (zoo::start(), zoo::start());
    zoo::play(&mut straight, 80);
    for _ in 0..40 {
        zoo::tend(&mut sim)?;
        for bytes in forms(&mut sim) {
            let save = Save::from_bytes(&bytes)?;
            let mut loaded = save.restore(zoo::rules())?;
            assert_eq!((loaded.hash(), save.snapshot().hash()?), (sim.hash(), sim.hash()));
            assert_eq!(loaded.snapshot().to_bytes()?, sim.snapshot().to_bytes()?);
            loaded.run_ticks(1)?;
            let left = 80 - loaded.tick();
            zoo::play(&mut loaded, left);
            assert_eq!(loaded.hash(), straight.hash());
        }
        sim.run_ticks(1)?;
    }
    Ok(())
}

#[test]
fn every_pending_edit_is_kept() -> Result {
    let mut sim = zoo::busy();
    for bytes in forms(&mut sim) {
        assert_eq!(Save::from_bytes(&bytes)?.snapshot().to_bytes()?, sim.snapshot().to_bytes()?);
    }
    Ok(())
}

#[test]
fn after_despawns_and_a_load_the_next_spawn_and_the_order_are_the_same() -> Result {
    let mut sim = zoo::start();
    let litter: Vec<_> = (0..5000).map(|_| sim.spawn(zoo::Place::default()).unwrap()).collect();
    litter
        .iter()
        .filter(|each| each.number() % 3 > 0 || each.number() > 4000)
        .try_for_each(|each| sim.world_mut().despawn(*each).map(drop))?;
    sim.run_ticks(1)?;
    for bytes in forms(&mut sim) {
        let (mut loaded, mut original) = (
            Save::from_bytes(&bytes)?.restore(zoo::rules())?,
            zoo::setup(zoo::rules()).restore(&sim.snapshot())?,
        );
        assert_eq!([loaded.spawn(())?, original.spawn(())?], [Entity::from_number(5001); 2]);
        assert!(
            loaded.world().entities().eq(sim.world().entities().chain([Entity::from_number(5001)]))
        );
    }
    Ok(())
}

#[test]
fn the_bytes_do_not_depend_on_the_order_of_registration_or_on_history() -> Result {
    let state = |rules, history| {
        let mut sim = zoo::setup(rules).history(history).build("zoo")?;
        zoo::play(&mut sim, 30);
        sim.snapshot().to_bytes()
    };
    let (first, last) = (
        zoo::rules().component::<zoo::Bell>().component::<zoo::Diet>(),
        zoo::rules().component::<zoo::Diet>().component::<zoo::Bell>(),
    );
    assert_eq!(state(first, 0)?, state(last, 20)?);
    Ok(())
}

#[test]
fn the_envelope_says_what_was_saved_and_when() -> Result {
    let mut sim = zoo::setup(zoo::rules().version(4)).build("pen")?;
    zoo::play(&mut sim, 3);
    let mut save = Save::new(&mut sim);
    save.custom_mut().insert("title".into(), "Dawn".into());
    for bytes in [save.to_bytes(Compression::Lz4)?, save.to_json()?.into_bytes()] {
        let loaded = Save::from_bytes(&bytes)?;
        let header = loaded.header();
        assert_eq!(header, save.header());
        assert_eq!(
            (&*header.game, header.game_version, &*header.level, header.tick),
            ("zoo", 4, "pen", 3)
        );
        assert_eq!(
            (header.fingerprint, &*header.engine_version),
            (sim.fingerprint(), env!("CARGO_PKG_VERSION"))
        );
        assert!(header.unix_time > Some(1_700_000_000) && header.custom["title"] == "Dawn");
        let restored = loaded.restore(sim.rules())?;
        assert_eq!((restored.rate(), restored.seed()), (sim.rate(), sim.seed()));
    }
    Ok(())
}

#[test]
fn a_save_is_compressed() {
    let [compressed, plain, _] = forms(&mut zoo::busy());
    assert!(compressed.len() < plain.len() / 2);
}

#[test]
fn a_value_that_could_not_be_loaded_is_not_saved() -> Result {
    let mut sim = zoo::start();
    let deep = (0..200).fold(zoo::Mood::Calm, |mood, _| {
        zoo::Mood::Following(Entity::from_number(0), Some(Box::new(mood)))
    });
    sim.spawn(deep)?;
    for _ in 0..2 {
        assert_says(Save::new(&mut sim).to_bytes(Compression::Lz4), &["nests more than 128 deep"]);
        assert_says(Save::new(&mut sim).to_json(), &["nests more than 128 deep"]);
        sim.run_ticks(1)?;
    }
    Ok(())
}

#[test]
fn a_value_nests_128_structs_deep_and_384_levels_in_all() -> Result {
    #[derive(State, Clone)]
    struct Chain(Option<Box<Chain>>);
    /// Four levels.
    #[derive(State, Clone)]
    struct Nest(Vec<Vec<Vec<Nest>>>);
    #[derive(State, Clone)]
    struct Lid<T>(T);
    fn save(value: impl State) -> Result<Vec<u8>> {
        let mut sim = Simulation::new("deep", TickRate::hz(1), Rules::new().resource(value))?;
        Save::new(&mut sim).to_bytes(Compression::None)
    }
    let chain = (1..128).fold(Chain(None), |chain, _| Chain(Some(Box::new(chain))));
    Save::from_bytes(&save(chain.clone())?)?;
    assert_says(save(Lid(chain)), &["nests more than 128 deep"]);
    let nest = (1..96).fold(Nest(vec![vec![vec![]]]), |nest, _| Nest(vec![vec![vec![nest]]]));
    Save::from_bytes(&save(nest.clone())?)?;
    assert_says(save(Lid(nest)), &["nests more than"]);
    Ok(())
}

#[test]
fn a_header_over_16_mib_is_not_written() {
    let mut save = Save::new(&mut zoo::start());
    save.custom_mut().insert("notes".into(), String::new());
    let room = (16 << 20) - save.header().to_bytes().len();
    save.custom_mut().insert("notes".into(), "x".repeat(room + 1));
    assert_says(save.to_bytes(Compression::Lz4), &["16777217 bytes", "the limit of 16 MiB"]);
}

#[test]
fn a_file_is_json_by_its_name_and_is_read_by_what_is_in_it() -> Result {
    let (folder, mut sim) = (tempfile::tempdir().unwrap(), zoo::busy());
    for (name, first) in [("поле.save", 0x89), ("a.JSON", b'{')] {
        let (path, moved) = (folder.path().join(name), folder.path().join("moved"));
        Save::new(&mut sim).write(&path)?;
        assert_eq!(std::fs::read(&path).unwrap()[0], first);
        std::fs::rename(&path, &moved).unwrap();
        assert_eq!(Save::read(&moved)?.snapshot().hash()?, sim.hash());
    }
    assert_says(Save::read(folder.path().join("none")), &["none: cannot read the file"]);
    Ok(())
}
