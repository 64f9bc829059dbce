//! Levels that are left, and found again.

use super::*;

#[derive(State, Clone, Debug, PartialEq)]
struct Wanderer(u32);

/// Counts the ticks, and cannot be made again from the world.
#[derive(Clone)]
struct Odometer(u8);

impl Opaque for Odometer {
    const NAME: &'static str = "odometer";
    const VERSION: &'static str = "1";

    fn rebuild(world: &World) -> Self {
        Self(world.entity_count() as u8)
    }
    fn save(&self) -> Vec<u8> {
        vec![self.0]
    }
    fn load(bytes: &[u8]) -> Result<Self> {
        Field::from_bytes(bytes).map(Self)
    }
}

fn lively_rules() -> Rules {
    fn wander(_: Entity, wanderer: &mut Wanderer, mut random: ResMut<Random>) {
        wanderer.0 = wanderer.0.wrapping_add(random.word());
    }
    rules().each(wander).system(|mut odometer: OpaqueMut<Odometer>| odometer.0 += 1)
}

#[test]
fn a_level_goes_on_as_if_it_had_never_been_left() -> Result {
    let mut town = Setup::new(TickRate::hz(30), lively_rules()).seed(5).build("town")?;
    let ada = town.spawn((Id::new("ada"), Hero(1)))?;
    let orc = town.spawn((Wanderer(0), Target(ada), Pair::new(Hates(2), ada)))?;
    town.run_ticks(20)?;
    let mut twin = reloaded(&mut town, lively_rules())?;

    let mut crypt = go(&mut town, "crypt")?;
    assert_eq!((crypt.tick(), crypt.world().opaque::<Odometer>()?.0), (0, 1));
    crypt.run_ticks(7)?;
    let mut vault = go(&mut crypt, "vault")?;
    let mut town = go(&mut reloaded(&mut vault, lively_rules())?, "town")?;
    assert_eq!((town.tick(), town.rate(), town.seed()), (20, TickRate::hz(30), &Seed::from(5)));

    town.run_ticks(10)?;
    twin.run_ticks(10)?;
    let world = town.world();
    assert_eq!(world.get::<Wanderer>(orc), twin.world().get(orc));
    assert_eq!(world.opaque::<Odometer>()?.0, 30);
    assert_eq!((world.get(orc), world.pair(orc, ada)), (Some(&Target(ada)), Some(&Hates(2))));
    assert_eq!(Vec::from_iter(world.entities()), [ada, orc]);
    assert_eq!(go(&mut town, "crypt")?.tick(), 7);
    Ok(())
}

#[test]
fn an_exit_is_rewound_and_the_next_level_rewinds_to_its_arrivals() -> Result {
    fn leave(tick: Tick, mut deferred: Deferred) {
        if tick.number() == 3 {
            deferred.go_to(Exit::to("crypt"));
            deferred.go_to(Exit::to("vault"));
        }
    }
    let rules = lively_rules().system(leave);
    let mut town = filled("town", &rules, |world| world.spawn((Hero(1), Wanderer(0))).map(drop));
    assert_eq!((town.run_ticks(10)?, town.is_over()), (4, true));
    assert_eq!(town.world().exit(), Some(&Exit::to("crypt")));
    let mut crypt = town.travel_to(level("crypt", &rules))?;
    town.rewind_to(2)?;
    assert!(!town.is_over());

    let arrived = crypt.hash();
    assert_eq!(reloaded(&mut crypt, rules.clone())?.hash(), arrived);
    let document = Snapshot::from_value(&crypt.snapshot().to_value()?)?;
    assert_eq!(document.hash()?, arrived);
    crypt.run_ticks(2)?;
    crypt.rewind_to(0)?;
    assert_eq!(crypt.hash(), arrived);
    Ok(())
}

