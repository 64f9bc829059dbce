//! Named sets of components and behaviours.

use crate::fixture::*;

#[derive(State, Clone, Debug, Default, PartialEq)]
struct Gun {
    ammo: u32,
    range: u32,
}

impl Behaviour for Gun {
    fn hooks(hooks: &mut Hooks<Self>) {
        hooks.requires::<Count>();
    }
}

#[derive(Class)]
#[class(tags("armed"))]
struct Turret {
    hull: Count,
    #[class(behaviour)]
    gun: Gun,
}

impl Default for Turret {
    fn default() -> Self {
        Self { hull: Count(10), gun: Gun { ammo: 5, range: 7 } }
    }
}

#[test]
fn a_spawn_overrides_some_defaults_and_keeps_the_rest() -> Result {
    let mut sim = build(rules().class::<Turret>());
    let typed = sim.spawn(Turret { hull: Count(1), ..Turret::default() })?;
    let state = Value::map([("gun", Value::map([("ammo", Value::Integer(9))]))]);
    let named = sim.world_mut().spawn_named("Turret", &state)?;
    let parts = |entity| (sim.world().get(entity), sim.world().get(entity));
    assert_eq!(parts(typed), (Some(&Count(1)), Some(&Gun { ammo: 5, range: 7 })));
    assert_eq!(parts(named), (Some(&Count(10)), Some(&Gun { ammo: 9, range: 7 })));
    assert!(sim.world().tagged("armed").eq([typed, named]));
    Ok(())
}

#[test]
fn an_unknown_name_or_field_is_an_error_that_offers_the_nearest() {
    let mut sim = build(rules().class::<Turret>());
    let one = |key: &str, value| Value::map([(key, value)]);
    for (class, state, nearest) in [
        ("Turet", Value::Map(vec![]), "`Turret`"),
        ("Turret", one("hul", Value::Integer(1)), "`hull`"),
        ("Turret", one("gun", one("amo", Value::Integer(1))), "`ammo`"),
    ] {
        let error = sim.world_mut().spawn_named(class, &state).unwrap_err();
        assert!(error.message().contains(nearest), "{error}");
    }
    assert_eq!(sim.world().entity_count(), 0);
}

#[test]
fn a_class_that_repeats_a_behaviour_or_lacks_a_requirement_is_refused() {
    type Cannon = Gun;
    #[derive(Class, Default)]
    struct Twin {
        hull: Count,
        #[class(behaviour)]
        left: Gun,
        #[class(behaviour)]
        right: Cannon,
    }
    #[derive(Class, Default)]
    struct Bare {
        #[class(behaviour)]
        gun: Gun,
    }
    let fault = |rules| setup(rules).build("test").unwrap_err().to_string();
    assert!(fault(rules().class::<Twin>()).contains("lists `Gun` twice"));
    assert!(fault(rules().class::<Bare>()).contains("lacks `Count`, which `Gun` requires"));
}
