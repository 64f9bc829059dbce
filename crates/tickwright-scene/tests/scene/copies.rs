//! Instances, clones, copies and imports.

use crate::fixture::*;

fn mesh(scene: &Scene, node: impl Into<Option<NodeId>>) -> &Arc<Mesh> {
    scene.node(node.into().unwrap()).unwrap().mesh.as_ref().unwrap()
}

fn material(mesh: &Mesh) -> &Arc<Material> {
    mesh.parts()[0].material()
}

#[test]
fn an_instance_shares_and_a_clone_is_independent_and_neither_has_children() -> Result {
    let assets = Memory::props().assets();
    let hat = block_on(assets.load("puppet.glb#hat"))?;
    let original = hat.mesh().unwrap();
    let mut scene = Scene::new(&assets);
    let instance = scene.instance("puppet.glb#hat", Transform::IDENTITY)?;
    let clone = scene.clone_mesh("puppet.glb#hat", at(1.0, 0.0, 0.0))?;
    assert_eq!(scene.nodes().len(), 2);
    assert!(Arc::ptr_eq(mesh(&scene, instance), original));

    let own = Arc::get_mut(scene.node_mut(clone)?.mesh.as_mut().unwrap()).unwrap();
    own.materials_mut().for_each(|material| Arc::get_mut(material).unwrap().roughness = 0.0);
    assert_eq!(material(mesh(&scene, clone)).roughness, 0.0);
    assert_eq!(material(original).roughness, 1.0);

    drop(hat);
    assert_eq!(mesh(&scene, instance).triangle_count(), 1);
    Ok(())
}

#[test]
fn neither_takes_a_path_that_is_not_a_loaded_mesh() -> Result {
    let assets = Memory::props().assets();
    let _sign = block_on(assets.load("sign.glb"))?;
    let mut scene = Scene::new(&assets);
    for add in [Scene::instance, Scene::clone_mesh] {
        let mut add = |path| add(&mut scene, path, Transform::IDENTITY);
        assert_fails(add("puppet.glb#hat"), &["puppet.glb#hat", "not loaded"]);
        assert_fails(add("sign.glb#back"), &["sign.glb", "unknown mesh `back`"]);
        assert_fails(add("sign.glb"), &["sign.glb", "name one mesh"]);
    }
    Ok(())
}

#[test]
fn a_scene_reads_a_file_once_and_keeps_it_outside_the_counts() -> Result {
    let (assets, held) = Memory::props().held_assets();
    let scene = Scene::new(&assets);
    let (first, second) = (scene.read("puppet.glb"), scene.read("./puppet.glb"));
    assert_eq!(held.run(), 1);
    let model = Arc::downgrade(&block_on(first)?);
    assert_eq!(Arc::as_ptr(&block_on(second)?), model.as_ptr());
    assert!(assets.loaded("puppet.glb").is_none());
    assert_eq!(Arc::as_ptr(&scene.read("puppet.glb").now_or_never().unwrap()?), model.as_ptr());

    drop(Scene::new(&assets).read("puppet.glb"));
    assert_eq!(held.run(), 1);
    drop(scene);
    assert!(model.upgrade().is_none());
    Ok(())
}

#[test]
fn a_failed_read_is_tried_again_and_a_fragment_is_refused() -> Result {
    let memory = Memory::props();
    let scene = Scene::new(&memory.assets());
    assert_fails(block_on(scene.read("late.glb")), &["late.glb"]);
    memory.put("late.glb", Gltf::triangle().glb());
    block_on(scene.read("late.glb"))?;
    assert_fails(block_on(scene.read("sign.glb#face")), &["sign.glb#face", "whole file"]);
    assert_eq!(memory.reads("sign.glb"), 0);
    Ok(())
}

#[test]
fn a_copy_clones_meshes_and_shares_materials_or_instances_the_unskinned() -> Result {
    let mut scene = scene();
    let model = block_on(scene.read("puppet.glb"))?;
    let (hat, body) = (model.mesh("hat")?, model.mesh("body")?);
    for meshes in [Meshes::Cloned, Meshes::Instanced] {
        let copy = scene.instantiate(&model, meshes);
        assert_eq!((copy.roots.len(), copy.skeletons.len(), copy.animations.len()), (1, 1, 1));
        assert!(copy.skeletons[0].joints().eq([copy.nodes[2]]));
        assert_eq!(scene.node(copy.roots[0])?.extras(), None);
        assert_eq!(place(&scene, copy.nodes[4].unwrap()), DVec3::new(10.0, 5.0, 0.0));
        assert_eq!(Arc::ptr_eq(mesh(&scene, copy.nodes[3]), hat), meshes == Meshes::Instanced);
        assert!(!Arc::ptr_eq(mesh(&scene, copy.nodes[1]), body));
        assert!(Arc::ptr_eq(material(mesh(&scene, copy.nodes[1])), material(body)));

        scene.set_parent(copy.nodes[4].unwrap(), None)?;
        scene.dispose_copy(copy);
        assert_eq!(scene.nodes().len(), 0);
    }
    Ok(())
}

#[test]
fn an_import_is_whole_with_its_extras_or_by_names_in_their_places() -> Result {
    let (model, mut scene) = (Gltf::puppet().read()?, scene());
    let whole = scene.import(&model, &[])?;
    assert_eq!(scene.node(whole.roots[0])?.extras(), Some(&model.nodes[0].extras));
    assert_eq!(scene.nodes().len(), 5);

    let mut import = |name| -> Result<String> {
        let copy = scene.import(&model, &[name])?;
        let mark = |node: &Option<NodeId>| match node.map(|node| scene.node(node).unwrap()) {
            Some(node) if node.mesh.is_some() => 'M',
            Some(_) => 'o',
            None => '-',
        };
        Ok(copy.nodes.iter().map(mark).collect())
    };
    assert_eq!(import("feather")?, "o--oM");
    assert_eq!(import("hat")?, "o--MM");
    assert_eq!(import("skin")?, "oMo--");
    Ok(())
}

#[test]
fn an_import_of_an_unknown_name_is_logged_and_adds_nothing() -> Result {
    let (model, mut scene) = (Gltf::puppet().read()?, scene());
    let log =
        logged(|| assert_fails(scene.import(&model, &["hat", "boot"]), &["it.glb", "`boot`"]));
    assert!(log.contains("unknown mesh `boot`"), "{log}");
    assert_eq!(scene.nodes().len(), 0);
    Ok(())
}
