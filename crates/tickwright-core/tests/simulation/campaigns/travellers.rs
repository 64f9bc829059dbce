//! What goes on to the next level, and how it arrives.

use std::collections::BTreeMap;

use tickwright_core::math::{Quat, Vec3};

use super::*;

#[test]
fn descendants_in_every_hierarchy_travel_with_their_pairs_tags_and_the_chosen_resources() -> Result
{
    #[derive(State, Clone)]
    #[state(hierarchy)]
    struct WornBy;
    #[derive(State, Clone, Debug, PartialEq)]
    struct Weather(u8);
    let rules = rules_with(Campaign::new().paged_vec::<Target>());
    let rules = rules.relation::<WornBy>().resource(Weather(0));
    let mut town = level("town", &rules);
    let world = town.world_mut();
    let smith = world.spawn(Id::new("smith"))?;
    let ada = world.spawn((Id::new("ada"), Hero(1), Tag::new("brave")))?;
    let [bag, ring] = ["bag", "ring"].map(|id| world.spawn(Id::new(id)).unwrap());
    world.relate(bag, ChildOf, ada)?;
    world.relate(ring, WornBy, bag)?;
    world.relate(ada, Hates(3), ring)?;
    world.relate(ada, Hates(4), smith)?;
    world.insert_resource(Gold(9))?;
    world.insert_resource(Weather(1))?;
    world.paged_vec_mut()?.push(Target(ring));

    let crypt = go(&mut town, "crypt")?;
    let [ada, bag, ring] = ["ada", "bag", "ring"].map(|id| find(&crypt, id));
    let world = crypt.world();
    assert_eq!(Vec::from_iter(world.entities()), [ada, bag, ring]);
    assert_eq!(world.parent(bag), Some(ada));
    assert!(world.pair::<WornBy>(ring, bag).is_some());
    assert_eq!(Vec::from_iter(world.objects(ada)), [(ring, &Hates(3))]);
    assert_eq!(Vec::from_iter(world.tagged("brave")), [ada]);
    assert_eq!((world.resource()?, world.resource()?), (&Gold(9), &Weather(0)));
    assert_eq!(Vec::from_iter(world.paged_vec::<Target>()?.iter()), [&Target(ring)]);
    assert!(!crypt.is_over() && !crypt.is_edited());
    Ok(())
}

#[test]
fn what_is_related_to_a_traveller_or_named_by_one_goes_along_if_the_campaign_says_so() -> Result {
    #[derive(State, Clone)]
    struct Inventory(Vec<Entity>);
    let rules = rules_with(Campaign::new().related_by::<Hates>().named_in::<Inventory>());
    let mut town = level("town", &rules);
    let world = town.world_mut();
    let [foe, rival, key, drunk, _] =
        ["foe", "rival", "key", "drunk", "well"].map(|id| world.spawn(Id::new(id)).unwrap());
    world.despawn(drunk)?;
    let ada = world.spawn((Id::new("ada"), Hero(1), Inventory(vec![key, drunk])))?;
    world.relate(ada, Hates(1), foe)?;
    world.relate(rival, Hates(2), foe)?;

    let crypt = go(&mut town, "crypt")?;
    let ids = crypt.world().entities().map(|entity| crypt.world().id(entity));
    assert_eq!(Vec::from_iter(ids), ["foe", "rival", "key", "ada"]);
    assert_eq!(crypt.world().require::<Inventory>(find(&crypt, "ada"))?.0[0], find(&crypt, "key"));
    Ok(())
}

