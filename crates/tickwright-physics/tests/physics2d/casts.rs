//! Rays and shapes against colliders and tiles, and outlines.

use crate::*;

#[test]
fn a_cast_meets_colliders_tiles_and_slopes_and_sees_an_edit_at_once() -> Result {
    let mut sim = drawn(&["   u#", "#####"])?;
    let post = sim.spawn((at(2.0, 1.5), Collider::circle(0.25).groups(2)))?;
    let ray = Cast::ray(DVec2::new(0.0, 1.5), Vec2::X, f32::INFINITY);
    let hits = sim.world_mut().derived::<Colliders>()?.all(&ray);
    let met = Vec::from_iter(hits.iter().map(|hit| (hit.collider, hit.tile, hit.distance)));
    let tile = |x, distance| (None, Some(UVec2::new(x, 1)), distance);
    assert_eq!(met.len(), 3);
    for (found, expected) in
        met.into_iter().zip([(Some(post), None, 1.75), tile(3, 3.5), tile(4, 4.0)])
    {
        assert_eq!((found.0, found.1), (expected.0, expected.1));
        assert_near(found.2, expected.2, 1e-4);
    }
    assert!(hits[1].normal.distance(Vec2::new(-1.0, 1.0).normalize()) < 1e-3);

    set_tile(sim.world_mut(), 3, 1, TileShape::Empty)?;
    let disc = Cast::shape(&Collider::circle(0.3), &at(0.0, 1.5), Vec2::X, 9.0).meets(1);
    assert_near(disc.first_in(sim.world()).ok_or("it missed")?.distance, 3.7, 1e-3);
    Ok(())
}

#[test]
fn a_one_way_tile_stops_only_a_cast_from_above() -> Result {
    let sim = drawn(&["---"])?;
    let hit = |y, way| Cast::ray(DVec2::new(1.5, y), way, 9.0).first_in(sim.world());
    assert_eq!(hit(3.0, Vec2::NEG_Y).and_then(|hit| hit.tile), Some(UVec2::X));
    assert_eq!(hit(-3.0, Vec2::Y), None);
    Ok(())
}

#[test]
fn long_rays_over_a_random_map_stop_at_the_first_full_tile() -> Result {
    let mut random = Random::new("rays");
    let cells = (0..100 * 70).map(|_| random.whole(0..=60).map(|roll: u32| roll == 0));
    let cells = cells.collect::<Result<Vec<_>>>()?;
    let is_full =
        |tile: UVec2| tile.x < 100 && tile.y < 70 && cells[(tile.y * 100 + tile.x) as usize];
    let sim = tiled(100, 70, |x, y| full_if(is_full(UVec2::new(x, y))))?;
    let mut hits = 0;
    for _ in 0..200 {
        let origin = DVec2::new(random.range(0.0..100.0)?, random.range(0.0..70.0)?);
        let way = Vec2::from_angle(random.range(0.0..7.0)?);
        let hit = Cast::ray(origin, way, 130.0).first_in(sim.world());
        let clear = hit.map_or(130.0, |hit| hit.distance);
        let points =
            (0..(clear * 20.0) as u32).map(|step| origin + (way * step as f32 / 20.0).as_dvec2());
        assert!(
            points
                .filter(|point| point.min_element() >= 0.0)
                .all(|point| !is_full(point.as_uvec2()))
        );
        if let Some(Hit { tile: Some(tile), point, .. }) = hit {
            assert!(is_full(tile) && (point - tile.as_dvec2() - 0.5).abs().max_element() < 0.501);
            hits += 1;
        }
    }
    assert!(hits > 50);
    Ok(())
}

#[test]
fn outlines_show_colliders_hit_boxes_and_tiles() -> Result {
    let mut sim = drawn(&["u##"])?;
    let wall = sim.spawn((Transform::at(DVec3::new(9.0, 0.0, 2.0)), Collider::default()))?;
    let target = sim.spawn((at(20.0, 0.0), HitBox::circle(1.0)))?;
    let mut lines = Vec::new();
    outlines(sim.world(), |entity, [from, to]| lines.push((entity, from, from.distance(to))));
    let length = |of| lines.iter().filter(|line| line.0 == of).map(|line| line.2).sum::<f64>();
    assert_near(length(Some(wall)), 4.0, 1e-4);
    assert_near(length(Some(target)), std::f64::consts::TAU, 0.03);
    assert_near(length(None), 8.0 + std::f64::consts::SQRT_2, 1e-4);
    assert!(lines.iter().all(|line| line.1.z == if line.0 == Some(wall) { 2.0 } else { 0.0 }));
    Ok(())
}
