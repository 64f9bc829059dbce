//! Posing entities' models as their [`ClipPlayer`]s say.

use std::sync::Arc;

use tickwright_core::math::Transform;
use tickwright_core::{Blend, Changes, Entity, Error, Simulation};

use super::cast::Cast;
use super::sets::Copied;
use crate::clip_player::Track;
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
        // What is drawn is part of the way through the last tick.
        let early = (1.0 - sim.step_fraction()) * sim.rate().tick_seconds();
        self.performers.retain_mut(|performer| {
            let player = world.get::<ClipPlayer>(performer.entity);
            if let Some(copied) =
                cast.root(performer.entity).and_then(|root| cast.sets.copied(root))
                && performer.needs_posing(copied, sim.tick())
            {
                // One that has lost its player is posed once more, at rest.
                let tracks = player.into_iter().flat_map(|own| own.tracks(world.tick(), early));
                rest(copied, &performer.animated, tree);
                let mut is_still = true;
                for (track, age) in tracks {
                    is_still &= self.poser.blend_in(track, age, copied, &performer.animated, tree);
                }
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

/// Puts nodes as the model has them, which is how they are in a clip that does not move them.
fn rest(Copied { model, copy }: &Copied, animated: &[usize], tree: &mut Tree) {
    for &index in animated {
        let Some(id) = copy.nodes[index] else { continue };
        tree.set_transform(id, model.nodes[index].local);
        tree[id].details_mut().weights.clone_from(&model.nodes[index].weights);
    }
}

impl Poser {
    /// Moves nodes towards a track's pose, by its weight. It says whether that will change no more.
    fn blend_in(
        &mut self,
        track: &Track,
        age: f64,
        Copied { model, copy }: &Copied,
        animated: &[usize],
        tree: &mut Tree,
    ) -> bool {
        let clip = self.find(model, &track.clip);
        let duration = f64::from(clip.map_or(0.0, Clip::duration));
        let time = track.time_at(age);
        let loops = !track.once && duration > 0.0;
        self.sample(model, clip, if loops { time.rem_euclid(duration) } else { time }, animated);

        let weight = track.weight(age);
        for &index in animated {
            let Some(id) = copy.nodes[index] else { continue };
            let (node, pose) = (&mut tree[id], &self.sample[index]);
            if weight == 1.0 {
                node.local = pose.transform;
            } else {
                node.local = node.local.blend(&pose.transform, weight);
            }
            for (own, wanted) in node.details_mut().weights.iter_mut().zip(&pose.weights) {
                *own = own.blend(wanted, weight);
            }
        }
        let is_past_end = if track.speed < 0.0 { time <= 0.0 } else { time >= duration };
        weight == 1.0 && (track.speed == 0.0 || !loops && is_past_end)
    }

    fn sample(&mut self, model: &Model, clip: Option<&Clip>, seconds: f64, animated: &[usize]) {
        if self.sample.len() < model.nodes.len() {
            self.sample.resize(model.nodes.len(), NodePose::default());
        }
        for &index in animated {
            self.sample[index].transform = model.nodes[index].local;
            self.sample[index].weights.clone_from(&model.nodes[index].weights);
        }
        for channel in clip.iter().flat_map(|clip| &clip.channels) {
            let NodePose { transform, weights } = &mut self.sample[channel.node];
            channel.apply(seconds as f32, transform, weights);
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
