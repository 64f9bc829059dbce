//! Staying inside the asset root.

use std::fs;

use tempfile::TempDir;

use crate::fixture::*;

/// A root, `assets`, with a good buffer in `data`, and another beside the root.
fn folders() -> (TempDir, Assets) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("assets");
    fs::create_dir_all(root.join("models")).and(fs::create_dir(root.join("data"))).unwrap();
    for path in [root.join("data/my café.bin"), folder.path().join("outside.bin")] {
        fs::write(path, Gltf::triangle().buffer).unwrap();
    }
    (folder, Assets::folder(root))
}

fn read_with_uri(folder: &TempDir, assets: &Assets, uri: &str) -> Result<Arc<Model>> {
    fs::write(folder.path().join("assets/models/it.gltf"), Gltf::triangle().text(uri)).unwrap();
    block_on(assets.read("models/it.gltf"))
}

#[test]
fn a_name_is_found_whether_its_accents_are_composed_or_not() -> Result {
    let (folder, assets) = folders();
    let place = folder.path().join("assets/e\u{301}te\u{301}");
    fs::create_dir(&place).and(fs::write(place.join("\u{30ac}.bin"), b"found")).unwrap();
    for folder in ["\u{e9}t\u{e9}", "e\u{301}te\u{301}"] {
        for file in ["\u{30ac}", "\u{30ab}\u{3099}"] {
            assert_eq!(*block_on(assets.bytes(&format!("{folder}/{file}.bin")))?, *b"found");
        }
    }
    Ok(())
}

#[test]
fn a_uri_is_relative_to_its_model_however_it_is_spelled() -> Result {
    let (folder, assets) = folders();
    for uri in ["../data/my café.bin", "./../data/my%20caf%C3%A9.bin", "..\\data\\my café.bin"] {
        assert_eq!(read_with_uri(&folder, &assets, uri)?.triangle_count(), 1);
    }
    Ok(())
}

#[test]
fn a_uri_cannot_leave_the_root() {
    let (folder, assets) = folders();
    let absolute = folder.path().join("outside.bin").display().to_string();
    let uris = [
        "../../outside.bin",
        "../data/../../outside.bin",
        "%2e%2e/%2E%2E/outside.bin",
        "..%2f..%2foutside.bin",
        "..\\..\\outside.bin",
        "..%5c..%5coutside.bin",
        &absolute,
        &absolute.replace('/', "%2F"),
        &format!("file://{absolute}"),
        "C:outside.bin",
    ];
    for uri in uris {
        assert_fails(read_with_uri(&folder, &assets, uri), &["models/it.gltf", uri, "asset root"]);
    }
}

#[test]
fn a_path_cannot_leave_the_root_or_name_a_folder() {
    let (folder, assets) = folders();
    let absolute = folder.path().join("outside.bin").display().to_string();
    for path in ["../outside.bin", "data/../../outside.bin", &absolute] {
        assert_fails(block_on(assets.bytes(path)), &[path, "asset root"]);
        assert_fails(block_on(assets.load(path)), &[path, "asset root"]);
    }
    assert_fails(block_on(assets.bytes("data")), &["data", "not an ordinary file"]);
    assert_fails(block_on(assets.bytes("")), &["names no file"]);
    assert_fails(block_on(assets.bytes("a\0b")), &["control character"]);
    assert_fails(block_on(assets.load("none.glb")), &["none.glb", "cannot read the file"]);
}

#[test]
fn a_file_over_a_gibibyte_is_refused_unread() {
    let (folder, assets) = folders();
    let sparse = fs::File::create(folder.path().join("assets/huge.bin"));
    sparse.and_then(|file| file.set_len((1 << 30) + 1)).unwrap();
    assert_fails(block_on(assets.bytes("huge.bin")), &["huge.bin", "larger than 1 GiB"]);
}

#[cfg(unix)]
#[test]
fn a_link_may_lead_within_the_root_and_not_out_of_it() -> Result {
    use std::os::unix::fs::symlink;
    let (folder, assets) = folders();
    let models = folder.path().join("assets/models");
    symlink("../data/my café.bin", models.join("in.bin")).unwrap();
    symlink("../../outside.bin", models.join("out.bin")).unwrap();
    symlink("../..", models.join("up")).unwrap();
    read_with_uri(&folder, &assets, "in.bin")?;
    for uri in ["out.bin", "up/outside.bin"] {
        assert_fails(read_with_uri(&folder, &assets, uri), &["it.gltf", uri, "asset root"]);
    }

    symlink("assets", folder.path().join("alias")).unwrap();
    block_on(Assets::folder(folder.path().join("alias")).bytes("models/in.bin")).map(drop)
}
