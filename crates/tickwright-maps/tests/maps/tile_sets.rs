//! Tile sets as Tiled leaves them.

use tickwright_core::math::{IVec2, Vec2};
use tickwright_tiles::{LayerId, Tiles};

use super::bad_input::assert_refused;
use super::tiled::small_map;
use super::*;

const SET: &str = "tiles/rock.tsx";

fn painted(first: u32) -> Files {
    small_map(
        "",
        &format!("<layer width='2' height='2'><data encoding='csv'>{first},0,0,0</data></layer>"),
    )
}

#[test]
fn a_set_has_the_rows_that_its_image_has_now() -> Result {
    let counting = |count: &str, gid| painted(gid).replacing(SET, "tilecount=\"16\"", count);
    let lost_tile =
        "<tile id='18'><animation><frame tileid='19' duration='1'/></animation></tile></tileset>";
    let shrunk = |gid| counting("tilecount='20'", gid).replacing(SET, "</tileset>", lost_tile);
    for files in [counting("tilecount='8'", 16), shrunk(16)] {
        let sim = files.build("small.tmx")?;
        let tile = Tiles::of(sim.world())?.tile(LayerId(0), IVec2::Y);
        assert_eq!(tile.map(|tile| tile.index), Some(15));
    }
    assert_refused(&shrunk(17), "small.tmx", "small.tmx:3:", "tile 16 is out of range");
    Ok(())
}

#[test]
fn what_paints_nothing_is_passed_over_and_missing_cells_are_not() -> Result {
    let built_in = "<tileset firstgid='17' source=':/automap-tiles.tsx'/><layer";
    let files = painted(0x8000_0000).replacing("small.tmx", "<layer", built_in);
    assert_eq!(Tiles::of(files.build("small.tmx")?.world())?.cells(LayerId(0)).count(), 0);
    let blank = painted(0).replacing("small.tmx", "0,0,0,0", "");
    assert_refused(&blank, "small.tmx", "small.tmx:3:", "4 cells, and there are 0");
    Ok(())
}

#[test]
fn each_shape_in_the_collision_editor_says_what_it_is() -> Result {
    let flag = |name, value| {
        format!("><properties><property name='{name}' type='bool' value='{value}'/></properties>")
    };
    let (open, one_way) = (flag("solid", false), flag("one_way", true));
    for (shapes, expected) in [
        (&[&*open, ">"][..], TileShape::Full),
        (&[&one_way, ">"], TileShape::Full),
        (&[&open], TileShape::Empty),
        (&["type='Trigger'>"], TileShape::Empty),
        (&["type='one_way'>", "type='trigger'>"], TileShape::OneWay),
        (&[&one_way], TileShape::OneWay),
    ] {
        let shapes =
            shapes.iter().map(|rest| format!("<object width='16' height='16' {rest}</object>"));
        let tile = format!(
            "<tile id='0'><objectgroup>{}</objectgroup></tile></tileset>",
            String::from_iter(shapes)
        );
        let sim = painted(1).replacing(SET, "</tileset>", &tile).build("small.tmx")?;
        assert_eq!(sim.world().grid::<TileShape>()?.get(0, 1), Some(&expected), "{tile}");
    }
    Ok(())
}

#[test]
fn a_capsule_has_round_ends() -> Result {
    for (width, height) in [(64.0, 32.0), (32.0, 64.0)] {
        let object = format!(
            "<objectgroup><object name='pill' width='{width}' height='{height}'><capsule/></object></objectgroup>"
        );
        let sim = small_map("", &object).build("small.tmx")?;
        let area = sim.world().require::<Area>(sim.world().find("pill").ok_or("it has a name")?)?;
        let size = Vec2::new(width, height) / 16.0;
        assert!(area.size().abs_diff_eq(size, 1e-5));
        let has = |point: Vec2| area.contains(&Transform::IDENTITY, point.as_dvec2().extend(0.0));
        assert!(has(size * 0.35) && has(size * -0.35) && !has(size * 0.48));
    }
    Ok(())
}