#[test]
fn a_level_whose_phases_had_ended_begins_its_first_again_and_any_other_keeps_its_own() -> Result {
    #[derive(State, Clone, Debug, PartialEq)]
    struct Countdown(u32);
    impl Phase for Countdown {
        fn tick(&mut self, _: &mut World) -> Result<Next> {
            self.0 -= 1;
            Ok(if self.0 == 0 { Next::done() } else { Next::stay() })
        }
    }
    let rules = rules().first_phase(Countdown(5));
    let mut town = level("town", &rules);
    town.run_ticks(9)?;
    let mut crypt = town.travel_to(level("crypt", &rules))?;
    crypt.run_ticks(2)?;
    let mut town = go(&mut crypt, "town")?;
    assert_eq!((town.tick(), town.world().phase()), (5, Some(Countdown(5))));
    assert_eq!(go(&mut town, "crypt")?.world().phase(), Some(Countdown(3)));
    Ok(())
}

#[test]
fn an_exit_can_forget_the_level_or_the_whole_campaign() -> Result {
    let played = |rules: &Rules| {
        let mut town = filled("town", rules, |world| world.spawn(Hero(1)).map(drop));
        town.run_ticks(4).map(|_| town)
    };
    let back = |mut sim: Simulation| {
        go(&mut sim, "town").map(|town| (town.tick(), town.world().entity_count()))
    };
    let one_way = rules_with(Campaign::new().one_way());
    assert_eq!(back(go(&mut played(&rules())?, "town")?)?, (4, 1));
    assert_eq!(back(go(&mut played(&one_way)?, "crypt")?)?, (0, 1));
    assert_eq!(back(take(&mut played(&rules())?, Exit::to("crypt").for_good())?)?, (0, 1));
    assert_eq!(back(take(&mut played(&rules())?, Exit::to("crypt").starting_over())?)?, (0, 0));
    Ok(())
}

#[test]
fn a_left_level_is_migrated_once_from_its_own_version() -> Result {
    fn double(world: &mut Migration) -> Result {
        for (entity, Wanderer(steps)) in world.take()? {
            world.insert(entity, Wanderer(steps * 2))?;
        }
        Ok(())
    }
    let first = rules().component::<Wanderer>();
    let second = first.clone().version(2).migration(1, double);
    let third = second.clone().version(3).migration(2, double);
    let mut town = level("town", &first);
    let ada = town.spawn((Hero(1), Wanderer(1)))?;
    let orc = town.spawn(Wanderer(10))?;

    let mut crypt = reloaded(&mut go(&mut town, "crypt")?, second)?;
    let mut town = go(&mut reloaded(&mut crypt, third)?, "town")?;
    for _ in 0..2 {
        let steps = [ada, orc].map(|entity| town.world().get(entity));
        assert_eq!(steps, [Some(&Wanderer(4)), Some(&Wanderer(40))]);
        town = go(&mut go(&mut town, "crypt")?, "town")?;
    }
    Ok(())
}

#[test]
fn a_save_from_before_the_game_had_a_campaign_goes_on_in_one() -> Result {
    let mut town = level("town", &Rules::new().component::<Hero>());
    town.spawn((Id::new("ada"), Hero(1)))?;
    let crypt = go(&mut reloaded(&mut town, rules())?, "crypt")?;
    assert_eq!(crypt.world().get(find(&crypt, "ada")), Some(&Hero(1)));
    Ok(())
}

#[test]
fn a_hook_is_told_where_the_travellers_are_from_and_whether_they_have_been_here() -> Result {
    #[derive(State, Clone, Default)]
    struct Diary(Vec<(String, bool)>);
    let campaign = Campaign::new().resource::<Diary>().on_arrival(|world, arrival| {
        let entry = (arrival.previous_level().to_owned(), arrival.is_first_visit());
        world.resource_mut::<Diary>().map(|diary| diary.0.push(entry))
    });
    let mut town = level("town", &rules_with(campaign).resource(Diary::default()));
    let town = go(&mut go(&mut town, "crypt")?, "town")?;
    assert_eq!(
        town.world().resource::<Diary>()?.0,
        [("town".into(), true), ("crypt".into(), false)]
    );
    Ok(())
}
