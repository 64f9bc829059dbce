//! Going on that fails, and loses nothing.

use super::*;

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("it should have been refused");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
}

#[test]
fn an_exit_needs_a_campaign_and_a_level() -> Result {
    let mut plain = level("town", &Rules::new().component::<Hero>());
    plain.spawn(Hero(1))?;
    assert_refused(go(&mut plain, "crypt"), ErrorKind::Unregistered, "Campaign::new()");
    assert_eq!(plain.travel_to(level("crypt", &plain.rules()))?.world().entity_count(), 0);

    let nowhere = level("town", &rules()).world_mut().go_to(Exit::default());
    assert_refused(nowhere, ErrorKind::Argument, "names no level");
    Ok(())
}

#[test]
fn after_a_failure_the_level_is_as_it_was_and_can_go_on_or_be_played() -> Result {
    let rules = rules();
    let mut town = level("town", &rules);
    town.spawn(Hero(1))?;
    town.world_mut().go_to(Exit::to("crypt").at("stairs"))?;
    let hash = town.hash();
    let crypt =
        |rules: Rules| filled("crypt", &rules, |world| world.spawn(Id::new("stairs")).map(drop));

    assert_refused(town.travel_to(level("crypt", &rules)), ErrorKind::Missing, "\"stairs\"");
    assert_refused(town.travel_to(crypt(Rules::new())), ErrorKind::Rules, "no campaign");
    let bare = Rules::new().plugin(Campaign::new());
    assert_refused(town.travel_to(crypt(bare)), ErrorKind::Rules, "component:Hero");
    let failing = rules_with(Campaign::new().on_arrival(|_, _| Err("it is flooded".into())));
    assert_refused(town.travel_to(crypt(failing)), ErrorKind::Game, "it is flooded");
    let panicking = rules_with(Campaign::new().on_arrival(|_, _| panic!("it caves in")));
    assert_refused(town.travel_to(crypt(panicking)), ErrorKind::Panic, "it caves in");
    let mut played = crypt(rules.clone());
    played.run_ticks(1)?;
    assert_refused(town.travel_to(played), ErrorKind::Argument, "has been played");

    assert_eq!(town.hash(), hash);
    assert_eq!(town.travel_to(crypt(rules))?.world().entity_count(), 2);
    town.world_mut().cancel_exit();
    assert_eq!(town.run_ticks(3)?, 3);
    Ok(())
}

#[test]
fn two_levels_of_one_name_are_not_taken_for_each_other() -> Result {
    let mut crypt = go(&mut level("town", &rules()), "crypt")?;
    crypt.world_mut().go_to(Exit::to("copy of crypt"))?;
    assert_refused(crypt.travel_to(level("crypt", &rules())), ErrorKind::Argument, "both named");
    Ok(())
}

#[test]
fn a_left_level_that_no_longer_fits_the_rules_says_what_has_no_place() -> Result {
    #[derive(State, Clone)]
    struct Legacy;
    let mut town = level("town", &rules().component::<Legacy>());
    town.spawn(Legacy)?;
    let mut crypt = go(&mut town, "crypt")?;
    assert_refused(
        go(&mut reloaded(&mut crypt, rules())?, "town"),
        ErrorKind::Unregistered,
        "`Legacy`",
    );
    let town = go(&mut reloaded(&mut crypt, rules().discard("Legacy"))?, "town")?;
    assert_eq!(town.world().entity_count(), 1);
    Ok(())
}

#[test]
fn no_more_than_1024_levels_are_kept() -> Result {
    let mut sim = level("0", &Rules::new().plugin(Campaign::new()));
    for depth in 1..=1024 {
        sim = go(&mut sim, &depth.to_string())?;
    }
    assert_refused(go(&mut sim, "1025"), ErrorKind::Limit, "at most 1024 levels");
    sim.world_mut().cancel_exit();
    assert_eq!(take(&mut sim, Exit::to("1025").for_good())?.name(), "1025");
    Ok(())
}

#[test]
fn a_first_level_that_knows_its_path_is_not_taken_for_another_of_its_name() -> Result {
    let first = || {
        filled("town", &rules(), |world| {
            world.set_level_path("levels/town.toml");
            Ok(())
        })
    };
    let come_back = |path: &str| {
        let mut crypt = go(&mut first(), "crypt")?;
        crypt.world_mut().go_to(Exit::to(path))?;
        crypt.travel_to(level("town", &rules()))
    };
    assert_refused(come_back("levels/copy.toml"), ErrorKind::Argument, "both named");
    for path in ["./levels/town.toml", "levels//town.toml", "a/../levels\\town.toml"] {
        come_back(path)?;
    }
    Ok(())
}

#[test]
fn a_wrong_entrance_is_offered_the_nearest_id_or_tag() -> Result {
    for (entrance, advice) in [("stiars", "mean `stairs`"), ("gaet", "mean `gate`")] {
        let mut town = level("town", &rules());
        town.world_mut().go_to(Exit::to("crypt").at(entrance))?;
        let crypt = filled("crypt", &rules(), |world| {
            world.spawn((Id::new("stairs"), Tag::new("gate"))).map(drop)
        });
        assert_refused(town.travel_to(crypt), ErrorKind::Missing, advice);
    }
    Ok(())
}
