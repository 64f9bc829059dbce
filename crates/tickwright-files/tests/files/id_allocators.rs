//! An id allocator changes what spawns come to, so it is part of the rules.

use tickwright_core::*;
use tickwright_files::{Level, Recording, Replay, Save};

use crate::{assert_says, zoo};

fn spawning() -> Rules {
    Rules::new().system(|world: &mut World| world.spawn(()).map(drop))
}

fn minting(prefix: &'static str) -> Result<Simulation> {
    let setup = Setup::new(TickRate::hz(20), spawning());
    setup.id_allocator(move |nth| format!("{prefix}{nth}")).build("mint")
}

#[test]
fn a_save_carries_on_with_its_allocator_or_is_refused() -> Result {
    let mut sim = minting("unit ")?;
    let save = Save::from_bytes(Save::new(&mut sim).to_json()?.as_bytes())?;
    let mut loaded = save.restore(sim.rules())?;
    sim.run_ticks(3)?;
    loaded.run_ticks(3)?;
    assert_eq!(loaded.hash(), sim.hash());

    assert_says(save.restore(spawning()), &["an id allocator", ".discard(\"id_allocator\")"]);
    let mut without = save.restore(spawning().discard("id_allocator"))?;
    Save::new(&mut without).restore(spawning()).map(drop)
}

#[test]
fn a_replay_says_that_it_was_recorded_with_another_allocator() -> Result {
    let mut sim = minting("unit ")?;
    let (tape, recorder) = zoo::Tape::record(Recording::new(), &mut sim);
    sim.run_ticks(5)?;
    recorder.finish(&mut sim)?;
    for other in [spawning(), minting("ship ")?.rules()] {
        let (playback, _) = Replay::from_bytes(tape.bytes())?.play(other)?;
        assert_says(playback.check_rules(), &["recorded under other rules"]);
    }
    let (mut playback, mut played) = Replay::from_bytes(tape.bytes())?.play(sim.rules())?;
    assert_eq!(playback.run_ticks(&mut played, u64::MAX)?, 5);
    Ok(())
}

#[test]
fn no_id_is_minted_that_the_level_gives_later() -> Result {
    #[derive(State, Clone, Default)]
    struct Escorted;
    impl Behaviour for Escorted {
        fn hooks(hooks: &mut Hooks<Self>) {
            hooks.create(|mut me| me.world().spawn(()).map(drop));
        }
    }
    #[derive(Class, Default)]
    struct Unit {
        #[class(behaviour)]
        escorted: Escorted,
    }
    let given = ["unit 0", "unit 2", "unit 4", "unit 6"];
    let named = given.map(|id| format!("[[spawn]]\nclass = 'Unit'\nid = '{id}'\n")).concat();
    let text = format!("name = 'mint'\n[[spawn]]\nclass = 'Unit'\n{named}");
    // A fill, the level's first spawn and each create hook all mint before the level is done.
    let adjust = |setup: Setup| {
        setup.id_allocator(|nth| format!("unit {nth}")).fill(|world| world.spawn(()).map(drop))
    };
    let mut sim =
        Level::parse(&text, "mint.toml")?.build_with(Rules::new().class::<Unit>(), adjust)?;
    let found = given.map(|id| sim.world().find(id).map(Entity::number));
    assert_eq!(found, [2, 3, 4, 5].map(Some));
    assert_eq!(sim.world().entity_count(), 11);
    assert_says(sim.spawn(Id::new("unit 1")), &["another entity has it"]);
    Ok(())
}