#[test]
fn handles_are_renumbered_wherever_they_are_and_those_of_what_stays_find_nothing() -> Result {
    #[derive(State, Clone, Debug, PartialEq)]
    enum Memory {
        Blank,
        Of { grudges: BTreeMap<Entity, u8>, friend: Option<[Entity; 1]>, last: netcode::Packed },
    }
    let rules = rules().component::<Memory>().relation::<Target>().event::<Target>();
    let mut town = level("town", &rules);
    let world = town.world_mut();
    let [smith, priest] = [world.spawn(at(0.0))?, world.spawn(at(0.0))?];
    let bob = world.spawn((Id::new("bob"), Hero(2), Memory::Blank))?;
    let nobody = Entity::from_number(u64::MAX);
    let grudges = [(smith, 1), (priest, 2), (bob, 3), (nobody, 4)].into();
    let memory =
        Memory::Of { grudges, friend: Some([bob]), last: netcode::Packed::new(&Target(bob)) };
    let ada = world.spawn((Id::new("ada"), Hero(1), memory.clone()))?;
    world.relate(ada, Target(ada), bob)?;

    let crowd = |world: &mut World| world.spawn_batch([at(0.0); 9]).map(drop);
    let mut crypt = town.travel_to(filled("crypt", &rules, crowd))?;
    crowd(crypt.world_mut())?;
    let [new_ada, new_bob] = ["ada", "bob"].map(|id| find(&crypt, id));
    let world = crypt.world();
    let Memory::Of { grudges, friend, last } = world.require(new_ada)? else {
        panic!("it is blank")
    };
    assert_eq!((*friend, last.get()), (Some([new_bob]), Some(Target(new_bob))));
    assert_eq!(world.pair(new_ada, new_bob), Some(&Target(new_ada)));
    assert_eq!((grudges.len(), grudges[&nobody]), (4, 4));
    let found = grudges.iter().filter(|(entity, _)| world.contains(**entity));
    assert_eq!(Vec::from_iter(found), [(&new_bob, &3)]);

    // Back in town they find what they did before.
    let town = go(&mut crypt, "town")?;
    assert_eq!(town.world().require::<Memory>(ada)?, &memory);
    Ok(())
}

#[test]
fn timers_have_as_long_to_go_at_any_tick_rate_and_a_hook_converts_tick_numbers() -> Result {
    #[derive(State, Clone)]
    struct Spells {
        timers: [Timer; 3],
        ready_at: u64,
    }
    let campaign = Campaign::new().on_arrival(|world, arrival| {
        for traveller in arrival.travellers() {
            let spells = world.get_mut::<Spells>(traveller).ok_or("it has no spells")?;
            spells.ready_at = arrival.convert_tick(spells.ready_at);
        }
        assert_eq!([arrival.convert_tick(3), arrival.convert_tick(u64::MAX)], [0, u64::MAX]);
        Ok(())
    });
    let rules = rules_with(campaign).component::<Spells>();
    let mut town = level("town", &rules);
    let now = town.world().tick();
    let timers = [Timer::delay(now, 10.5), Timer::interval(now, 3), Timer::delay(now, 1)];
    town.spawn((Id::new("ada"), Hero(1), Spells { timers, ready_at: now.after(11) }))?;
    town.run_ticks(100)?;

    let mut crypt = town.travel_to(Simulation::new("crypt", TickRate::hz(20), rules)?)?;
    let spells = crypt.world().require::<Spells>(find(&crypt, "ada"))?.clone();
    let rings = spells.timers.map(|timer| timer.next_ring(crypt.world().tick()));
    assert_eq!((rings, spells.ready_at), ([Some(10), Some(40), None], 20));
    crypt.run_ticks(41)?;
    assert_eq!(spells.timers[1].next_ring(crypt.world().tick()), Some(100));
    Ok(())
}

#[test]
fn one_whose_parent_stays_keeps_its_place_in_the_world() -> Result {
    let mut town = level("town", &rules());
    let cart = town.spawn(at(10.0))?;
    let ada = town.spawn((Id::new("ada"), Hero(1), at(1.0)))?;
    town.world_mut().relate(ada, ChildOf, cart)?;

    let mut crypt = go(&mut town, "crypt")?;
    assert_eq!(crypt.world().get(find(&crypt, "ada")), Some(&at(11.0)));
    let town = go(&mut crypt, "town")?;
    assert_eq!((town.world().parent(ada), town.world().get(ada)), (None, Some(&at(11.0))));
    Ok(())
}

#[test]
fn leaders_take_the_entrances_in_turn_and_what_they_bring_stays_beside_them() -> Result {
    let rules = rules_with(Campaign::new().related_by::<Hates>());
    let mut town = level("town", &rules);
    let world = town.world_mut();
    let giant = Transform { scale: Vec3::splat(2.0), ..at(1.0) };
    let ada = world.spawn((Id::new("ada"), Hero(1), giant))?;
    world.spawn((Id::new("bob"), Hero(2), at(2.0)))?;
    world.spawn((Id::new("cy"), Hero(3), at(3.0)))?;
    let torch = world.spawn((Id::new("torch"), at(0.5)))?;
    world.relate(torch, ChildOf, ada)?;
    let dog = world.spawn((Id::new("dog"), at(4.0)))?;
    world.relate(dog, Hates(0), ada)?;
    world.go_to(Exit::to("crypt").at("stairs"))?;

    let crypt = town.travel_to(filled("crypt", &rules, |world| {
        let turned = Transform { rotation: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0), ..at(100.0) };
        world.spawn((Tag::new("stairs"), turned))?;
        world.spawn((Tag::new("stairs"), at(200.0))).map(drop)
    }))?;
    let place = |id| crypt.world().world_transform(find(&crypt, id)).unwrap().translation.x;
    assert_eq!(["ada", "bob", "cy", "torch", "dog"].map(place), [100.0, 200.0, 100.0, 99.0, 97.0]);
    Ok(())
}

