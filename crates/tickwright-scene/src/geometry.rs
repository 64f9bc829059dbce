//! Vertices, and what joins them.

use tickwright_core::math::{Vec2, Vec3, Vec4};

/// What a geometry's indices make. Strips, loops and fans have been turned into these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    /// One index each.
    Points,
    /// Two indices each.
    Lines,
    /// Three indices each, anticlockwise as seen from the front.
    #[default]
    Triangles,
}

/// The vertices of a part of a mesh. Each list of attributes is empty or has one for every position.
/// Every number is finite, and every index is in range.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Geometry {
    /// What the indices make.
    pub topology: Topology,
    /// The vertices, in the order in which they are drawn.
    pub indices: Vec<u32>,
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// Triangles always have them: flat ones, if their file had none.
    pub normals: Vec<Vec3>,
    /// Each with the bitangent's sign in `w`.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, from an image's top left corner.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear, with an opacity.
    pub colours: Vec<Vec4>,
    /// The places in a skin of the first four joints that move each vertex.
    pub joints: Vec<[u16; 4]>,
    /// The share of each of those joints. With those of any more, a vertex's shares sum to 1, or else
    /// are all 0, and then no joint moves it.
    pub joint_weights: Vec<Vec4>,
    /// The rest of the joints, where a vertex can have more than four.
    pub more_joints: Vec<JointSet>,
    /// Shapes that a node's weights blend in.
    pub morph_targets: Vec<MorphTarget>,
}

/// Four joints for each vertex.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JointSet {
    /// Their places in a skin.
    pub joints: Vec<[u16; 4]>,
    /// The share of each.
    pub weights: Vec<Vec4>,
}

/// What a weight of 1 adds to each vertex. Each list is empty or has one for every position.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MorphTarget {
    /// To its position.
    pub positions: Vec<Vec3>,
    /// To its normal.
    pub normals: Vec<Vec3>,
    /// To its tangent.
    pub tangents: Vec<Vec3>,
}

impl Geometry {
    /// The indices by threes. Points and lines have none.
    pub fn triangles(&self) -> &[[u32; 3]] {
        match self.topology {
            Topology::Triangles => self.indices.as_chunks().0,
            Topology::Points | Topology::Lines => &[],
        }
    }

    /// Each joint that moves a vertex, with its share.
    pub(crate) fn influences(&self, vertex: usize) -> impl Iterator<Item = (u16, f32)> {
        let first = self.joints.get(vertex).zip(self.joint_weights.get(vertex));
        let more =
            self.more_joints.iter().map(move |set| (&set.joints[vertex], &set.weights[vertex]));
        let fours = first.into_iter().chain(more);
        fours
            .flat_map(|(joints, weights)| joints.iter().copied().zip(weights.to_array()))
            .filter(|(_, weight)| *weight > 0.0)
    }

    /// Stretches it along its axes, by factors above zero, and then moves it.
    pub(crate) fn scale_and_move(&mut self, scale: Vec3, offset: Vec3) {
        for position in &mut self.positions {
            *position = *position * scale + offset;
        }
        for change in self.morph_targets.iter_mut().flat_map(|target| &mut target.positions) {
            *change *= scale;
        }
        // Only an uneven stretch turns directions. Normals go the other way, to stay square to the surface.
        let stretch = scale / scale.max_element();
        if stretch == Vec3::ONE {
            return;
        }
        for (vertex, normal) in self.normals.iter_mut().enumerate() {
            let length = (*normal / stretch).length();
            *normal = (*normal / stretch).normalize_or(*normal);
            for change in
                self.morph_targets.iter_mut().filter_map(|target| target.normals.get_mut(vertex))
            {
                let turned = *change / stretch / length;
                *change = if turned.is_finite() { turned } else { Vec3::ZERO };
            }
        }
        for tangent in &mut self.tangents {
            *tangent = (tangent.truncate() * stretch).normalize_or_zero().extend(tangent.w);
        }
    }

    /// Gives each triangle vertices of its own, with its own normal.
    pub(crate) fn shade_flat(&mut self) {
        fn spread<T: Copy>(attribute: &mut Vec<T>, indices: &[u32]) {
            if !attribute.is_empty() {
                *attribute = indices.iter().map(|index| attribute[*index as usize]).collect();
            }
        }
        let indices = std::mem::take(&mut self.indices);
        spread(&mut self.positions, &indices);
        spread(&mut self.uvs[0], &indices);
        spread(&mut self.uvs[1], &indices);
        spread(&mut self.colours, &indices);
        spread(&mut self.joints, &indices);
        spread(&mut self.joint_weights, &indices);
        for set in &mut self.more_joints {
            spread(&mut set.joints, &indices);
            spread(&mut set.weights, &indices);
        }
        // Tangents and changes of normal mean nothing without the normals that they were made for.
        self.tangents = Vec::new();
        for target in &mut self.morph_targets {
            spread(&mut target.positions, &indices);
            target.normals = Vec::new();
            target.tangents = Vec::new();
        }
        let flat = |&[a, b, c]: &[Vec3; 3]| [(b - a).cross(c - a).normalize_or(Vec3::Y); 3];
        self.normals = self.positions.as_chunks().0.iter().flat_map(flat).collect();
        self.indices = (0..indices.len() as u32).collect();
    }
}
