//! Posing entities' models as their [`ClipPlayer`]s say.

use std::sync::Arc;

use tickwright_core::math::Transform;
use tickwright_core::{Blend, Changes, Entity, Error, Simulation};

use super::cast::Cast;
use super::sets::Copied;
use crate::scene::{NodeId, Tree};
use crate::{Clip, ClipPlayer, Model};

#[derive(Default)]
pub struct Clips {
    /// Each entity that has a player, in order.
    performers: Vec<Performer>,
    poser: Poser,
}

struct Performer {
    entity: Entity,
    /// A node of the copy that it last posed, by which it knows another copy.
    copy: Option<NodeId>,
    /// The places in that model of the nodes that any of its clips moves.
    animated: Vec<usize>,
    /// The tick from which it has held one pose, and so has needed no work.
    still_since: Option<u64>,
}

/// An entity's copy of its model, and the nodes that its player sets.
#[derive(Clone, Copy)]
struct Rig<'a> {
    copied: &'a Copied,
    animated: &'a [usize],
}

#[derive(Default)]
struct Poser {
    /// One clip's pose, by the place of each node in the model.
    sample: Vec<NodePose>,
    missing: Vec<MissingClip>,
}

/// One that has been logged.
struct MissingClip {
    model: Arc<Model>,
    name: String,
}

#[derive(Clone, Default)]
struct NodePose {
    transform: Transform,
    weights: Vec<f32>,
}

impl Clips {
    pub fn follow(&mut self, sim: &Simulation, changes: &Changes, cast: &Cast, tree: &mut Tree) {
        let world = sim.world();
        for entity in changes.changed::<ClipPlayer>().chain(changes.replaced().iter().copied()) {
            match self.performers.binary_search_by_key(&entity, |performer| performer.entity) {
                Ok(place) => self.performers[place].still_since = None,
                Err(place) => self.performers.insert(place, Performer::new(entity)),
            }
        }
        self.performers.retain_mut(|performer| {
            // One that has lost its player is posed once more, at rest.
            let player = world.get::<ClipPlayer>(performer.entity);
            let copied = cast.root(performer.entity).and_then(|root| cast.sets.copied(root));
            if let Some(copied) = copied
                && performer.needs_posing(copied, sim.tick())
            {
                let rig = Rig { copied, animated: &performer.animated };
                let is_still = self.poser.pose(player, sim, rig, tree);
                performer.still_since = is_still.then_some(sim.tick());
            }
            player.is_some()
        });
    }
}

impl Performer {
    fn new(entity: Entity) -> Self {
        Self { entity, copy: None, animated: Vec::new(), still_since: None }
    }

    /// Its model may have been loaded or exchanged since it was last posed.
    fn needs_posing(&mut self, Copied { model, copy }: &Copied, tick: u64) -> bool {
        let top = copy.roots.first().copied();
        if std::mem::replace(&mut self.copy, top) != top {
            let mut is_animated = vec![false; model.nodes.len()];
            for node in model.clips.iter().flat_map(|clip| clip.nodes()) {
                is_animated[node] = true;
            }
            self.animated = (0..model.nodes.len()).filter(|node| is_animated[*node]).collect();
            self.still_since = None;
        }
        // A rewind to within the tick in which it stopped may find it moving again.
        self.still_since.is_none_or(|since| tick <= since)
    }
}

impl Poser {
    /// Poses a model as it is at the moment that is drawn. It says whether that pose will last.
    fn pose(
        &mut self,
        player: Option<&ClipPlayer>,
        sim: &Simulation,
        rig: Rig<'_>,
        tree: &mut Tree,
    ) -> bool {
        let model = &rig.copied.model;
        self.sample(rig, None, 0.0);
        self.blend_in(rig, 1.0, tree);

        // What is drawn is part of the way through the last tick.
        let early = (1.0 - sim.step_fraction()) * sim.rate().tick_seconds();
        let mut is_still = true;
        for (track, age) in player.iter().flat_map(|own| own.tracks(sim.world().tick(), early)) {
            let clip = self.find(model, &track.clip);
            let duration = f64::from(clip.map_or(0.0, Clip::duration));
            let loops = !track.once && duration > 0.0;
            let time = track.time_at(age);
            let weight = track.weight(age);
            self.sample(rig, clip, if loops { time.rem_euclid(duration) } else { time });
            self.blend_in(rig, weight, tree);

            let is_past_end = if track.speed < 0.0 { time <= 0.0 } else { time >= duration };
            is_still &= weight == 1.0 && (track.speed == 0.0 || !loops && is_past_end);
        }
        is_still
    }

    /// What a clip does not move is as the model has it.
    fn sample(&mut self, rig: Rig<'_>, clip: Option<&Clip>, seconds: f64) {
        let nodes = &rig.copied.model.nodes;
        if self.sample.len() < nodes.len() {
            self.sample.resize(nodes.len(), NodePose::default());
        }
        for &index in rig.animated {
            self.sample[index].transform = nodes[index].local;
            self.sample[index].weights.clone_from(&nodes[index].weights);
        }
        for channel in clip.iter().flat_map(|clip| &clip.channels) {
            let NodePose { transform, weights } = &mut self.sample[channel.node];
            channel.apply(seconds as f32, transform, weights);
        }
    }

    /// Moves the nodes so far towards the sample.
    fn blend_in(&self, rig: Rig<'_>, weight: f64, tree: &mut Tree) {
        for &index in rig.animated {
            let Some(id) = rig.copied.copy.nodes[index] else { continue };
            let (node, pose) = (&mut tree[id], &self.sample[index]);
            if weight == 1.0 {
                node.local = pose.transform;
                node.details_mut().weights.clone_from(&pose.weights);
            } else {
                node.local = node.local.blend(&pose.transform, weight);
                for (own, wanted) in node.details_mut().weights.iter_mut().zip(&pose.weights) {
                    *own = own.blend(wanted, weight);
                }
            }
            tree.touch(id);
        }
    }

    /// A clip by its name, or else by its number. One that the model lacks is logged once.
    fn find<'a>(&mut self, model: &'a Arc<Model>, name: &str) -> Option<&'a Clip> {
        if name.is_empty() {
            return None;
        }
        let named = model.clips.iter().find(|clip| clip.name() == name);
        let clip = named.or_else(|| model.clips.get(name.parse::<usize>().ok()?));
        let is_same = |own: &MissingClip| Arc::ptr_eq(&own.model, model) && own.name == name;
        if clip.is_none() && !self.missing.iter().any(is_same) {
            self.missing.push(MissingClip { model: model.clone(), name: name.into() });
            let names = model.clips.iter().map(|clip| clip.name());
            let error = Error::unknown_name("clip", name, names);
            tracing::error!("an entity's model stays at rest: {error}");
        }
        clip.map(|clip| &**clip)
    }
}
