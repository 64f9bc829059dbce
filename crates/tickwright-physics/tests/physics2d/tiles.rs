//! The grid as something to collide with, and edits to it.

use crate::*;

#[test]
fn an_edit_wakes_only_what_rested_there_in_that_tick_and_rewinds() -> Result {
    let mut sim = floored()?;
    let near = sim.spawn((at(4.5, 1.4), Body::dynamic(), Collider::rectangle(Vec2::splat(0.8))))?;
    let walker = sim.spawn(hero(8.5, 1.0))?;
    let far = sim.spawn(block(12.5, 1.5))?;
    sim.run_ticks(90)?;
    assert!([near, walker, far].into_iter().all(|body| is_asleep(&sim, body)));

    let before = sim.hash();
    set_tile(sim.world_mut(), 4, 0, TileShape::Empty)?;
    set_tile(sim.world_mut(), 8, 0, TileShape::Empty)?;
    sim.run_ticks(1)?;
    assert!(
        get::<Velocity>(&sim, near).linear.y < -0.1
            && get::<Velocity>(&sim, walker).linear.y < -0.1
    );
    assert!(is_asleep(&sim, far));

    sim.run_ticks(5)?;
    let after = sim.hash();
    sim.rewind_to(89)?;
    assert!(is_asleep(&sim, near));
    sim.rerun_to(96)?;
    assert!(sim.hash() == after && after != before);
    Ok(())
}

#[test]
fn a_tile_that_a_system_puts_down_or_takes_away_counts_in_that_tick() -> Result {
    let gate = |mut grid: GridMut<TileShape>, tick: Tick| {
        if let Some(tile) = grid.get_mut(5, 1).filter(|_| tick.number() % 20 == 10) {
            *tile = full_if(tick.number() == 10);
        }
    };
    let mut sim = setup(rules().system(gate)).build("test")?;
    sim.world_mut().reset_grid(UVec2::splat(16), |_, _| TileShape::Empty)?;
    let mut dash = TopDown::default().acceleration(1e6);
    dash.wanted = Vec2::X * 6.0;
    let walker = sim.spawn((at(3.7, 1.5), dash, Collider::circle(0.25)))?;
    sim.run_ticks(30)?;
    assert_near(place(&sim, walker).x, 4.74, 0.005);
    sim.run_ticks(1)?;
    assert_near(place(&sim, walker).x, 4.84, 0.005);
    Ok(())
}

#[test]
fn a_body_that_a_tile_is_put_on_does_not_fall_through_the_floor() -> Result {
    let mut sim = tiled(16, 16, |_, y| full_if(y < 3))?;
    let body = sim.spawn((at(4.5, 3.2), Body::dynamic(), Collider::circle(0.2)))?;
    settle(&mut sim, body);
    set_tile(sim.world_mut(), 4, 3, TileShape::Full)?;
    sim.run_ticks(120)?;
    assert!(place(&sim, body).y > 2.9, "{}", place(&sim, body));
    Ok(())
}

#[test]
fn the_tiles_have_a_friction_a_bounce_and_groups() -> Result {
    let run = |material: TileMaterial, velocity| -> Result<DVec2> {
        let mut sim = floored()?;
        sim.world_mut().insert_resource(material)?;
        let body = sim.spawn((
            at(2.0, 1.5),
            Body::dynamic(),
            Collider::default().friction(0.0).meets(1),
            velocity,
        ))?;
        sim.run_ticks(60)?;
        Ok(place(&sim, body))
    };
    let usual = TileMaterial::default();
    assert_near(
        run(TileMaterial { friction: 1.0, ..usual }, moving(6.0, 0.0))?.x,
        8.0 - 9.81 / 4.0,
        0.1,
    );
    assert_near(
        run(TileMaterial { restitution: 1.0, ..usual }, moving(0.0, -9.81))?.y,
        1.5 + 9.81 / 2.0,
        0.2,
    );
    assert!(run(TileMaterial { groups: 2, ..usual }, Velocity::ZERO)?.y < 0.0);
    Ok(())
}

#[test]
fn a_layout_is_honoured_whether_it_comes_before_the_plugin_or_after() -> Result {
    let layout =
        GridLayout { origin: DVec3::new(-1000.0, 50.0, 0.0), tile_size: 0.3, ..GridLayout::XY };
    let before = Rules::new().resource(layout).plugin(Physics::new());
    for rules in [before, rules().resource(layout)] {
        let mut sim = setup(rules).build("test")?;
        sim.world_mut().reset_grid(UVec2::new(40, 4), |_, y| full_if(y < 2))?;
        let body = sim.spawn(block(-995.2, 53.0))?;
        settle(&mut sim, body);
        assert_near(place(&sim, body).y, 51.1, 0.01);
    }
    Ok(())
}

#[test]
fn a_bullet_stops_at_a_wall_and_reports_the_tile() -> Result {
    let mut sim = tiled(200, 8, |x, _| full_if(x == 150))?;
    let began = heard::<TileContactBegan>(&mut sim);
    let ended = heard::<TileContactEnded>(&mut sim);
    let shot =
        (at(1.0, 5.5), Body::dynamic().gravity_scale(0.0), Collider::circle(0.05).restitution(0.5));
    let shot = sim.spawn((shot, moving(2000.0, 0.0), Contacts::default()))?;
    sim.run_ticks(20)?;
    assert!(place(&sim, shot).x < 150.0);
    let contacts = Vec::from_iter(began.try_iter().map(|own| (own.collider, own.tile, own.normal)));
    assert_eq!(contacts, [(shot, UVec2::new(150, 5), Vec2::NEG_X)]);
    assert_eq!(ended.try_iter().count(), 1);
    Ok(())
}

#[test]
fn sliding_on_and_sleeping_are_one_contact() -> Result {
    let mut sim = floored()?;
    let began = heard::<TileContactBegan>(&mut sim);
    let ended = heard::<TileContactEnded>(&mut sim);
    let body = sim.spawn((block(12.0, 1.5), moving(9.0, 0.0), Contacts::default()))?;
    let walker = sim.spawn((hero(40.0, 2.0), Contacts::default()))?;
    settle(&mut sim, body);
    assert!(place(&sim, body).x > 17.0 && is_asleep(&sim, walker));
    sim.world_mut().remove::<Asleep>(body)?;
    sim.world_mut().remove::<Asleep>(walker)?;
    sim.run_ticks(5)?;
    for entity in [body, walker] {
        let contacts = get::<Contacts>(&sim, entity);
        assert!(contacts.touches_tiles() && contacts.touching().is_empty());
    }
    assert_eq!((began.try_iter().count(), ended.try_iter().count()), (2, 0));
    Ok(())
}

#[test]
fn a_moving_sensor_reports_the_tiles_even_if_it_crosses_them_in_one_tick() -> Result {
    for speed in [5.0, 500.0] {
        let mut sim = tiled(20, 8, |x, _| full_if(x == 6))?;
        let began = heard::<TileContactBegan>(&mut sim);
        let ended = heard::<TileContactEnded>(&mut sim);
        let arrow = (at(3.0, 2.5), Body::kinematic(), Collider::circle(0.1), Sensor::default());
        sim.spawn((arrow, moving(speed, 0.0)))?;
        sim.run_ticks(60)?;
        assert!(began.try_iter().map(|own| own.tile).eq([UVec2::new(6, 2)]), "{speed}");
        assert_eq!(ended.try_iter().count(), 1);
    }
    Ok(())
}
