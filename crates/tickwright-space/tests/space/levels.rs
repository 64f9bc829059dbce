use tickwright_files::Level;

use crate::rig::*;

const PAD: &str = r#"
[[spawn]]
class = "space::Structure"
state.structure = { id = "pad", asset = "pad.glb", body = "g:milky-way/s:SOL/b:2.0", latitude = 10, longitude = 20, height = 200 }
"#;

fn build(spawns: &str) -> Result<Simulation> {
    let level = Level::parse(&format!("name = 'base'\ntick_rate = 64{spawns}"), "base.toml")?;
    Ok(level.build(rules())?)
}

#[test]
fn a_level_places_a_structure_that_bears_a_ship() -> Result {
    let (mut sim, there) = (build(PAD)?, site(MOON, 10.0, 20.0));
    let (pad, structure) = sim.chart().structure("pad").unwrap();
    assert_eq!(*structure, Structure::new("pad", "pad.glb", there).height(200.0));
    assert_eq!(sim.world().entities().collect::<Vec<_>>(), [pad]);

    let ship = sim.ship(Motion::at(there, DVec3::Y * 210.0));
    sim.run_ticks(10 * SECOND)?;
    assert_eq!(sim.chart().situation(ship), Some(Situation::Landed));
    assert_near(sim.chart().motion(ship)?.position.y, 200.0, 1e-3);
    sim.verbs().remove_structure("pad")?;
    assert!(!sim.world().contains(pad));
    Ok(())
}

#[test]
fn a_ship_falls_from_a_structure_that_is_despawned_however_the_ticks_are_run() -> Result {
    let mut hashes = Vec::new();
    for stride in [1, 30 * SECOND] {
        let (mut sim, there) = (build(PAD)?, site(MOON, 10.0, 20.0));
        let (pad, _) = sim.chart().structure("pad").unwrap();
        let ship = sim.ship(Motion::at(there, DVec3::Y * 210.0));
        sim.run_ticks(10 * SECOND)?;
        sim.world_mut().despawn(pad)?;
        for _ in 0..30 * SECOND / stride {
            sim.run_ticks(stride)?;
        }
        assert_eq!(sim.chart().situation(ship), Some(Situation::Landed));
        assert_near(sim.chart().motion(ship)?.position.y, 0.0, 1.0);
        hashes.push(sim.hash());
    }
    assert_eq!(hashes[0], hashes[1]);
    Ok(())
}

#[test]
fn a_structure_in_a_level_is_checked_and_a_mistake_has_its_place() {
    let mistakes = [
        (PAD.replace("latitude = 10", "latitude = 100"), "base.toml:3:1", "a latitude"),
        (PAD.replace("height = 200", "radius = -1"), "base.toml:3:1", "a structure's radius"),
        (PAD.replace("b:2.0", "b:9"), "base.toml:3:1", "no body"),
        (PAD.replace("id = \"pad\", ", ""), "base.toml:3:1", "a structure's id"),
        (PAD.repeat(2), "base.toml:7:1", "there is a structure \"pad\" already"),
    ];
    for (spawns, place, cause) in mistakes {
        let error = build(&spawns).unwrap_err().to_string();
        assert!(error.contains(place) && error.contains(cause), "{error}");
    }
}
