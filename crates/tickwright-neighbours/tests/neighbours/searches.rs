//! Every search against a look at every entity, as those come, move and go.

use std::collections::BTreeMap;

use tickwright_core::math::{self, DVec2, DVec3, Vec2, Vec3};
use tickwright_core::{Entity, Random};
use tickwright_neighbours::{Neighbour, SpatialIndex};

/// How entities lie.
#[derive(Clone, Copy, Debug)]
enum Layout {
    Even,
    /// On whole numbers, so that many tie.
    Lattice,
    OneSpot,
    /// A dense crowd in a thin one, with a few that are very far off.
    Mixed,
}

impl Layout {
    const ALL: [Self; 4] = [Self::Even, Self::Lattice, Self::OneSpot, Self::Mixed];

    fn draw(self, random: &mut Random) -> DVec3 {
        let unit = DVec3::new(random.float(), random.float(), random.float()) - 0.5;
        match self {
            Self::Even => unit * 60.0,
            Self::Lattice => (unit * 12.0).round(),
            Self::OneSpot => DVec3::splat(3.0),
            Self::Mixed => match random.float() {
                ..0.01 => unit * 1e12,
                ..0.5 => unit,
                _ => unit * 100.0,
            },
        }
    }
}

fn numbers<'a, P: tickwright_neighbours::Point>(
    found: impl IntoIterator<Item = &'a Neighbour<P, bool>>,
) -> Vec<u64> {
    found.into_iter().map(|neighbour| neighbour.entity.number()).collect()
}

macro_rules! agrees_with_a_look_at_all {
    ($($name:ident: $vector:ident of $scalar:ident, $narrow:expr;)*) => {$(
        #[test]
        fn $name() {
            type Entry = Neighbour<$vector, bool>;

            fn by_score<'a>(all: &[&'a Entry], score: impl Fn(&Entry) -> Option<$scalar>) -> Vec<&'a Entry> {
                let mut scored = Vec::from_iter(all.iter().filter_map(|own| Some((score(own)?, *own))));
                scored.sort_by(|one, other| math::total_cmp(one.0 + 0.0, other.0 + 0.0));
                scored.into_iter().map(|(_, own)| own).collect()
            }

            fn compare(index: &SpatialIndex<$vector, bool>, all: &[&Entry], from: $vector, step: $vector, range: $scalar) {
                let search = index.only(|own| own.data);
                let in_range = |own: &Entry| Some(from.distance_squared(own.place)).filter(|score| *score <= range * range);
                assert_eq!(numbers(search.within(from, range)), numbers(by_score(all, |own| in_range(own).and(Some(0.0)))));

                let mut by_cell = by_score(all, |own| in_range(own).and(Some(0.0)));
                by_cell.sort_by_key(|own| Vec::from_iter((own.place / 2.0).floor().to_array().into_iter().rev().map(|cell| cell as i64)));
                let mut visited = Vec::new();
                search.each_within(from, range, |own| visited.push(own));
                assert_eq!(numbers(visited), numbers(by_cell));

                let nearest = numbers(by_score(all, in_range));
                assert_eq!(numbers(search.nearest(from, range)).first(), nearest.first());
                for count in [0, 5, 40, 300] {
                    assert_eq!(numbers(search.nearest_few(from, range, count)), nearest[..count.min(nearest.len())]);
                }

                let (low, high) = (from - range, from + step);
                let inside = |own: &Entry| (own.place.cmpge(low) & own.place.cmple(high)).all().then_some(0.0);
                assert_eq!(numbers(search.in_box(low, high)), numbers(by_score(all, inside)));

                let touched = numbers(by_score(all, |own| {
                    let share = ((own.place - from).dot(step) / step.length_squared()).clamp(0.0, 1.0);
                    let share = if share.is_nan() { 0.0 } else { share };
                    let reach = own.radius + 0.5;
                    (own.place.distance_squared(from + step * share) <= reach * reach).then_some(share)
                }));
                assert_eq!(numbers(search.along(from, step, 0.5).iter().map(|own| own.neighbour)), touched);
                assert_eq!(numbers(search.first_along(from, step, 0.5).map(|own| own.neighbour)).first(), touched.first());
            }

            let random = &mut Random::new("searches");
            for layout in Layout::ALL {
                let mut index = SpatialIndex::new(2.0);
                let mut model = BTreeMap::new();
                for round in 0..60 {
                    let count = if round % 20 == 0 { 600 } else { 12 };
                    let changed = Vec::from_iter((0..count).map(|_| Entity::from_number((random.float() * 500.0) as u64)));
                    for &entity in &changed {
                        let place = $narrow(layout.draw(random));
                        let radius = (random.float() * 3.0).floor() as $scalar;
                        model.insert(entity, Entry { entity, place, radius, data: random.float() < 0.8 });
                        if random.float() < 0.1 {
                            model.remove(&entity);
                        }
                    }
                    if round == 20 {
                        index.rebuild(&Vec::from_iter(model.values().copied()));
                    } else {
                        index.update(changed, |entity| model.get(&entity).copied());
                    }
                    assert_eq!(index.len(), model.len());
                    let wanted = Vec::from_iter(model.values().filter(|own| own.data));
                    for range in [0.0, 1.0, 3.0, 25.0, $scalar::INFINITY] {
                        let from = $narrow(layout.draw(random));
                        let step = $narrow(Layout::ALL[round % 4].draw(random) - layout.draw(random));
                        compare(&index, &wanted, from, step, range);
                    }
                }
            }
        }
    )*};
}

agrees_with_a_look_at_all! {
    in_two_dimensions: Vec2 of f32, |place: DVec3| place.truncate().as_vec2();
    in_three_dimensions: Vec3 of f32, |place: DVec3| place.as_vec3();
    in_two_wide_dimensions: DVec2 of f64, |place: DVec3| place.truncate();
    in_three_wide_dimensions: DVec3 of f64, |place: DVec3| place;
}

#[test]
fn what_is_not_finite_is_not_found_and_finds_nothing() {
    let places = [DVec2::ZERO, DVec2::NAN, DVec2::INFINITY, DVec2::MAX, DVec2::MIN];
    let all = Vec::from_iter(
        (0..)
            .map(Entity::from_number)
            .zip(places)
            .map(|(entity, place)| Neighbour::new(entity, place)),
    );
    for cell_size in [1.0, 0.0, -1.0, f64::NAN, f64::INFINITY, f64::MIN_POSITIVE] {
        let mut index = SpatialIndex::new(cell_size);
        index.rebuild(&all);
        assert_eq!(index.len(), 3);
        assert_eq!(index.within(DVec2::ZERO, 1.0).len(), 1);
        assert_eq!(index.nearest_few(DVec2::ZERO, f64::INFINITY, 9).len(), 3);
        assert_eq!(index.in_box(DVec2::NEG_INFINITY, DVec2::INFINITY).len(), 3);
        for bad in [DVec2::NAN, DVec2::INFINITY] {
            assert_eq!(index.within(bad, f64::INFINITY).len(), 0);
            assert_eq!(index.nearest(bad, f64::INFINITY), None);
            assert_eq!(index.in_box(bad, bad).len(), 0);
            assert_eq!(index.along(DVec2::ZERO, bad, 1.0), []);
        }
        for bad in [f64::NAN, -1.0] {
            assert_eq!(index.within(DVec2::ZERO, bad).len(), 0);
            assert_eq!(index.first_along(DVec2::ZERO, DVec2::X, bad), None);
        }
        assert!(index.first_along(DVec2::ZERO, DVec2::MAX, f64::INFINITY).is_some());
    }
}
