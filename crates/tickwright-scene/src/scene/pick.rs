//! Finding what a ray meets.

use tickwright_core::Entity;
use tickwright_core::math::{DVec3, Vec3};

use super::{Node, NodeId, Ray, Scene};
use crate::Mesh;

/// The nearest surface along a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The node whose mesh it is.
    pub node: NodeId,
    /// The node's [owner](Scene::owner).
    pub entity: Option<Entity>,
    /// Where the ray meets it, in the world.
    pub point: DVec3,
    /// Straight out of the triangle, on the side that the ray came from.
    pub normal: Vec3,
    /// From the ray's origin.
    pub distance: f64,
}

/// Picking. It meets what would be drawn: the fronts of the triangles of shown meshes, as they are
/// posed, and the backs too where the material is double-sided.
impl Scene {
    /// The nearest surface along a ray.
    pub fn pick(&self, ray: Ray) -> Option<Pick> {
        self.pick_where(ray, |_| true)
    }

    /// The same, among the nodes that pass a test, such as not being the player's own.
    pub fn pick_where(&self, ray: Ray, mut passes: impl FnMut(NodeId) -> bool) -> Option<Pick> {
        let mut ray = Ray { direction: ray.direction.try_normalize()?, ..ray };
        let mut nearest = None;
        for (id, node) in self.tree.iter().filter(|(_, node)| node.is_shown) {
            if let Some(mesh) = &node.mesh
                && let Some((distance, normal)) = self.meet(&ray, node, mesh)
                && passes(id)
            {
                ray.far = distance;
                nearest = Some((id, normal));
            }
        }
        let (node, normal) = nearest?;
        let point = ray.origin + ray.direction * ray.far;
        Some(Pick { node, entity: self.owner(node), point, normal, distance: ray.far })
    }

    /// The work is in the mesh's own axes, where its triangles wind as they were made whatever
    /// mirrors it, and where the numbers are small however far it is from the origin.
    fn meet(&self, ray: &Ray, node: &Node, mesh: &Mesh) -> Option<(f64, Vec3)> {
        let to_mesh = node.world.matrix3.inverse();
        let origin = to_mesh * (ray.origin - node.world.translation);
        let mut ray = Ray { origin, direction: to_mesh * ray.direction, ..*ray };
        let is_posed = node.skeleton.is_some() || node.weights.iter().any(|weight| *weight != 0.0);
        if !origin.is_finite() || !is_posed && !ray.meets_box(mesh.bounds()) {
            return None;
        }
        let mut nearest = None;
        for part in mesh.parts() {
            let geometry = part.geometry();
            let mut meet_triangles = |ray: &mut Ray, triangles: &[[u32; 3]], positions: &[Vec3]| {
                let double_sided = part.material().double_sided;
                for triangle in triangles {
                    let corners = triangle.map(|index| positions[index as usize].as_dvec3());
                    if let Some((distance, normal)) = ray.meets_triangle(corners, double_sided) {
                        ray.far = distance;
                        nearest = Some(normal);
                    }
                }
            };
            if is_posed {
                meet_triangles(&mut ray, geometry.triangles(), &self.posed(node, geometry));
                continue;
            }
            let mut search = part.boxes().search();
            while let Some(triangles) = search.next_leaf(|bounds| ray.meets_box(bounds)) {
                meet_triangles(&mut ray, triangles, &geometry.positions);
            }
        }
        Some((ray.far, (to_mesh.transpose() * nearest?).normalize().as_vec3()))
    }
}
