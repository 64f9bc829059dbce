//! Making trees of a model's nodes.

use std::collections::BTreeSet;

use gltf::json::Root;
use tickwright_core::{Result, Value};

use super::{at, extras};
use crate::error::error;
use crate::{ModelNode, placement};

/// Gives each node its parent, and its place in the model.
pub fn link(nodes: &mut [ModelNode]) -> Result {
    for parent in 0..nodes.len() {
        for place in 0..nodes[parent].children.len() {
            let child = nodes[parent].children[place];
            if let Some(other) = nodes[child].parent.replace(parent) {
                return Err(error!(
                    Hierarchy,
                    "node {child} has two parents, {other} and {parent}, or is in a cycle"
                ));
            }
        }
    }
    let mut is_placed = vec![false; nodes.len()];
    let mut stack = parentless(nodes);
    while let Some(index) = stack.pop() {
        if let Some(parent) = nodes[index].parent {
            nodes[index].matrix = nodes[parent].matrix * nodes[index].matrix;
            nodes[index].world = placement::decompose(&nodes[index].matrix);
        }
        let ModelNode { matrix, world, children, .. } = &nodes[index];
        if !matrix.is_finite() || !world.scale.is_finite() {
            return Err(error!(Data, "node {index} is scaled beyond what a float can hold"));
        }
        is_placed[index] = true;
        stack.extend(children);
    }
    // With one parent each, only a cycle keeps a node from descending from a root.
    match is_placed.iter().position(|is_placed| !is_placed) {
        Some(index) => Err(error!(Hierarchy, "node {index} is in a cycle, or under one")),
        None => Ok(()),
    }
}

/// The roots and the extras of the scene that the file shows.
pub fn scene(json: &Root, nodes: &[ModelNode]) -> Result<(Vec<usize>, Value)> {
    let scene = match (json.scene, json.scenes.first()) {
        (Some(index), _) => at(&json.scenes, index, "scene")?,
        (None, Some(first)) => first,
        (None, None) => return Ok((parentless(nodes), Value::None)),
    };
    let mut seen = BTreeSet::new();
    for root in &scene.nodes {
        if at(nodes, *root, "node")?.parent.is_some() || !seen.insert(root.value()) {
            return Err(error!(Hierarchy, "node {root} is in the scene twice, or has a parent"));
        }
    }
    Ok((scene.nodes.iter().map(|root| root.value()).collect(), extras::value(&scene.extras)?))
}

fn parentless(nodes: &[ModelNode]) -> Vec<usize> {
    (0..nodes.len()).filter(|index| nodes[*index].parent.is_none()).collect()
}
