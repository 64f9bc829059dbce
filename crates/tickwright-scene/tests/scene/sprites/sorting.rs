//! What covers what, and picking.

use super::*;

/// A plain sprite that is known by a letter.
fn lettered(letter: char) -> Sprite {
    Sprite::plain(Colour::rgb(letter as u8, 0, 0))
}

fn back_to_front(stage: &mut Stage, sim: &Simulation) -> String {
    stage.frame(sim).iter().map(|quad| char::from(quad.colour[0])).collect()
}

#[test]
fn sprites_go_by_layer_then_height_or_depth_then_age() -> Result {
    let (mut sim, mut stage) = (simulation(), Stage::new(&Assets::embedded(&[])));
    sim.spawn((at(0.0, 0.0, -9.0), lettered('h').in_layer(1)))?;
    sim.spawn((at(0.0, -1.0, -1.0), lettered('g').ordered(Order::Height)))?;
    sim.spawn((at(0.0, 1.0, 1.0), lettered('e').ordered(Order::Height)))?;
    sim.spawn((at(0.0, 0.0, 0.5), lettered('d')))?;
    sim.spawn((at(0.0, -5.0, 0.0), lettered('b')))?;
    sim.spawn((at(0.0, 5.0, -0.0), lettered('c')))?;
    for middle in [DVec2::ZERO, DVec2::new(1.3, -0.7)] {
        stage.look_at(middle, 20.0);
        stage.scene.draw_sprite(lettered('f').ordered(Order::Height), at(0.0, 0.0, 0.0), None);
        stage.scene.draw_sprite(lettered('a').in_layer(-1), at(0.0, 0.0, 9.0), None);
        assert_eq!(back_to_front(&mut stage, &sim), "abcdefgh");
    }
    Ok(())
}

#[test]
fn a_child_stays_with_its_parent() -> Result {
    let (mut sim, mut stage) = (simulation(), Stage::new(&Assets::embedded(&[])));
    let older_hat =
        sim.spawn((at(0.0, 5.0, 0.0), lettered('d').ordered(Order::Parent).in_layer(-3)))?;
    let hero = sim.spawn((at(0.0, 0.0, 0.0), lettered('c').ordered(Order::Height)))?;
    let back = sim.spawn((at(0.0, 0.0, -0.1), Pair::new(ChildOf, hero)))?;
    sim.spawn((
        at(0.0, -5.0, 0.0),
        lettered('b').ordered(Order::Parent),
        Pair::new(ChildOf, back),
    ))?;
    sim.world_mut().relate(older_hat, ChildOf, hero)?;
    sim.spawn((at(0.0, 0.1, 0.0), lettered('a').ordered(Order::Height)))?;
    sim.spawn((at(0.0, -0.2, 0.0), lettered('g').ordered(Order::Height)))?;
    stage.scene.draw_sprite(lettered('e').ordered(Order::Height), at(0.0, -0.1, 0.0), None);
    stage.scene.draw_sprite(lettered('f').ordered(Order::Parent), at(0.0, 3.0, 0.0), None);
    assert_eq!(back_to_front(&mut stage, &sim), "abcdefg");
    Ok(())
}

#[test]
fn picking_gives_the_topmost_entity_that_is_not_clear_there() -> Result {
    let left_half = png_of(32, 32, |x, _| if x < 16 { [255; 4] } else { CLEAR });
    let (mut sim, mut stage) =
        (simulation(), Stage::new(&Memory::of([("a.png", left_half)]).assets()));
    let far = at(1e7, 0.0, 0.0);
    let top = sim.spawn((far, Sprite::new("a.png").in_layer(1)))?;
    let enemy = sim.spawn(())?;
    stage.scene.draw_sprite(Sprite::plain(Colour::WHITE), far, enemy);
    stage.scene.draw_sprite(Sprite::plain(Colour::WHITE).in_layer(9), far, None);
    stage.frame(&sim);
    let picks =
        [-1.1, -0.9, -0.1, 0.1, 0.6].map(|x| stage.scene.pick_sprite(down_at(1e7 + x, 0.0)));
    assert_eq!(picks, [None, Some(top), Some(top), Some(enemy), None]);

    let slanting = Ray::new(DVec3::new(1e7 - 5.5, 0.0, 5.0), DVec3::new(1.0, 0.0, -1.0));
    assert_eq!(stage.scene.pick_sprite(slanting), Some(top));
    assert_eq!(stage.scene.pick_sprite(slanting.up_to(7.0)), None);
    Ok(())
}

#[test]
fn a_sprite_with_no_anchor_stands_on_its_lower_edge() -> Result {
    let (mut sim, mut stage) = (simulation(), Stage::new(&Assets::embedded(&[])));
    let standing =
        |letter, height| lettered(letter).sized(Vec2::splat(height)).ordered(Order::Height);
    sim.spawn((at(0.0, 2.0, 0.0), standing('c', 4.0)))?;
    sim.spawn((at(0.0, 1.0, 0.0), standing('b', 1.0)))?;
    sim.spawn((at(0.0, 0.75, 0.0), standing('a', 8.0).anchored(Vec2::splat(0.5))))?;
    assert_eq!(back_to_front(&mut stage, &sim), "abc");
    Ok(())
}
