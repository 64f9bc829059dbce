//! The generator.

use crate::fixture::*;

fn outputs<const N: usize>(mut random: Random) -> [u32; N] {
    std::array::from_fn(|_| random.word())
}

fn with_words(words: [u32; 4]) -> Random {
    let mut random = Random::new(0);
    random.set_words(words).unwrap();
    random
}

/// How many words a call draws.
fn draws<R>(call: impl FnOnce(&mut Random) -> R) -> usize {
    let (mut used, mut counted) = (Random::new(1), Random::new(1));
    call(&mut used);
    (0..20).position(|_| counted == used || (counted.word(), false).1).unwrap()
}

#[test]
fn it_gives_the_published_vectors() {
    let expected = [11520, 0, 5927040, 70819200, 2031721883, 1637235492];
    assert_eq!(outputs(with_words([1, 2, 3, 4])), expected);
    assert_eq!(Random::new(0).words(), [1684164658, 3653269916, 2939563536, 2141751570]);
    assert_eq!(outputs(Random::new(0)), [1789933344, 44971166]);
    assert_eq!(outputs(Random::new(42)), [660444221, 3652823732, 77672526]);
}

#[test]
fn the_seeds_word_makes_a_twin() -> Result {
    let fork = Random::new(1).fork();
    for random in [Random::new("moon"), Random::new(u64::MAX), Random::from_entropy()?, fork] {
        assert_eq!(Random::new(random.seed()), random);
    }
    assert_ne!(Random::new(1u64 << 32), Random::new(0));
    Ok(())
}

#[test]
fn one_with_no_seed_cannot_be_made_in_a_tick() {
    let mut sim = build(rules().system(|| Random::from_entropy().map(drop)));
    assert_eq!(refusal(sim.run_ticks(1)), ErrorKind::Argument);
    assert!(Random::from_entropy().is_ok());
}

#[test]
fn it_is_a_rand_core_generator() {
    assert_eq!(rand_core::Rng::next_u32(&mut Random::new(42)), 660444221);
}

#[test]
fn each_call_draws_a_fixed_number_of_times() {
    let once = [
        draws(Random::word),
        draws(Random::float),
        draws(Random::fork),
        draws(|r| r.range(1.0..1.0)),
        draws(|r| r.whole(3..=3)),
        draws(|r| r.chance(0.0)),
        draws(|r| r.chance(1.0)),
        draws(|r| r.pick(&[1])),
    ];
    assert_eq!(once, [1; 8]);
    assert_eq!([draws(Random::standard_normal), draws(|r| r.normal(1.0, 0.0))], [2, 2]);
    assert_eq!([0, 1, 6].map(|length| draws(|r| r.shuffle(&vec![0; length]))), [0, 0, 5]);
}

#[test]
fn arguments_that_make_no_sense_are_errors_and_draw_nothing() {
    let (mut random, low, high) = (Random::new(1), 1, 2);
    let kinds = [
        refusal(random.range(2.0..1.0)),
        refusal(random.range(0.0..f64::NAN)),
        refusal(random.range(0.0..f32::INFINITY)),
        refusal(random.whole(high..=low)),
        refusal(random.chance(-0.1)),
        refusal(random.chance(1.1)),
        refusal(random.chance(f64::NAN)),
        refusal(random.normal(0.0, -1.0)),
        refusal(random.pick::<u8>(&[])),
        refusal(random.set_words([0; 4])),
    ];
    assert_eq!((kinds, random), ([ErrorKind::Argument; 10], Random::new(1)));
}

#[test]
fn draws_go_through_the_float() {
    for_seeds(200, |random| {
        let float = random.clone().float();
        assert_eq!(float * 4294967296.0, random.clone().word().into());
        assert_eq!(random.clone().range(2.0..6.0).unwrap(), 2.0 + float * 4.0);
        assert_eq!(random.clone().whole(-2..=3).unwrap(), (float * 6.0) as i32 - 2);
        assert_eq!(*random.clone().pick(&[0, 1, 2]).unwrap(), (float * 3.0) as i32);
        assert_eq!(random.clone().chance(0.3).unwrap(), float < 0.3);
        assert!(random.clone().range(1.0..1f32.next_up()).unwrap() == 1.0);
    });
}

#[test]
fn shuffles_reach_every_order_and_normals_have_their_spread() {
    let mut random = Random::new(5);
    let orders = std::collections::BTreeSet::from_iter((0..99).map(|_| random.shuffle(&[1, 2, 3])));
    assert_eq!(orders.len(), 6);
    let normals: Vec<_> = (0..10_000).map(|_| random.standard_normal()).collect();
    assert!(normals.iter().sum::<f64>().abs() < 400.0);
    assert!((normals.iter().map(|x| x * x).sum::<f64>() - 10_000.0).abs() < 600.0);
    assert!(with_words([1, 0, 0, 0]).standard_normal().is_finite());
}

#[test]
fn saved_words_that_are_zero_missing_or_too_large_are_refused() {
    let load = |words: &[i128]| {
        let words = Value::List(words.iter().copied().map(Value::Integer).collect());
        let mut population = Population::default();
        population.resources.push(("Random".into(), Value::map([("words", words)])));
        let sim = setup(rules()).population(population).build("test");
        sim.map(|mut sim| sim.world_mut().random().words()).ok()
    };
    assert_eq!(load(&[1, 2, 3, 4]), Some([1, 2, 3, 4]));
    for words in [&[0, 0, 0, 0][..], &[1, 2, 3], &[1, 2, 3, 1 << 32], &[1, 2, 3, -1]] {
        assert_eq!(load(words), None);
    }
}
