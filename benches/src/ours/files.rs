//! Saving, loading and comparing.

use std::hint::black_box;

use tickwright::Compression;

use super::*;

fn world(bodies: Bodies) -> Simulation {
    bodies.build(setup(Rules::new().system(move_each)))
}

/// A run replaces the simulation by the one that it loads.
pub fn save_load() -> Box<dyn Contender> {
    let mut run = Run::new(NAME, world(Bodies::Fresh(Movers::All)), |sim| {
        let bytes = Save::new(sim).to_bytes(Compression::None)?;
        Save::from_bytes(&bytes)?.restore(sim.rules()).map(|loaded| *sim = loaded)
    });
    run.outcome = |sim| {
        let mut checksum = Checksum::default();
        let mut bodies = sim.world().query::<(&Position, &Velocity), ()>()?;
        bodies.each(|_, (position, velocity)| checksum.add_body(&position.0, &velocity.0));
        Ok(checksum.finish())
    };
    run
}

#[derive(Clone, Copy)]
pub enum Job {
    /// To compressed bytes.
    Save,
    /// From those to a simulation.
    Load,
    /// Goes through every difference between two saves that are a tick apart, in which all moved.
    Diff,
}

pub fn file_job(name: &'static str, job: Job, bodies: Bodies) -> Box<dyn Contender> {
    let save = |sim: &mut Simulation| Save::new(sim).to_bytes(Compression::default());
    let mut sim = world(bodies);
    let bytes = save(&mut sim).expect("the world can be saved");
    one_tick(&mut sim).expect("the tick runs");
    let reload = |bytes: &[u8]| Save::from_bytes(bytes).expect("the save is sound");
    let (before, after) = (reload(&bytes), reload(&save(&mut sim).expect("it still can")));
    Run::new(name, sim, move |sim| match job {
        Job::Save => save(sim).map(|bytes| _ = black_box(bytes)),
        Job::Load => Save::from_bytes(&bytes)?.restore(sim.rules()).map(|sim| _ = black_box(sim)),
        Job::Diff => {
            before.snapshot().diff(after.snapshot()).map(|diff| _ = black_box(diff.iter().count()))
        }
    })
}