#[derive(State, Clone, Default)]
struct Noted;

#[derive(State, Clone, Default)]
struct Diary(Vec<String>);

impl Behaviour for Noted {
    fn hooks(hooks: &mut Hooks<Self>) {
        fn note(world: &mut World, entry: &str) -> Result {
            world.resource_mut::<Diary>().map(|diary| diary.0.push(entry.into()))
        }
        hooks.create(|mut me| note(me.world(), "create"));
        hooks.destroy(|mut me| note(me.world(), "destroy"));
    }
}

#[derive(Class, Default)]
struct Knight {
    hero: Hero,
    #[class(behaviour)]
    noted: Noted,
}

fn knightly_rules() -> Rules {
    fn watch(came: Query<&Hero, In>, went: Query<&Hero, Out>, mut diary: ResMut<Diary>) {
        diary.0.extend(came.iter().map(|(_, hero)| format!("in {}", hero.0)));
        diary.0.extend(went.iter().map(|(_, hero)| format!("out {}", hero.0)));
    }
    let rules = Rules::new().resource(Diary::default()).component::<Target>().system(watch);
    rules.plugin(Campaign::new().class::<Knight>())
}

fn knight(number: u32) -> Knight {
    Knight { hero: Hero(number), noted: Noted }
}

fn diary_after_a_tick(sim: &mut Simulation) -> Result<String> {
    sim.run_ticks(1)?;
    Ok(std::mem::take(&mut sim.world_mut().resource_mut::<Diary>()?.0).join(", "))
}

#[test]
fn no_hook_runs_for_a_traveller_and_monitors_report_how_a_level_has_changed() -> Result {
    let mut town = level("town", &knightly_rules());
    town.spawn(knight(1))?;
    town.spawn((Id::new("bob"), knight(2)))?;
    town.run_ticks(2)?;
    assert_eq!(diary_after_a_tick(&mut town)?, "create, create, in 1, in 2");

    let mut crypt = go(&mut town, "crypt")?;
    assert_eq!(crypt.world().class_of(find(&crypt, "bob")), Some("Knight"));
    assert_eq!(diary_after_a_tick(&mut crypt)?, "in 1, in 2");
    let bob = find(&crypt, "bob");
    crypt.world_mut().despawn(bob)?;
    crypt.spawn(knight(3))?;

    let mut town = go(&mut crypt, "town")?;
    assert_eq!(diary_after_a_tick(&mut town)?, "in 3, out 2");
    Ok(())
}

#[test]
fn travellers_replace_the_heroes_that_a_level_spawns_but_not_one_with_an_id_of_its_own() -> Result {
    fn fill(world: &mut World) -> Result {
        let ada = world.spawn((Id::new("ada"), knight(10)))?;
        let nameless = world.spawn(knight(11))?;
        world.spawn(Pair::new(ChildOf, nameless))?;
        world.spawn((Id::new("prisoner"), knight(12)))?;
        world.spawn((Id::new("orc"), Target(ada))).map(drop)
    }
    let rules = knightly_rules();
    let mut town = level("town", &rules);
    town.spawn(knight(2))?;
    town.spawn((Id::new("ada"), knight(1)))?;

    let mut crypt = town.travel_to(filled("crypt", &rules, fill))?;
    assert_eq!(crypt.world().entity_count(), 4);
    let Target(hunted) = *crypt.world().require(find(&crypt, "orc"))?;
    assert_eq!((hunted, crypt.world().get(hunted)), (find(&crypt, "ada"), Some(&Hero(1))));
    assert_eq!(diary_after_a_tick(&mut crypt)?, "create, create, create, in 1, in 12, in 2");
    Ok(())
}

#[test]
fn a_level_keeps_an_id_that_clashes_and_the_traveller_has_it_again_at_home() -> Result {
    let rules = rules();
    let mut town = level("town", &rules);
    let key = town.spawn((Id::new("key"), Hero(1)))?;
    let mut crypt =
        town.travel_to(filled("crypt", &rules, |world| world.spawn(Id::new("key")).map(drop)))?;
    let ids = crypt.world().entities().map(|entity| crypt.world().id(entity));
    assert_eq!(Vec::from_iter(ids), ["key", "crypt-1"]);
    assert_eq!(find(&go(&mut crypt, "town")?, "key"), key);
    Ok(())
}

