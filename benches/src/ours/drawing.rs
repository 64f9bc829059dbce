//! From a world to the bytes of a frame's instances.

use tickwright::prelude::*;
use tickwright::scene::preparation::{Preparation, View};
use tickwright::scene::{Assets, Colour, Cuboid, Member, NodeId, Perspective, Scene, Visual};

use super::{NAME, setup};
use crate::harness::Contender;
use crate::workload::swarm;

/// Each run is of a frame that follows a tick, which is the dearest kind.
struct Frames {
    sim: Simulation,
    scene: Scene,
    crowd: Option<NodeId>,
    preparation: Preparation,
}

/// Either each entity has a `Visual`, and so a node, or the game fills one crowd from a query.
pub fn draw_prepare(is_crowd: bool) -> Box<dyn Contender> {
    let build = || -> Result<_> {
        let fly = |mut all: Query<&mut Transform>| all.each(|_, own| swarm::step(own));
        let visual = (!is_crowd).then(|| Visual::new(Cuboid::default()));
        let fill = move |world: &mut World| {
            swarm::start().try_for_each(|own| world.spawn((own, visual.clone())).map(drop))
        };
        let mut sim =
            setup(Rules::new().component::<Visual>().system(fly)).fill(fill).build("bench")?;
        sim.accumulate(swarm::FRACTION * sim.rate().tick_seconds())?;
        let mut scene = Scene::new(&Assets::embedded(&[]));
        let camera = scene.add(Perspective::default(), Transform::at(swarm::EYE))?;
        scene.set_active_camera(camera)?;
        let crowd =
            is_crowd.then(|| scene.add(Cuboid::default(), Transform::IDENTITY)).transpose()?;
        Ok(Frames { sim, scene, crowd, preparation: Preparation::default() })
    };
    Box::new(build().expect("the scene is valid"))
}

impl Contender for Frames {
    fn name(&self) -> &'static str {
        NAME
    }

    fn prepare(&mut self) {
        self.sim.run_ticks(1).expect("the tick succeeds");
    }

    fn run(&mut self) {
        let Self { sim, scene, crowd, preparation } = self;
        if let Some(node) = crowd {
            let (crowd, mut blender) = (scene.crowd(*node).expect("it is there"), sim.blender());
            crowd.clear();
            sim.world().query::<&Transform, ()>().expect("it is registered").each(|entity, now| {
                crowd.push(
                    Member::new(blender.blended(entity).unwrap_or(*now), Colour::WHITE).of(entity),
                );
            });
        }
        scene.follow(sim);
        preparation.gather(Some(scene), &View::of(Some(scene), UVec2::new(1280, 720)));
    }

    fn outcome(&mut self) -> u64 {
        swarm::checksum(bytemuck::cast_slice(
            &Vec::from_iter(self.preparation.instances()).concat(),
        ))
    }
}
