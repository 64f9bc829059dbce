//! A bare loop that blends transforms, and writes them as a vertex buffer has them.

use tickwright::Blend;
use tickwright::math::{Mat3, Transform};

use crate::harness::Contender;
use crate::workload::swarm;

struct Arrays {
    before: Vec<Transform>,
    now: Vec<Transform>,
    instances: Vec<[f32; 14]>,
}

pub fn draw_prepare() -> Box<dyn Contender> {
    Box::new(Arrays { before: Vec::new(), now: swarm::start().collect(), instances: Vec::new() })
}

impl Contender for Arrays {
    fn name(&self) -> &'static str {
        "a bare loop"
    }

    fn prepare(&mut self) {
        self.before.clone_from(&self.now);
        self.now.iter_mut().for_each(swarm::step);
    }

    fn run(&mut self) {
        let fraction = std::hint::black_box(swarm::FRACTION);
        self.instances.clear();
        self.instances.extend(self.before.iter().zip(&self.now).map(|(before, now)| {
            let Transform { translation, rotation, scale } = before.blend(now, fraction);
            let (axes, at) = (Mat3::from_quat(rotation), (translation - swarm::EYE).as_vec3());
            let [x, y, z] = [axes.x_axis * scale.x, axes.y_axis * scale.y, axes.z_axis * scale.z];
            [x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z, 0.0, 0.0]
        }));
    }

    fn outcome(&mut self) -> u64 {
        swarm::checksum(&self.instances)
    }
}
