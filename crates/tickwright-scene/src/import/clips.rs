//! Animations.

use std::sync::Arc;

use gltf::json::animation as json;
use tickwright_core::Result;

use super::{Document, at, each, known};
use crate::clip::{Channel, Interpolation, Property};
use crate::error::error;
use crate::{Clip, ModelNode};

impl Document<'_> {
    pub(super) fn clip(
        &mut self,
        json: &json::Animation,
        nodes: &[ModelNode],
    ) -> Result<Arc<Clip>> {
        let channels = each(&json.channels, "channel", |channel| {
            self.channel(&channel.target, at(&json.samplers, channel.sampler, "sampler")?, nodes)
        })?;
        Ok(Arc::new(Clip { name: json.name.clone().unwrap_or_default(), channels }))
    }

    fn channel(
        &mut self,
        target: &json::Target,
        sampler: &json::Sampler,
        nodes: &[ModelNode],
    ) -> Result<Channel> {
        let node = at(nodes, target.node, "node")?;
        let (property, width) = match known(&target.path, "path")? {
            json::Property::Translation => (Property::Translation, 3),
            json::Property::Rotation => (Property::Rotation, 4),
            json::Property::Scale => (Property::Scale, 3),
            json::Property::MorphTargetWeights => (Property::Weights, node.weights.len()),
        };
        let (interpolation, values_per_key) = match known(&sampler.interpolation, "interpolation")?
        {
            json::Interpolation::Step => (Interpolation::Step, 1),
            json::Interpolation::Linear => (Interpolation::Linear, 1),
            json::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
        };
        let times = self.floats::<1>(sampler.input)?.into_flattened();
        if times.is_empty() || !times.is_sorted() {
            return Err(error!(Data, "its times must be in order, and there must be one"));
        }
        let values = match property {
            Property::Translation | Property::Scale => {
                self.floats::<3>(sampler.output)?.into_flattened()
            }
            Property::Rotation => self.floats::<4>(sampler.output)?.into_flattened(),
            Property::Weights => self.floats::<1>(sampler.output)?.into_flattened(),
        };
        let needed = times.len() as u64 * values_per_key * width as u64;
        if values.len() as u64 != needed {
            return Err(error!(
                Data,
                "it has {} numbers, and its keys need {needed}",
                values.len()
            ));
        }
        Ok(Channel { node: target.node.value(), property, interpolation, times, values, width })
    }
}
