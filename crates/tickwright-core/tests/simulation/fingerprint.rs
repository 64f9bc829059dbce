//! What peers have to agree on.

use std::collections::BTreeSet;

use crate::fixture::*;

fn first() {}
fn second() {}

#[derive(State, Clone)]
#[state(name = "Hull")]
struct Narrow(u8);

#[derive(State, Clone)]
#[state(name = "Hull")]
struct Wide(u64);

struct Draw;

impl Operation for Draw {
    type Reply = ();
}

/// Three versions of one class, whose behaviours differ only in the hooks that they list.
macro_rules! wells {
    ($($class:ident($water:ident): $more:expr;)*) => {$(
        #[derive(State, Clone, Default)]
        #[state(name = "Water")]
        struct $water;

        impl Behaviour for $water {
            fn hooks(hooks: &mut Hooks<Self>) {
                hooks.update(|_| {});
                let more: fn(&mut Hooks<Self>) = $more;
                more(hooks);
            }
        }

        #[derive(Class, Default)]
        #[class(name = "Well")]
        struct $class {
            #[class(behaviour)]
            water: $water,
        }
    )*};
}

wells! {
    PlainWell(PlainWater): |_| {};
    IdleWell(IdleWater): |hooks| hooks.idle(|_| Idle::Always);
    AnsweringWell(AnsweringWater): |hooks| hooks.answer(|_, Draw| Ok(()));
}

#[test]
fn everything_that_changes_a_run_changes_the_fingerprint() -> Result {
    let mut games = vec![Simulation::new("test", TickRate::hz(21), rules())?];
    games.extend(
        [
            rules(),
            rules().version(2),
            rules().on_error(OnError::Log),
            rules().component::<Narrow>(),
            rules().component::<Wide>(),
            rules().system(first),
            rules().system(first).named("other"),
            rules().system_in(Stage::Physics, first),
            rules().system(first).system(second),
            rules().system(second).system(first),
            rules().system(first).idle(|_| Idle::Always),
            rules().input::<Count>(),
            rules().predict_input(|_: &Count| Count(0)),
            rules().neutral_input(|_: &Count| Count(0)),
            rules().class::<PlainWell>(),
            rules().class::<IdleWell>(),
            rules().class::<AnsweringWell>(),
            rules().constant(Count(1)),
            rules().constant(Count(2)),
            rules().table([("a", Count(1))]),
            rules().table([("b", Count(1))]),
        ]
        .map(build),
    );
    for prefix in ["a", "b"] {
        games.push(setup(rules()).id_allocator(move |nth| format!("{prefix}{nth}")).build("test")?);
    }
    let prints: BTreeSet<_> = games.iter().map(|game| game.fingerprint().as_u128()).collect();
    assert_eq!(prints.len(), games.len());
    Ok(())
}

#[test]
fn the_order_of_types_and_local_choices_do_not() -> Result {
    let one = build(Rules::new().component::<Ping>().component::<Pong>());
    let other = setup(Rules::new().component::<Pong>().component::<Ping>());
    assert_eq!(one.fingerprint(), other.seed(9).history(0).threads(2).build("b")?.fingerprint());
    Ok(())
}

#[test]
fn another_fingerprint_does_not_block_loading() -> Result {
    let mut old = build(churning());
    old.run_ticks(3)?;
    let mut new = setup(churning().version(2).system(first)).restore(&old.snapshot())?;
    assert_ne!(new.fingerprint(), old.fingerprint());
    assert_eq!(new.hash(), old.hash());
    Ok(())
}
