//! Turns a plan into a map, as Tiled keeps it.

use std::fmt::Write;

use tickwright::Random;
use tickwright::math::{IVec2, Vec2};

use crate::plans::Plan;
use crate::tiles::{self, SIZE};

/// How many tiles wide a letter is.
const BLOCK: i32 = 4;

pub fn tmx(plan: &Plan) -> String {
    let map = Map::of(plan);
    let mut luck = Random::new(plan.name);
    let solid = r#"<property name="solid" type="bool" value="true"/>"#;
    let layers = [
        map.layer(1, "floor", "", |at| map.floor(at, luck.word())),
        map.layer(2, "litter", "", |at| map.litter(at, luck.word())),
        map.layer(3, "walls", solid, |at| map.wall(at, luck.word())),
        map.layer(4, "gate", solid, |at| map.is_gate(at).then_some(tiles::GATE)),
    ];
    let objects = map.objects();
    let (IVec2 { x: width, y: height }, theme, darkness) =
        (map.size, plan.theme.name, tiles::DARKNESS);
    format!(
        r##"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" renderorder="right-down" width="{width}" height="{height}" tilewidth="{SIZE}" tileheight="{SIZE}" infinite="0" backgroundcolor="#{darkness:06x}" nextlayerid="6" nextobjectid="{}">
 <tileset firstgid="1" source="../tiles/{theme}.tsx"/>
{} <objectgroup id="5" name="things">
{} </objectgroup>
</map>
"##,
        objects.len() + 1,
        layers.concat(),
        String::from_iter((1..).zip(&objects).map(|(id, object)| object.to_xml(id))),
    )
}

/// As in Tiled, rows are counted from the top.
struct Map<'a> {
    plan: &'a Plan,
    rows: Vec<&'a [u8]>,
    size: IVec2,
}

impl<'a> Map<'a> {
    fn of(plan: &'a Plan) -> Self {
        let rows = Vec::from_iter(plan.letters.split_whitespace().map(str::as_bytes));
        assert!(rows.iter().all(|row| row.len() == rows[0].len()), "{} is ragged", plan.name);
        let size = IVec2::new(rows[0].len() as i32, rows.len() as i32) * BLOCK;
        Self { plan, rows, size }
    }

    fn letter(&self, at: IVec2) -> u8 {
        let block = at.clamp(IVec2::ZERO, self.size - 1) / BLOCK;
        self.rows[block.y as usize][block.x as usize]
    }

    fn is_wall(&self, at: IVec2) -> bool {
        match self.letter(at) {
            b'#' => true,
            b'o' => is_in_middle(at.x) && is_in_middle(at.y),
            _ => false,
        }
    }

    /// A wall that has floor below it shows its face, and any other its top.
    fn is_wall_top(&self, at: IVec2) -> bool {
        self.is_wall(at) && self.is_wall(at + IVec2::Y)
    }

    fn is_gate(&self, at: IVec2) -> bool {
        self.letter(at) == b'G' && at.y % BLOCK == BLOCK - 1
    }

    /// A pool keeps a tile away from the edge of its letters, but for a wall.
    fn is_pool(&self, at: IVec2) -> bool {
        let is_wet = |offset: IVec2| matches!(self.letter(at + offset), b'~' | b'#');
        self.letter(at) == b'~' && [IVec2::X, IVec2::Y, IVec2::ONE].into_iter().all(is_wet)
    }

    fn is_carpet(&self, at: IVec2) -> bool {
        matches!(self.letter(at), b'=' | b'G' | b'@' | b'K') && is_in_middle(at.x)
    }

    fn floor(&self, at: IVec2, luck: u32) -> Option<u32> {
        let tile = if self.is_wall(at) {
            return None;
        } else if self.is_pool(at) {
            if self.is_pool(at - IVec2::Y) { tiles::POOL } else { tiles::BANK }
        } else if self.is_carpet(at) {
            tiles::CARPET
        } else {
            tiles::FLOOR + [0, 0, 0, 1, 1, 2, 2, 3][luck as usize % 8]
        };
        Some(tile)
    }

    fn litter(&self, at: IVec2, luck: u32) -> Option<u32> {
        if self.is_wall(at) {
            return None;
        }
        if self.is_wall(at - IVec2::Y) {
            return Some(tiles::SHADOW);
        }
        let is_bare = !self.is_pool(at) && !self.is_carpet(at);
        let kind = [0, 1, 1, 1, 2, 2].get(luck as usize % 90).filter(|_| is_bare)?;
        Some(tiles::LITTER + kind)
    }

