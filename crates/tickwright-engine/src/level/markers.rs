//! Markers: the nodes of a scene that spawn entities. `docs/levels.md` describes them.

use std::sync::Arc;

use tickwright_core::math::Transform;
use tickwright_core::{Error, Result, SpawnData, State, Value};
use tickwright_files::add_custom_property;
use tickwright_scene::{Mesh, Model, ModelNode, Visual};

use crate::error::error;

pub fn is_marker(node: &ModelNode) -> bool {
    node.marker_class().is_some()
}

/// Each with its node's name.
pub fn spawns(model: &Model) -> Result<Vec<(String, SpawnData)>> {
    let markers = model.walk().map(|index| &model.nodes[index]).filter(|node| is_marker(node));
    let read = |node: &ModelNode| match spawn(model, node) {
        Ok(spawn) => Ok((node.name.to_string(), spawn)),
        Err(cause) => Err(Error::new(
            cause.kind(),
            format_args!("{}: the marker {:?}: {cause}", model.path, node.name),
        )),
    };
    markers.map(read).collect()
}

fn spawn(model: &Model, node: &ModelNode) -> Result<SpawnData> {
    let mut spawn = SpawnData::new(node.marker_class().unwrap_or_default());
    // A mesh has to stay the way round that it was made.
    let place = if node.mesh.is_some() { node.world } else { node.canonical() };
    let mut state = vec![(Transform::name(), Value::of(&place)?)];
    if let Some(mesh) = &node.mesh {
        state.push((Visual::name(), Value::of(&Visual::new(fragment(model, node, mesh)?))?));
    }

    let extras = match &node.extras {
        Value::Map(extras) => &extras[..],
        Value::None => &[],
        other => return Err(error!(Data, "its extras must be a table, not {other}")),
    };
    spawn.state = Value::Map(state);
    for (key, value) in extras {
        if key == "solid" {
            let (component, shape) = collider(node, value)?;
            add_custom_property(&mut spawn, &component, shape)?;
        } else {
            add_custom_property(&mut spawn, key, value.clone())?;
        }
    }
    Ok(spawn)
}

/// The path that means this mesh.
fn fragment(model: &Model, node: &ModelNode, mesh: &Arc<Mesh>) -> Result<String> {
    let means_it = |name: &&Arc<str>| model.mesh(name).is_ok_and(|found| Arc::ptr_eq(found, mesh));
    let name = [mesh.name(), &node.name].into_iter().find(means_it);
    let name = name.ok_or_else(|| error!(Data, "it or its mesh needs a name that no other has"))?;
    Ok(format!("{}#{name}", model.path))
}

#[cfg(feature = "physics")]
fn collider(node: &ModelNode, shape: &Value) -> Result<(String, Value)> {
    use tickwright_physics::Collider;

    let mesh = node.mesh.as_ref().ok_or_else(|| error!(Data, "it is `solid`, and has no mesh"))?;
    let surface = mesh.triangles();
    let collider = match shape {
        Value::Text(shape) if shape == "hull" => Collider::hull(surface.positions),
        Value::Text(shape) if shape == "mesh" => Collider::mesh(surface.positions, surface.indices),
        _ => return Err(error!(Data, "`solid` is \"hull\" or \"mesh\", not {shape}")),
    };
    Ok((Collider::name(), Value::map([("shape", Value::of(&collider.shape)?)])))
}

#[cfg(not(feature = "physics"))]
fn collider(_: &ModelNode, _: &Value) -> Result<(String, Value)> {
    Err(error!(Missing, "it is `solid`, and this build has no physics"))
}
