//! One mesh for all the primitives of a scene that are alike, so that they are its instances.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use tickwright_core::{Field, Result};

use crate::{Form, Material, Mesh, MeshPart};

#[derive(Default)]
pub struct Primitives {
    /// By the form's canonical bytes.
    meshes: BTreeMap<Vec<u8>, Weak<Mesh>>,
    key: Vec<u8>,
    /// How many were in use when the rest were last forgotten.
    in_use: usize,
    material: Arc<Material>,
}

impl Primitives {
    /// The mesh of a form, if that is a primitive.
    pub fn mesh(&mut self, form: &Form) -> Result<Option<Arc<Mesh>>> {
        self.key.clear();
        form.encode(&mut self.key);
        if let Some(mesh) = self.meshes.get(&self.key).and_then(Weak::upgrade) {
            return Ok(Some(mesh));
        }
        let (name, geometry) = match form {
            Form::Sphere(sphere) => ("sphere", sphere.geometry()?),
            Form::Cuboid(cuboid) => ("box", cuboid.geometry()?),
            Form::Ground(ground) => ("ground", ground.geometry()?),
            Form::Cylinder(cylinder) => ("cylinder", cylinder.geometry()?),
            Form::Empty | Form::Asset(_) => return Ok(None),
        };
        // A game that animates a primitive's size makes a new one every tick.
        if self.meshes.len() > 2 * self.in_use {
            self.meshes.retain(|_, mesh| mesh.strong_count() > 0);
            self.in_use = self.meshes.len();
        }
        let part = MeshPart::new(geometry, self.material.clone());
        let mesh = Arc::new(Mesh::of_parts(name, vec![part]));
        self.meshes.insert(self.key.clone(), Arc::downgrade(&mesh));
        Ok(Some(mesh))
    }
}
