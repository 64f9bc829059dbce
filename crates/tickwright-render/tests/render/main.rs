//! Drawing offscreen, through whatever adapter the machine has. `cargo xtask test` installs Mesa's.

mod geometry;
mod inspector;
mod labels;
mod letters;
mod lights;
mod materials;
mod options;
mod particles;
mod skins;
#[cfg(feature = "sprites")]
mod sprites;
mod studio;
#[cfg(feature = "sprites")]
mod tiles;
mod touch;

use std::sync::Arc;

use studio::*;

const RED: Colour = Colour::rgb(255, 0, 0);
const GREEN: Colour = Colour::rgb(0, 255, 0);
const BLUE: Colour = Colour::rgb(0, 0, 255);

/// On Linux it is both of Mesa's back ends, of which GL runs the shaders that WebGL2 does.
fn on_each_backend(test: impl Fn(&Studio) -> Result) -> Result {
    let backends = if cfg!(target_os = "linux") {
        &[Backend::Vulkan, Backend::Gl][..]
    } else {
        &[Backend::Auto]
    };
    backends.iter().try_for_each(|backend| {
        println!("through {backend}");
        test(&Studio::new([96, 96], Graphics::new().backend(*backend), Rules::new())?)
    })
}

/// A square of one metre that faces +Z.
fn square(change: impl FnOnce(&mut Material)) -> Arc<Mesh> {
    let positions =
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[x, y]| Vec3::new(x, y, 0.0));
    let mut material = Material::default();
    change(&mut material);
    Arc::new(
        Mesh::new(
            Triangles { positions: positions.into(), indices: vec![[0, 1, 2], [0, 2, 3]] },
            material,
        )
        .unwrap(),
    )
}

fn add(scene: &mut Scene, content: impl Into<Content>, place: Transform, colour: Colour) -> NodeId {
    let node = scene.add(content, place).unwrap();
    scene.node_mut(node).unwrap().colour = colour;
    node
}

fn scaled(place: Transform, scale: [f32; 3]) -> Transform {
    Transform { scale: scale.into(), ..place }
}