#[test]
fn an_id_that_has_clashed_is_the_travellers_again_in_later_levels() -> Result {
    let plain = rules();
    for rules in [plain.clone(), plain.id_allocator(|nth| format!("e{nth}"))] {
        let clashing = |name| filled(name, &rules, |world| world.spawn(Id::new("ada")).map(drop));
        let mut town = level("town", &rules);
        town.spawn((Id::new("ada"), Hero(1)))?;
        let mut crypt = town.travel_to(clashing("crypt"))?.travel_to(clashing("cellar"))?;
        let crypt = reloaded(&mut crypt, rules.clone())?;

        let with_stand_in =
            filled("vault", &rules, |world| world.spawn((Id::new("ada"), Hero(2))).map(drop));
        for next in [level("vault", &rules), with_stand_in] {
            let vault = crypt.travel_to(next)?;
            assert_eq!(vault.world().entity_count(), 1);
            assert_eq!(vault.world().get(find(&vault, "ada")), Some(&Hero(1)));
        }
    }
    Ok(())
}

#[test]
fn of_two_travellers_with_one_id_only_one_takes_a_stand_ins_place() -> Result {
    let rules = rules();
    let mut town = level("town", &rules);
    town.spawn((Id::new("ada"), Hero(1)))?;
    let mut crypt =
        town.travel_to(filled("crypt", &rules, |world| world.spawn(Id::new("ada")).map(drop)))?;
    let namesake = find(&crypt, "ada");
    crypt.world_mut().insert(namesake, Hero(2))?;
    let vault = filled("vault", &rules, |world| world.spawn((Id::new("ada"), Hero(3))).map(drop));
    let vault = crypt.travel_to(vault)?;
    assert_eq!(vault.world().entity_count(), 2);
    assert_eq!(vault.world().get(find(&vault, "ada")), Some(&Hero(2)));
    Ok(())
}

#[test]
fn allocated_ids_say_nothing_of_who_is_who() -> Result {
    let rules = knightly_rules().id_allocator(|nth| format!("e{nth}"));
    let mut town = level("town", &rules);
    town.spawn(knight(1))?;
    let crypt = town.travel_to(filled("crypt", &rules, |world| {
        world.spawn(Target(Entity::from_number(0)))?;
        world.spawn(knight(10)).map(drop)
    }))?;
    assert_eq!(crypt.world().entity_count(), 2);
    assert_eq!(crypt.world().get(find(&crypt, "e2")), Some(&Hero(1)));
    Ok(())
}

#[test]
fn a_component_that_is_bound_to_its_level_is_lost() -> Result {
    let mut town = level("town", &rules().level_bound::<Transform>());
    town.spawn((Id::new("ada"), Hero(1), at(1.0)))?;
    let crypt = go(&mut town, "crypt")?;
    assert_eq!(crypt.world().get::<Transform>(find(&crypt, "ada")), None);
    Ok(())
}

#[test]
fn seats_travel_as_they_are_so_that_nobody_joins_twice_and_old_inputs_do_not_come_back() -> Result {
    fn earn(inputs: Inputs<Hates>, mut gold: ResMut<Gold>) {
        gold.0 += inputs.iter().map(|input| u32::from(input.0)).sum::<u32>();
    }
    let mut town = level("town", &rules().join_data::<Hero>().system(earn));
    town.join(Seat(0), Hero(7))?;
    town.join_as(Seat(1), Occupant::TestBot, Hero(8))?;
    town.join(Seat(2), Hero(9))?;
    town.set_away(Seat(1), true);
    town.set_input(Seat(0), Hates(1))?;
    town.run_ticks(2)?;

    let mut crypt = go(&mut town, "crypt")?;
    assert!(crypt.world().has_players_from(town.world()));
    assert!(!town.world().has_players_from(crypt.world()));
    crypt.leave(Seat(2));
    crypt.run_ticks(1)?;
    assert!(!crypt.world().has_players_from(town.world()));

    let mut town = go(&mut crypt, "town")?;
    town.run_ticks(5)?;
    let world = town.world();
    assert_eq!(Vec::from_iter(world.seats()), [Seat(0), Seat(1)]);
    assert_eq!((world.join_data(Seat(0)), world.resource()?), (Some(Hero(7)), &Gold(2)));
    assert_eq!((world.occupant(Seat(1)), world.is_away(Seat(1))), (Some(Occupant::TestBot), true));
    Ok(())
}
