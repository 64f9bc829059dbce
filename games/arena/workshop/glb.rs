//! Writing binary glTF.

use serde_json::{Value, json};
use tickwright::math::{self, Vec3};

use crate::shapes::Triangles;

/// Linear red, green and blue.
pub type Colour = [f32; 3];

#[derive(Default)]
pub struct Glb {
    nodes: Vec<Value>,
    meshes: Vec<Value>,
    materials: Vec<Value>,
    accessors: Vec<Value>,
    views: Vec<Value>,
    bytes: Vec<u8>,
}

impl Glb {
    /// Adds a mesh with flat faces, in parts of one colour each, and gives its index.
    pub fn mesh(&mut self, name: &str, parts: &[(Triangles, Colour)]) -> usize {
        let mut primitives = Vec::new();
        for (triangles, [red, green, blue]) in parts {
            let normals =
                triangles.iter().flat_map(|[a, b, c]| [(b - a).cross(c - a).normalize(); 3]);
            let attributes = json!({
                "POSITION": self.accessor(triangles.as_flattened()),
                "NORMAL": self.accessor(&normals.collect::<Vec<_>>()),
            });
            primitives.push(json!({ "attributes": attributes, "material": self.materials.len() }));
            let surface = json!({ "baseColorFactor": [red, green, blue, 1], "metallicFactor": 0, "roughnessFactor": 0.8 });
            self.materials.push(json!({ "pbrMetallicRoughness": surface }));
        }
        self.meshes.push(json!({ "name": name, "primitives": primitives }));
        self.meshes.len() - 1
    }

    /// Adds a root node, as glTF has it.
    pub fn node(&mut self, node: Value) {
        self.nodes.push(node);
    }

    fn accessor(&mut self, vectors: &[Vec3]) -> usize {
        let [least, most] = [Vec3::min, Vec3::max]
            .map(|pick| vectors.iter().copied().reduce(pick).map(|own| own.to_array()));
        self.accessors.push(json!({
            "bufferView": self.views.len(), "componentType": 5126, "type": "VEC3",
            "count": vectors.len(), "min": least, "max": most,
        }));
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": 12 * vectors.len() }));
        self.bytes.extend(
            vectors
                .iter()
                .flat_map(Vec3::to_array)
                .flat_map(|part| math::to_bits(part).to_le_bytes()),
        );
        self.accessors.len() - 1
    }

    pub fn finish(self) -> Vec<u8> {
        let mut document = json!({
            "asset": { "version": "2.0", "generator": "arena's workshop" },
            "scene": 0, "scenes": [{ "nodes": Vec::from_iter(0..self.nodes.len()) }],
            "nodes": self.nodes, "meshes": self.meshes, "materials": self.materials,
            "accessors": self.accessors, "bufferViews": self.views, "buffers": [{ "byteLength": self.bytes.len() }],
        });
        document.sort_all_objects();
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = 28 + text.len() + self.bytes.len();
        let head = [*b"glTF", word(2), word(length), word(text.len()), *b"JSON"];
        [head.as_flattened(), &text, &word(self.bytes.len()), b"BIN\0", &self.bytes].concat()
    }
}
