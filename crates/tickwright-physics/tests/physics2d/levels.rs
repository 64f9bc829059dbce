//! Writing 2D physics in a level's file.

use tickwright_files::Level;

use crate::*;

#[derive(Class, Default)]
struct Thing {
    place: Transform,
}

fn build(rules: Rules, text: &str) -> Result<Simulation, String> {
    let level = Level::parse(&format!("name = 'cave'\n{text}"), "cave.toml");
    level.and_then(|level| level.build(rules.class::<Thing>())).map_err(|error| error.to_string())
}

#[test]
fn components_resources_and_tiles_go_by_their_short_names() -> Result {
    let mut sim = build(
        rules(),
        r#"
        resources.Gravity = [0, -20]
        resources.TileMaterial = { friction = 0.9 }

        [grids.TileShape]
        legend = { '#' = "Full", "." = "Empty", "/" = { Outline = 0 } }
        rows = ['########', "......./"]

        [[spawn]]
        class = "Thing"
        state.place.translation = [2, 3, 0]
        state.Collider = { shape.Polyline = [[-1, 0], [1, 0]], one_way = true }

        [[spawn]]
        class = "Thing"
        id = "crate"
        state.place.translation = [2, 5, 0]
        state.Body = { locked_rotation = true }
        state.Collider.shape.Polygon = [[-0.5, 0], [0.5, 0], [0, 1]]
        state.Contacts = {}

        [[spawn]]
        class = "Thing"
        id = "hero"
        state.place.translation = [5, 3, 0]
        state.Platformer = { jump_height = 2 }
        state.Collider.shape.Capsule = { radius = 0.3, height = 1 }
        state.HitBox.shape.Rectangle.size = [0.5, 0.8]
    "#,
    )?;
    sim.run_ticks(60)?;
    let [load, hero] = ["crate", "hero"].map(|id| sim.world().find(id).unwrap());
    assert_near(place(&sim, load).y, 3.0, 0.01);
    assert_near(place(&sim, hero).y, 1.51, 0.01);
    Ok(())
}

#[cfg(feature = "3d")]
#[test]
fn a_short_name_that_both_dimensions_have_is_refused_with_the_whole_names() {
    let both = || rules().plugin(tickwright_physics::Physics::new());
    let spawn = |name: &str| format!("[[spawn]]\nclass = 'Thing'\nstate.{name} = {{}}");
    let error = build(both(), &spawn("Asleep")).err().unwrap_or_default();
    assert!(error.contains("could be `physics2d::Asleep` or `physics::Asleep`"), "{error}");
    assert!(error.contains("cave.toml"), "{error}");
    assert_eq!(build(both(), &spawn("'physics2d::Asleep'")).err(), None);
}
