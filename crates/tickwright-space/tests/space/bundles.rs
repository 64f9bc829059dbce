use crate::rig::*;

/// Notes the body that its entity was near when it was created.
#[derive(State, Clone, Default, Debug, PartialEq)]
struct Logbook(Option<Address>);

impl Behaviour for Logbook {
    fn hooks(hooks: &mut Hooks<'_, Self>) {
        hooks.create(|mut logbook| -> Result {
            let entity = logbook.entity();
            let body = logbook.world().chart()?.body_of(entity);
            logbook.0 = body;
            Ok(())
        });
    }
}

#[derive(Class, Default)]
struct Logged {
    #[class(behaviour)]
    logbook: Logbook,
}

#[derive(Class, Default)]
struct Base {
    #[class(behaviour)]
    structure: Structure,
    #[class(behaviour)]
    logbook: Logbook,
}

#[derive(State, Clone)]
struct Unregistered;

type Spawn<B> = fn(&mut Verbs<'_>, Entity, B) -> Result<Entity>;

fn ways<B: Bundle>() -> [Spawn<B>; 4] {
    fn there() -> Site {
        site(MOON, 1.0, 2.0)
    }
    [
        |verbs, _, bundle| verbs.spawn_with(Motion::at(MOON, DVec3::X * 3e6), bundle),
        |verbs, _, bundle| {
            verbs.spawn_ship_with(Motion::at(there(), DVec3::ZERO), Ship::default(), bundle)
        },
        |verbs, vessel, bundle| verbs.spawn_character_with(vessel, there(), bundle),
        |verbs, _, bundle| verbs.place_with(Structure::new("hut", "hut", there()), bundle),
    ]
}

fn start() -> Result<(Simulation, Entity)> {
    let rules = rules().class::<Logged>().class::<Base>();
    let mut sim = Simulation::new("space", Space::TICK_RATE, rules)?;
    let vessel = sim.ship(low_orbit());
    Ok((sim, vessel))
}

#[test]
fn all_that_is_in_space_can_have_an_id_and_a_class_whose_hooks_find_it_there() -> Result {
    for spawn in ways() {
        let (mut sim, vessel) = start()?;
        let entity = spawn(&mut sim.verbs(), vessel, (Logged::default(), Id::new("ours")))?;
        assert_eq!(sim.world().find("ours"), Some(entity));
        assert_eq!(sim.world().get(entity), Some(&Logbook(Some(MOON))));
    }
    Ok(())
}

#[test]
fn a_bundle_that_is_refused_leaves_nothing_in_space() -> Result {
    for spawn in ways() {
        let (mut sim, vessel) = start()?;
        assert_refused(&mut sim, "Unregistered", |verbs| spawn(verbs, vessel, Unregistered));
    }
    Ok(())
}

#[test]
fn a_class_of_the_games_own_can_be_a_structure() -> Result {
    let (mut sim, _) = start()?;
    let base = |id| Base {
        structure: Structure::new(id, "dome", site(MOON, 1.0, 2.0)),
        ..Base::default()
    };
    let entity = sim.spawn(base("alpha"))?;
    assert_eq!(sim.world().get(entity), Some(&Logbook(Some(MOON))));

    assert!(sim.spawn(base("alpha")).unwrap_err().message().contains("already"));
    let flying = sim.verbs().spawn_with(low_orbit(), base("beta"));
    assert!(flying.unwrap_err().message().contains("places itself"));
    assert_eq!(sim.chart().structures(None), [(entity, &base("alpha").structure)]);
    Ok(())
}
