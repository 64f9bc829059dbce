//! Clips, skins and morph targets on a scene's nodes.

use crate::fixture::*;

/// A node of the puppet, with one more clip, as it is at each of these times.
fn sampled<T, const N: usize>(
    target: (usize, &str),
    (curve, values): (&str, &[f32]),
    times: [f32; N],
    look: impl Fn(&Node) -> T,
) -> [T; N] {
    let mut file = Gltf::puppet();
    file.clip("test", target, curve, values);
    let mut scene = scene();
    let copy = scene.instantiate(&file.read().unwrap(), Meshes::Cloned);
    times.map(|seconds| {
        scene.animate(copy.animation("test").unwrap(), seconds);
        look(scene.node(copy.nodes[target.0].unwrap()).unwrap())
    })
}

#[test]
fn a_step_holds_and_a_line_runs_and_both_stop_at_their_ends() {
    let values = [1.0, 1.0, 1.0, 5.0, 1.0, 1.0];
    let times = [-1.0, 0.0, 0.25, 1.0, 9.0, f32::NAN];
    let width = |node: &Node| node.transform().scale.x;
    assert_eq!(sampled((3, "scale"), ("STEP", &values), times, width), [1., 1., 1., 5., 5., 1.]);
    assert_eq!(sampled((3, "scale"), ("LINEAR", &values), times, width), [1., 1., 2., 5., 5., 1.]);
}

#[test]
fn a_cubic_spline_follows_its_tangents() {
    // 1 + 2t + t³, which leaves at a slope of 2 and arrives at one of 5.
    let values = [9.0, 1.0, 2.0, 5.0, 4.0, 9.0];
    let weight = |node: &Node| node.weights()[0];
    let weights = sampled((1, "weights"), ("CUBICSPLINE", &values), [0.0, 0.25, 0.5, 2.0], weight);
    assert_eq!(weights, [1.0, 1.515625, 2.125, 4.0]);
}

#[test]
fn a_rotation_turns_evenly_the_short_way_and_stays_true() {
    let end = -Quat::from_rotation_y(2.0);
    let values = [Quat::IDENTITY.to_array(), end.to_array()].concat();
    let rotation = |node: &Node| node.transform().rotation;
    let [quarter] = sampled((2, "rotation"), ("LINEAR", &values), [0.25], rotation);
    assert_near(quarter * Vec3::Z, [math::sin(0.5), 0.0, math::cos(0.5)]);

    let values = [&[0.0; 4], &values[..4], &[0.0; 8], &values[4..], &[0.0; 4]].concat();
    let [half] = sampled((2, "rotation"), ("CUBICSPLINE", &values), [0.5], rotation);
    assert!(half.is_normalized());
}

#[test]
fn an_animation_moves_only_its_own_copy_and_survives_its_disposal() -> Result {
    let (model, mut scene) = (Gltf::puppet().read()?, scene());
    let [first, second] = [(); 2].map(|()| scene.instantiate(&model, Meshes::Cloned));
    let hop = first.animation("hop")?.clone();
    assert_eq!(hop.clip().duration(), 1.0);
    scene.animate(&hop, 0.5);
    assert_eq!(place(&scene, first.nodes[2].unwrap()), DVec3::Y);
    scene.dispose_copy(first);
    scene.animate(&hop, 1.0);
    assert_eq!(place(&scene, second.nodes[2].unwrap()), DVec3::ZERO);
    assert_fails(second.animation("hip"), &["did you mean `hop`"]);
    Ok(())
}

#[test]
fn a_mesh_is_picked_as_it_is_posed_far_from_the_origin() -> Result {
    let mut scene = scene();
    let copy = scene.instantiate(&*Gltf::puppet().read()?, Meshes::Cloned);
    let body = copy.nodes[1].unwrap();
    scene.set_transform(copy.roots[0], at(1e7, 0.0, 0.0))?;
    let ray = |y| Ray::new(DVec3::new(1e7 + 0.25, y, 5.0), DVec3::NEG_Z);
    assert_eq!(scene.pick(ray(0.25)).map(|pick| pick.distance), Some(5.0));

    scene.animate(copy.animation("hop")?, 1.0);
    scene.node_mut(body)?.set_weights([0.5]);
    let lifted = math::Mat4::from_translation(Vec3::Y * 2.0);
    assert!(scene.joint_matrices(scene.node(body)?).eq([lifted]));
    assert_eq!(scene.pick(ray(0.25)), None);
    assert_eq!(scene.pick(ray(2.25)).map(|pick| (pick.node, pick.distance)), Some((body, 4.5)));
    Ok(())
}
