//! The bodies that are large enough to see.

use std::collections::BTreeMap;

use tickwright::prelude::*;
use tickwright::scene::Scene;
use tickwright::space::{Address, Surface};

use super::stage::Stage;
use super::terrain::Terrain;

/// A body is drawn once its radius is this share of its distance.
const VISIBLE: f64 = 5e-4;
/// So many tiles are made for each in a frame.
const TILES_IN_A_FRAME: usize = 8;

#[derive(Default)]
pub struct Planets(BTreeMap<Address, Terrain>);

impl Planets {
    /// While time stands still, and for a body that is new, all the tiles are made at once.
    pub fn update(
        &mut self,
        scene: &mut Scene,
        stage: &Stage<'_>,
        eye: DVec3,
        is_still: bool,
    ) -> Result {
        let mut before = std::mem::take(&mut self.0);
        for body in
            stage.bodies()?.into_iter().filter(|body| body.facts().surface != Surface::Plasma)
        {
            let (address, pose) = (body.address(), stage.pose_of(body.address())?);
            if body.radius() > VISIBLE * pose.position.distance(eye) {
                let known = before
                    .get(&address)
                    .is_some_and(|own| own.is_of(&body))
                    .then(|| before.remove(&address))
                    .flatten();
                let budget =
                    if is_still || known.is_none() { usize::MAX } else { TILES_IN_A_FRAME };
                self.0
                    .entry(address)
                    .or_insert(known.unwrap_or_else(|| Terrain::new(body)))
                    .update(scene, pose, eye, budget)?;
            }
        }
        before.into_values().try_for_each(|terrain| terrain.dispose(scene))
    }
}
