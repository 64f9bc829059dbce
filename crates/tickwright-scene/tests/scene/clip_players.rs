//! Clips that follow the tick, and fades between them.

use allocation_counter::measure;

use crate::fixture::*;

const BODY: usize = 1;
const BONE: usize = 2;
const HAT: usize = 3;

#[derive(Class, Default)]
struct Puppet {
    visual: Visual,
    clips: ClipPlayer,
}

struct Theatre {
    sim: Simulation,
    scene: Scene,
    puppet: Entity,
}

/// `hop` lifts the bone by 2 in a second. The other clips each hold one pose.
fn files() -> Memory {
    let mut file = Gltf::puppet();
    let turned = |angle| Quat::from_rotation_y(angle).to_array().repeat(2);
    file.clip("left", (BONE, "translation"), "LINEAR", &[-8.0, 0.0, 0.0].repeat(2));
    file.clip("right", (BONE, "translation"), "LINEAR", &[8.0, 0.0, 0.0].repeat(2));
    file.clip("swell", (HAT, "scale"), "LINEAR", &[3.0; 6]);
    file.clip("grin", (BODY, "weights"), "LINEAR", &[1.0; 2]);
    file.clip("turn", (BONE, "rotation"), "LINEAR", &turned(3.0));
    file.clip("turn back", (BONE, "rotation"), "LINEAR", &turned(-3.0));
    Memory::of([("puppet.glb", file.glb())])
}

fn rules() -> Rules {
    Rules::new().class::<Puppet>()
}

fn puppet(clip: &str) -> Puppet {
    Puppet { visual: Visual::new("puppet.glb"), clips: ClipPlayer::looping(clip) }
}

impl Theatre {
    /// At four ticks a second.
    fn new(clip: &str) -> Result<Self> {
        let mut sim = Setup::new(TickRate::hz(4), rules()).history(64).threads(1).build("stage")?;
        let puppet = sim.spawn(puppet(clip))?;
        Ok(Self { sim, scene: Scene::new(&files().assets()), puppet })
    }

    fn direct(&mut self, change: impl FnOnce(&mut ClipPlayer, Tick)) {
        let now = self.sim.world().tick();
        change(self.sim.world_mut().get_mut(self.puppet).unwrap(), now);
    }

    fn play(&mut self, clip: &str, fade_seconds: f32) {
        self.direct(|clips, now| clips.play(clip, fade_seconds, now));
    }

    /// Runs ticks, and shows the end of the last.
    fn run(&mut self, ticks: u64) {
        self.sim.run_ticks(ticks).unwrap();
        self.show(1.0);
    }

    fn show(&mut self, fraction: f64) {
        self.sim.set_step_fraction(fraction);
        self.scene.follow(&self.sim);
    }

    fn node(&self, index: usize) -> &Node {
        self.scene.node(self.scene.copy_of(self.puppet).unwrap().nodes[index].unwrap()).unwrap()
    }

    fn bone(&self) -> DVec3 {
        self.node(BONE).matrix().translation
    }
}

#[test]
fn a_clip_loops_or_holds_its_end_and_changes_speed_without_a_jump() -> Result {
    let mut theatre = Theatre::new("hop")?;
    theatre.run(5);
    assert_eq!(theatre.bone().y, 0.5);
    theatre.show(0.5);
    assert_eq!(theatre.bone().y, 0.25);

    theatre.direct(|clips, now| clips.set_speed(-2.0, now));
    theatre.run(1);
    assert_eq!(theatre.bone().y, 1.5);
    theatre.show(0.0);
    assert_eq!(theatre.bone().y, 0.5);

    theatre.direct(|clips, now| clips.play_once("hop", 0.0, now));
    theatre.run(9);
    assert_eq!(theatre.bone().y, 2.0);
    theatre.direct(|clips, now| clips.restart(0.0, now));
    theatre.run(1);
    assert_eq!(theatre.bone().y, 0.5);
    Ok(())
}

#[test]
fn a_fade_blends_every_property_and_returns_what_the_new_clip_leaves_alone_to_rest() -> Result {
    let halfway = |from, to| -> Result<Theatre> {
        let mut theatre = Theatre::new(from)?;
        theatre.play(to, 1.0);
        theatre.run(2);
        Ok(theatre)
    };
    let mut theatre = halfway("left", "swell")?;
    assert_eq!((theatre.bone().x, theatre.node(HAT).transform().scale.x), (-4.0, 2.0));
    theatre.run(2);
    assert_eq!((theatre.bone().x, theatre.node(HAT).transform().scale.x), (0.0, 3.0));

    assert_eq!(halfway("grin", "left")?.node(BODY).weights(), [0.5]);
    let rotation = halfway("turn", "turn back")?.node(BONE).transform().rotation;
    assert_near(rotation * Vec3::Z, [0.0, 0.0, -1.0]);
    Ok(())
}

#[test]
fn however_fades_are_interrupted_the_pose_never_jumps() -> Result {
    let (mut theatre, mut random) = (Theatre::new("left")?, Random::new("interruptions"));
    theatre.run(1);
    for tick in 0..300 {
        let before = theatre.bone();
        for _ in 0..random.whole(0..=2)? {
            let clip = *random.pick(&["left", "right", "hop", "swell", ""])?;
            theatre.play(clip, random.range(0.1..3.0)?);
        }
        theatre.sim.run_ticks(1)?;
        theatre.show(0.0);
        assert!(theatre.bone().abs_diff_eq(before, 1e-9), "in tick {tick}");
        theatre.show(1.0);
    }
    Ok(())
}

