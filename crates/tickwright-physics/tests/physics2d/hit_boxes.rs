//! Overlap tests with no solver.

use crate::*;

#[test]
fn every_kind_of_area_finds_what_it_overlaps_in_spawn_order() -> Result {
    let mut sim = empty()?;
    let square = sim.spawn((at(2.0, 0.0), HitBox::default()))?;
    let disc = sim.spawn((at(0.0, 0.0), HitBox::circle(1.6).groups(2)))?;
    let hook =
        [[0.0, 0.0], [4.0, 0.0], [4.0, 1.0], [1.0, 1.0], [1.0, 4.0], [0.0, 4.0]].map(Vec2::from);
    let hook = sim.spawn((at(10.0, 0.0), HitBox::new(Shape::Polygon(hook.to_vec().into()))))?;
    let boxes = sim.world_mut().derived::<HitBoxes>()?;

    let point = |x, y| Area::point(DVec2::new(x, y));
    assert_eq!(boxes.overlapping(&point(1.55, 0.0)), [square, disc]);
    assert_eq!(boxes.first(&point(1.55, 0.0).meets(2)), Some(disc));
    assert_eq!(boxes.overlapping(&point(10.5, 3.0)), [hook]);
    assert_eq!(boxes.overlapping(&Area::circle(DVec2::new(13.0, 3.0), 1.9)), []);
    assert_eq!(
        boxes.overlapping(&Area::rectangle(DVec2::X * 6.0, Vec2::new(8.2, 1.0))),
        [square, hook]
    );
    assert_eq!(boxes.overlapping(&boxes.area_of(disc)), [square]);

    let sword = HitBox::new(Shape::Capsule { radius: 0.1, height: 6.0 });
    let level = Transform { rotation: Quat::from_rotation_z(1.57), ..at(5.0, 0.0) };
    assert_eq!(boxes.overlapping(&Area::of(&sword, &level)), [square]);
    assert!(!Area::of(&sword, &at(5.0, 0.0)).overlaps(&HitBox::default(), &at(2.0, 0.0)));
    assert_eq!(boxes.overlapping(&point(f64::NAN, 0.0)), []);
    Ok(())
}

#[test]
fn a_childs_goes_with_its_parent_and_is_mirrored_with_it() -> Result {
    let mut sim = empty()?;
    let knight = sim.spawn(at(5.0, 0.0))?;
    let sword = sim.spawn((at(2.0, 0.0), HitBox::default(), Pair::new(ChildOf, knight)))?;
    let found = |sim: &Simulation, x| {
        sim.world().with_derived(|boxes: &HitBoxes| boxes.first(&Area::point(DVec2::X * x)))
    };
    assert_eq!(found(&sim, 7.0)?, Some(sword));
    edit::<Transform>(&mut sim, knight).scale.x = -1.0;
    assert_eq!((found(&sim, 7.0)?, found(&sim, 3.0)?), (None, Some(sword)));
    sim.world_mut().despawn(knight)?;
    assert_eq!(found(&sim, 3.0)?, None);
    Ok(())
}

#[test]
fn the_index_agrees_with_trying_each_through_moves_spawns_and_rewinds() -> Result {
    let mut sim = empty()?;
    let mut random = Random::new("swarm");
    let spot = |random: &mut Random| -> Result<_> {
        Ok(at(random.range(0.0..30.0)?, random.range(0.0..30.0)?))
    };
    let mut hits = 0;
    for round in 0..150 {
        // Few move in some rounds, and all in others.
        let share = if round % 3 == 0 { 40 } else { 1 };
        for entity in Vec::from_iter(sim.world().entities()).into_iter().step_by(share) {
            match random.whole(0..=40)? {
                0_u32 => _ = sim.world_mut().despawn(entity)?,
                1 => *edit(&mut sim, entity) = spot(&mut random)?,
                _ => {
                    edit::<Transform>(&mut sim, entity).translation.x += random.range(-0.3..0.3)?;
                }
            }
        }
        for shape in [HitBox::circle(0.6), HitBox::default(), HitBox::default().groups(2)] {
            sim.spawn((spot(&mut random)?, shape))?;
        }
        sim.run_ticks(1)?;
        if round % 10 == 9 {
            sim.rewind_to(sim.tick() - 3)?;
        }
        let area = Area::of(&HitBox::circle(5.0), &spot(&mut random)?).meets(1);
        let each =
            sim.world().entities().filter(|own| area.overlaps(get(&sim, *own), get(&sim, *own)));
        let expected = Vec::from_iter(each);
        assert_eq!(sim.world_mut().derived::<HitBoxes>()?.overlapping(&area), expected);
        hits += expected.len();
    }
    assert!(hits > 300, "{hits}");
    Ok(())
}
