//! The questions about a pair of shapes that we answer in Rapier's place.

use super::mesh_contacts::TrianglePair;
use super::rapier::parry::query::details::{
    NormalConstraints, cast_shapes_composite_shape_shape, contact_composite_shape_shape,
    contact_manifold_pfm_pfm, contact_manifolds_trimesh_shape_shapes,
};
use super::rapier::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use super::wide_faces::Facing;
use super::{cropping, regions, rp};

type Answer<T> = Result<T, Unsupported>;

pub fn ours_then_rapiers()
-> impl PersistentQueryDispatcher<rp::ContactManifoldData, rp::ContactData> {
    Dispatcher.chain(DefaultQueryDispatcher)
}

/// What it calls unsupported is passed on.
struct Dispatcher;

impl PersistentQueryDispatcher<rp::ContactManifoldData, rp::ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &rp::Pose,
        first: &dyn rp::Shape,
        second: &dyn rp::Shape,
        prediction: rp::Real,
        manifolds: &mut Vec<rp::ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Answer<()> {
        let shapes = [first, second];
        let has_hull = shapes.iter().any(|shape| shape.as_convex_polyhedron().is_some());
        let has_cylinder = shapes.iter().any(|shape| shape.as_cylinder().is_some());
        if (has_hull || has_cylinder) && shapes.iter().any(|shape| shape.as_trimesh().is_some()) {
            // This comes back with the other shape and each triangle that is near it.
            contact_manifolds_trimesh_shape_shapes(
                self, pose, first, second, prediction, manifolds, workspace,
            );
            return Ok(());
        }
        if !has_hull {
            return Err(Unsupported);
        }
        if manifolds.is_empty() {
            manifolds.push(rp::ContactManifold::new());
        }
        self.contact_manifold_convex_convex(
            pose,
            first,
            second,
            None,
            None,
            prediction,
            &mut manifolds[0],
        )
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &rp::Pose,
        first: &dyn rp::Shape,
        second: &dyn rp::Shape,
        first_normals: Option<&dyn NormalConstraints>,
        second_normals: Option<&dyn NormalConstraints>,
        prediction: rp::Real,
        manifold: &mut rp::ContactManifold,
    ) -> Answer<()> {
        // A ball has no faces, and meets one at a single point.
        let (first_faces, first_border) = first.as_polygonal_feature_map().ok_or(Unsupported)?;
        let (second_faces, second_border) = second.as_polygonal_feature_map().ok_or(Unsupported)?;
        let triangle_of_first = first.as_triangle().copied();
        let triangle = triangle_of_first.or_else(|| Some(second.as_triangle()?.transformed(pose)));
        let first = Facing {
            shape: first_faces,
            hull: first.as_convex_polyhedron(),
            other: second_faces,
            other_pose: *pose,
        };
        let second = Facing {
            shape: second_faces,
            hull: second.as_convex_polyhedron(),
            other: first_faces,
            other_pose: pose.inverse(),
        };
        let ask_parry = |manifold: &mut rp::ContactManifold| {
            contact_manifold_pfm_pfm(
                pose,
                &first,
                first_border,
                first_normals,
                &second,
                second_border,
                second_normals,
                prediction,
                manifold,
            );
        };
        let Some(triangle) = triangle else {
            ask_parry(manifold);
            return Ok(());
        };
        let pair = TrianglePair {
            first: &first,
            second: &second,
            second_pose: pose,
            triangle,
            is_first_the_triangle: triangle_of_first.is_some(),
        };
        pair.update(prediction, manifold, ask_parry);
        Ok(())
    }
}

impl QueryDispatcher for Dispatcher {
    fn intersection_test(
        &self,
        pose: &rp::Pose,
        first: &dyn rp::Shape,
        second: &dyn rp::Shape,
    ) -> Answer<ShapeIntersection> {
        let found = DefaultQueryDispatcher.intersection_test(pose, first, second)?;
        let overlap = found.intersecting
            || regions::encloses(first, second, pose)
            || regions::encloses(second, first, &pose.inverse());
        Ok(ShapeIntersection { intersecting: overlap, ..found })
    }

    fn distance(
        &self,
        _: &rp::Pose,
        _: &dyn rp::Shape,
        _: &dyn rp::Shape,
    ) -> Answer<ShapeDistance> {
        Err(Unsupported)
    }

    fn contact(
        &self,
        pose: &rp::Pose,
        first: &dyn rp::Shape,
        second: &dyn rp::Shape,
        prediction: rp::Real,
    ) -> Answer<Option<Contact>> {
        let Some(mesh) = first.as_composite_shape() else {
            return cropping::contact(pose, first, second, prediction);
        };
        // This comes back with each triangle that is near.
        Ok(contact_composite_shape_shape(&ours_then_rapiers(), pose, mesh, second, prediction))
    }

    fn closest_points(
        &self,
        _: &rp::Pose,
        _: &dyn rp::Shape,
        _: &dyn rp::Shape,
        _: rp::Real,
    ) -> Answer<ClosestPoints> {
        Err(Unsupported)
    }

    fn cast_shapes(
        &self,
        pose: &rp::Pose,
        velocity: rp::Vector,
        first: &dyn rp::Shape,
        second: &dyn rp::Shape,
        options: ShapeCastOptions,
    ) -> Answer<Option<ShapeCastHit>> {
        let Some(mesh) = first.as_composite_shape() else {
            return cropping::cast(pose, velocity, first, second, options);
        };
        let for_triangles = ours_then_rapiers();
        Ok(cast_shapes_composite_shape_shape(&for_triangles, pose, velocity, mesh, second, options))
    }

    fn cast_shapes_nonlinear(
        &self,
        _: &NonlinearRigidMotion,
        _: &dyn rp::Shape,
        _: &NonlinearRigidMotion,
        _: &dyn rp::Shape,
        _: rp::Real,
        _: rp::Real,
        _: bool,
    ) -> Answer<Option<ShapeCastHit>> {
        Err(Unsupported)
    }
}
