//! The games that `new` makes.

/// A file's path, and what it holds.
pub type File<'a> = (&'a str, &'a [u8]);

pub struct Template {
    /// With `{name}` and `{source}` to fill in.
    pub manifest: &'static str,
    /// How the README's last sentence ends.
    pub level: &'static str,
    pub files: &'static [File<'static>],
}

/// With `{name}` and `{level}` to fill in.
pub const README: &str = include_str!("../../template/README.md");

/// The files that are the same in every game.
pub const COMMON: [File; 3] = [
    ("clippy.toml", include_bytes!("../../template/clippy.toml")),
    ("rustfmt.toml", b"use_small_heuristics = \"Max\"\n"),
    (".gitignore", b"/target\n*.save\n*.replay\n*.pem\n*-desync-*.txt\n"),
];

pub const IN_3D: Template = Template {
    manifest: include_str!("../../template/Cargo.toml.in"),
    level: "its level in `yard.toml`",
    files: &[
        ("src/main.rs", include_bytes!("../../template/src/main.rs")),
        ("yard.toml", include_bytes!("../../template/yard.toml")),
    ],
};

pub const IN_2D: Template = Template {
    manifest: include_str!("../../template-2d/Cargo.toml.in"),
    level: "its map in `assets/hills.tmx`, which [Tiled](https://www.mapeditor.org) opens",
    files: &[
        ("src/main.rs", include_bytes!("../../template-2d/src/main.rs")),
        ("assets/hills.tmx", include_bytes!("../../template-2d/assets/hills.tmx")),
        ("assets/sprites.png", include_bytes!("../../template-2d/assets/sprites.png")),
        ("assets/tiles.png", include_bytes!("../../template-2d/assets/tiles.png")),
        ("assets/tiles.tsx", include_bytes!("../../template-2d/assets/tiles.tsx")),
    ],
};
