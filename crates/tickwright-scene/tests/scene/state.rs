//! Visuals, colours and vectors as data.

use crate::fixture::*;

#[test]
fn vectors_and_quaternions_convert_to_and_from_plain_data_unchanged() -> Result {
    let plain = |numbers: &[f64]| {
        Value::map(["x", "y", "z", "w"].into_iter().zip(numbers.iter().map(|x| Value::Float(*x))))
    };
    let far = DVec3::new(1e7 + 0.1, -0.0, f64::MIN_POSITIVE);
    assert_eq!(Value::of(&far)?, plain(&far.to_array()));
    assert!(plain(&far.to_array()).to::<DVec3>()?.same(&far));
    assert_eq!(plain(&[1.0, -2.5, 3.0]).to::<Vec3>()?, Vec3::new(1.0, -2.5, 3.0));

    let not_unit = Quat::from_xyzw(0.5, -1.0, 2.0, 4.0);
    assert_eq!(Value::of(&not_unit)?, plain(&[0.5, -1.0, 2.0, 4.0]));
    assert_eq!(plain(&[0.5, -1.0, 2.0, 4.0]).to::<Quat>()?, not_unit);
    Ok(())
}

#[test]
fn a_level_gives_only_what_differs() -> Result {
    let mut sim = simulation();
    let mut spawn = |key, value| -> Result<Visual> {
        let state = Value::map([("visual", Value::map([(key, value)]))]);
        let entity = sim.world_mut().spawn_named("Spark", &state)?;
        sim.world().require(entity).cloned()
    };
    let large = Value::map([("Sphere", Value::map([("diameter", 3.into())]))]);
    assert_eq!(spawn("form", large)?, Visual::new(Sphere { diameter: 3.0, segments: 32 }));
    assert_eq!(spawn("form", Value::map([("Asset", "a.glb".into())]))?, Visual::new("a.glb"));
    assert_eq!(spawn("colour", "#FF880080".into())?.colour.to_array(), [255, 136, 0, 128]);
    for bad in ["orange", "#ff88", "ff8800", "#+f8800", "#ff88é"] {
        assert_fails(spawn("colour", bad.into()), &["#ff8800", bad]);
    }
    Ok(())
}

#[test]
fn a_visual_is_small_and_survives_its_bytes_and_its_value() -> Result {
    assert!(size_of::<Visual>() <= 32);
    let visuals = [
        Visual::default(),
        Visual::new("props.glb#barrel").coloured(Colour::rgb(0, 1, 2)),
        Visual::new(Cylinder::default()).coloured(Colour::BLACK.with_alpha(0)),
    ];
    for visual in visuals {
        assert_eq!(Visual::from_bytes(&visual.to_bytes())?, visual);
        assert_eq!(Value::of(&visual)?.to::<Visual>()?, visual);
    }
    Ok(())
}

#[test]
fn a_colour_is_srgb() {
    assert_near(Colour::rgb(255, 128, 0).linear().truncate(), [1.0, 0.215_860_5, 0.0]);
    assert_eq!(Colour::WHITE.with_alpha(51).linear().w, 0.2);
}