    fn wall(&self, at: IVec2, luck: u32) -> Option<u32> {
        if self.is_wall_top(at) {
            let sides = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X].into_iter().enumerate();
            let edges = sides.filter(|(_, side)| !self.is_wall_top(at + *side));
            return Some(tiles::WALL_TOP + edges.map(|(bit, _)| 1 << bit).sum::<u32>());
        }
        let face = match at.x % (2 * BLOCK) {
            _ if self.has_torch(at) => tiles::TORCH,
            6 if self.letter(at) == b'#' => tiles::BANNER,
            _ => tiles::WALL_FACE + luck % 2,
        };
        self.is_wall(at).then_some(face)
    }

    fn has_torch(&self, at: IVec2) -> bool {
        self.letter(at) == b'#' && !self.is_wall_top(at) && at.x % (2 * BLOCK) == 1
    }

    fn layer(
        &self,
        id: u32,
        name: &str,
        property: &str,
        mut tile: impl FnMut(IVec2) -> Option<u32>,
    ) -> String {
        let IVec2 { x: width, y: height } = self.size;
        let mut xml =
            format!(" <layer id=\"{id}\" name=\"{name}\" width=\"{width}\" height=\"{height}\">\n");
        if !property.is_empty() {
            _ = writeln!(xml, "  <properties>\n   {property}\n  </properties>");
        }
        let mut row = |y| {
            let ids = (0..width).map(|x| tile(IVec2::new(x, y)).map_or(0, |tile| tile + 1));
            Vec::from_iter(ids.map(|id| id.to_string())).join(",")
        };
        let rows = Vec::from_iter((0..height).map(&mut row)).join(",\n");
        _ = writeln!(xml, "  <data encoding=\"csv\">\n{rows}\n</data>\n </layer>");
        xml
    }

    fn objects(&self) -> Vec<Object> {
        let mut chests = self.plan.chests.iter();
        let mut objects = Vec::new();
        for at in (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| IVec2::new(x, y))) {
            let corner = at.as_vec2();
            if self.has_torch(at) {
                objects.push(Object::new("torch", corner + 0.5));
            }
            if at % BLOCK != IVec2::splat(BLOCK / 2) {
                continue;
            }
            let beside = |class, x, y| Object::new(class, corner + Vec2::new(x, y));
            let here = |class| Object::new(class, corner);
            match self.letter(at) {
                b'@' => objects.extend(
                    [(-0.8, -0.8), (0.8, -0.8), (-0.8, 0.8), (0.8, 0.8)]
                        .map(|(x, y)| beside("entrance", x, y)),
                ),
                b'>' => objects.push(here("stairs").with("below.level", self.plan.below)),
                digit @ b'1'..=b'3' => {
                    objects.push(here("brazier").named(format!("brazier {}", char::from(digit))));
                }
                b'P' => objects.push(here("pit")),
                b'K' => objects.push(here("throne")),
                b'C' => objects
                    .push(here("chest").with("hoard", chests.next().expect("each is listed"))),
                b'x' => objects.extend(
                    [(-0.6, -0.3), (0.5, -0.5), (0.0, 0.6)].map(|(x, y)| beside("keg", x, y)),
                ),
                b'$' => objects.extend(
                    [
                        (-1.0, -1.5, "potion"),
                        (1.0, -1.5, "bomb"),
                        (-1.0, 1.0, "amulet"),
                        (1.0, 1.0, "feather"),
                    ]
                    .map(|(x, y, item)| beside("ware", x, y).with("hoard", item)),
                ),
                _ => {}
            }
        }
        objects
    }
}

/// Whether a row or a column is one of the two in the middle of its letter.
fn is_in_middle(coordinate: i32) -> bool {
    matches!(coordinate % BLOCK, 1 | 2)
}

struct Object {
    class: &'static str,
    name: String,
    /// In tiles.
    place: Vec2,
    properties: String,
}

impl Object {
    fn new(class: &'static str, place: Vec2) -> Self {
        Self { class, name: String::new(), place, properties: String::new() }
    }

    fn named(self, name: String) -> Self {
        Self { name, ..self }
    }

    fn with(mut self, name: &str, value: &str) -> Self {
        _ = writeln!(self.properties, "    <property name=\"{name}\" value=\"{value}\"/>");
        self
    }

    fn to_xml(&self, id: u32) -> String {
        let Vec2 { x, y } = (self.place * SIZE as f32).round();
        let mut xml = format!("  <object id=\"{id}\"");
        if !self.name.is_empty() {
            _ = write!(xml, " name=\"{}\"", self.name);
        }
        _ = writeln!(xml, " type=\"{}\" x=\"{x}\" y=\"{y}\">", self.class);
        if !self.properties.is_empty() {
            _ = writeln!(xml, "   <properties>\n{}   </properties>", self.properties);
        }
        xml + "   <point/>\n  </object>\n"
    }
}
