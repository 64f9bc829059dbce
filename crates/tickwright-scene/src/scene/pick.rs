//! Finding what a ray meets.

use tickwright_core::Entity;
use tickwright_core::math::glam::{BVec3, DAffine3};
use tickwright_core::math::{DVec3, Vec3};

use super::{Node, NodeId, Ray, Scene};
use crate::{Bounds, Mesh};

/// The nearest surface along a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The node whose mesh it is.
    pub node: NodeId,
    /// The entity of the crowd's member that it is, or else the node's [owner](Scene::owner).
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
            let Some(mesh) = &node.mesh else { continue };
            for (place, member) in node.places() {
                if let Some((distance, normal)) = self.meet(&ray, &place, node, mesh)
                    && passes(id)
                {
                    ray.far = distance;
                    nearest = Some((id, member.and_then(|own| own.entity), normal));
                }
            }
        }
        let (node, entity, normal) = nearest?;
        let point = ray.origin + ray.direction * ray.far;
        Some(Pick { node, entity: entity.or(self.owner(node)), point, normal, distance: ray.far })
    }

    /// The least and the greatest corner of a box around all that is shown, unless nothing is.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        let meshes = self.tree.iter().filter(|(_, node)| node.is_shown);
        let corners = meshes.filter_map(|(_, node)| Some((node, node.mesh.as_ref()?))).flat_map(
            |(node, mesh)| {
                let posed =
                    || mesh.parts().iter().flat_map(|part| self.posed(node, part.geometry()));
                let Bounds { min, max } =
                    if node.is_posed() { Bounds::around(posed()) } else { mesh.bounds() };
                let corner = move |nth: u8| {
                    Vec3::select(BVec3::new(nth & 1 > 0, nth & 2 > 0, nth & 4 > 0), min, max)
                };
                node.places().flat_map(move |(place, _)| {
                    (0..8).map(move |nth| place.transform_point3(corner(nth).into()))
                })
            },
        );
        corners
            .filter(|own| own.is_finite())
            .map(|own| [own; 2])
            .reduce(|[min, max], [own, _]| [min.min(own), max.max(own)])
    }

    /// The work is in the mesh's own axes, where its triangles wind as they were made whatever
    /// mirrors it, and where the numbers are small however far it is from the origin.
    fn meet(&self, ray: &Ray, place: &DAffine3, node: &Node, mesh: &Mesh) -> Option<(f64, Vec3)> {
        let to_mesh = place.matrix3.inverse();
        let origin = to_mesh * (ray.origin - place.translation);
        let mut ray = Ray { origin, direction: to_mesh * ray.direction, ..*ray };
        let is_posed = node.is_posed();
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