#[test]
fn a_player_stays_small_when_its_clip_changes_in_every_tick_of_a_long_fade() -> Result {
    let mut theatre = Theatre::new("left")?;
    let mut size_after = |ticks: usize| {
        for clip in ["right", "left"].repeat(ticks / 2) {
            theatre.play(clip, 100.0);
            theatre.run(1);
        }
        theatre.sim.world().get::<ClipPlayer>(theatre.puppet).unwrap().to_bytes().len()
    };
    assert_eq!(size_after(20), size_after(100));
    Ok(())
}

#[test]
fn a_rewind_brings_back_the_pose_even_of_a_clip_that_had_ended() -> Result {
    let mut theatre = Theatre::new("left")?;
    theatre.direct(|clips, now| clips.play_once("hop", 1.0, now));
    theatre.run(2);
    let fading = theatre.bone();
    assert_eq!(fading, DVec3::new(-4.0, 0.5, 0.0));
    theatre.run(10);
    theatre.run(1);
    theatre.sim.rewind_to(2)?;
    theatre.show(1.0);
    assert_eq!(theatre.bone(), fading);
    Ok(())
}

#[test]
fn a_player_that_is_stored_in_mid_fade_is_read_back_the_same() -> Result {
    let mut theatre = Theatre::new("left")?;
    for clip in ["hop", "right"] {
        theatre.play(clip, 2.0);
        theatre.run(1);
    }
    let player = theatre.sim.world().require::<ClipPlayer>(theatre.puppet)?;
    assert_eq!(&ClipPlayer::from_bytes(&player.to_bytes())?, player);
    Ok(())
}

#[test]
fn a_model_that_loads_late_or_comes_from_a_pool_takes_up_the_pose() -> Result {
    let (assets, held) = files().held_assets();
    let mut theatre = Theatre { scene: Scene::new(&assets), ..Theatre::new("")? };
    theatre.direct(|clips, now| clips.play_once("right", 0.0, now));
    theatre.run(8);
    assert!(theatre.scene.copy_of(theatre.puppet).is_none());
    held.run();
    theatre.run(1);
    assert_eq!(theatre.bone().x, 8.0);

    let node = theatre.scene.node_of(theatre.puppet);
    theatre.sim.world_mut().despawn(theatre.puppet)?;
    theatre.puppet = theatre.sim.spawn(puppet("hop"))?;
    theatre.run(1);
    assert_eq!(theatre.scene.node_of(theatre.puppet), node);
    assert_eq!(theatre.bone(), DVec3::Y);

    theatre.sim.world_mut().remove::<ClipPlayer>(theatre.puppet)?;
    theatre.run(1);
    assert_eq!(theatre.bone(), DVec3::ZERO);
    Ok(())
}

#[test]
fn a_traveller_goes_on_from_where_it_was_on_another_clock() -> Result {
    let level = |name: &str, rate: u32| {
        let rules = rules().plugin(Campaign::new().entities_with::<ClipPlayer>());
        Setup::new(TickRate::hz(rate), rules).build(name)
    };
    let mut theatre = Theatre { sim: level("town", 4)?, ..Theatre::new("")? };
    theatre.puppet = theatre.sim.spawn(puppet(""))?;
    theatre.play("hop", 0.0);
    theatre.run(41);
    theatre.play("left", 1.0);
    theatre.run(2);
    assert_eq!(theatre.bone(), DVec3::new(-4.0, 0.75, 0.0));

    theatre.sim = theatre.sim.travel_to(level("crypt", 8)?)?;
    theatre.puppet = theatre.sim.world().entities().next().unwrap();
    theatre.show(1.0);
    assert_eq!(theatre.bone(), DVec3::new(-4.0, 0.75, 0.0));
    Ok(())
}

#[test]
fn an_unknown_clip_is_logged_once_with_the_nearest_name_and_a_number_finds_any() -> Result {
    let mut theatre = Theatre::new("lift")?;
    let log = logged(|| (0..3).for_each(|_| theatre.run(1)));
    assert_eq!(log.matches("unknown clip `lift`; did you mean `left`?").count(), 1, "{log}");
    theatre.play("2", 0.0);
    theatre.run(1);
    assert_eq!(theatre.bone().x, 8.0);
    Ok(())
}

#[test]
fn playing_changes_no_state_and_allocates_nothing() -> Result {
    let rules =
        rules().each(|_: Entity, clips: &mut ClipPlayer, now: Tick| clips.play("hop", 0.5, now));
    let sim = Setup::new(TickRate::hz(4), rules).history(4).threads(1).build("stage")?;
    let mut theatre = Theatre { sim, ..Theatre::new("")? };
    theatre.puppet = theatre.sim.spawn(puppet("grin"))?;
    (0..12).for_each(|_| theatre.run(1));
    let before = theatre.sim.world().get::<ClipPlayer>(theatre.puppet).cloned();
    assert_eq!(measure(|| (0..10).for_each(|_| theatre.run(1))).count_total, 0);
    assert_eq!(theatre.sim.world().get(theatre.puppet), before.as_ref());
    assert_eq!(theatre.bone().y, 1.0);
    Ok(())
}
