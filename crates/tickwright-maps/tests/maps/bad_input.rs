use super::tiled::{packed_layer, small_map, zlib};
use super::*;

const KEEP: &str = "maps/keep.tmx";
const YARD: &str = "world/Yard.ldtkl";

#[track_caller]
pub fn assert_refused(files: &Files, path: &str, place: &str, cause: &str) {
    let Err(error) = files.build(path) else { panic!("it was built, in spite of: {cause}") };
    let first_line = error.message().lines().next().unwrap_or_default();
    assert!(first_line.starts_with(place) && first_line.contains(cause), "{error}");
}

#[test]
fn each_mistake_in_a_tiled_map_has_its_place() {
    for (old, new, place, cause) in [
        ("rock.tsx", "rocks.tsx", "7:25", "tiles/rocks.tsx"),
        ("../tiles/rock.tsx", "../../rock.tsx", "7:25", "leaves the asset root"),
        ("../tiles/rock.tsx", "/etc/rock.tsx", "7:25", "outside the asset root"),
        ("../tiles/rock.tsx", "keep.tmx", "7:25", "is not a tile set"),
        (
            "11,13,",
            "11,27,",
            "14:4",
            "column 1, row 1: in the layer \"ground\", tile 16 is out of range",
        ),
        ("11,13,", "11,3,", "14:4", "tile 3 is out of range"),
        ("11,13,", "11,x,", "14:4", "expected a whole number"),
        ("11,13,", "11,", "12:3", "4 by 3 is 12 cells, and there are 11"),
        ("gid=\"17\"", "gid=\"99\"", "42:18", "out of range"),
        ("\"Stairs\"", "\"Stair\"", "32:3", "unknown class `Stair`; did you mean `Stairs`?"),
        ("\"Mood\" prop", "\"moody\" prop", "21:5", "did you mean `mood`?"),
        ("\"Angry\"", "\"Angy\"", "21:5", "did you mean `Angry`?"),
        ("\"object\" value=\"3\"", "\"object\" value=\"33\"", "23:5", "no object with the id 33"),
        ("\"cellar.tmx\"", "\"../../cellar.tmx\"", "34:5", "outside the asset root"),
        ("Terms.battle_time", "Terms.battle", "4:3", "battle_time"),
        ("\"orthogonal\"", "\"isometric\"", "2:21", "\"isometric\" is not supported"),
        ("width=\"4\"", "width=\"4000000000\"", "2:1", "the limit is 67108864"),
        ("tilewidth=\"16\"", "tilewidth=\"0\"", "2:1", "from 1 to 16384 pixels"),
        ("x=\"48\"", "x=\"NaN\"", "32:46", "expected a number"),
        ("</layer>", "</layr>", "17:2", "not valid XML"),
    ] {
        assert_refused(
            &Files::default().replacing(KEEP, old, new),
            KEEP,
            &format!("{KEEP}:{place}: "),
            cause,
        );
    }
}

#[test]
fn each_mistake_in_an_ldtk_level_has_its_place() {
    for (old, new, place, cause) in [
        ("\"Guard\"", "\"Gaurd\"", "6:9", "did you mean `Guard`?"),
        ("\"t\": 7", "\"t\": 16", "25:9", "tile 16 is out of range"),
        ("0, 2, 0]", "0, 3, 0]", "21:57", "defines no value 3"),
        (
            "\"__tilesetDefUid\": 21",
            "\"__tilesetDefUid\": 99",
            "19:26",
            "defines no tile set with the uid 99",
        ),
        ("\"__cWid\": 6", "\"__cWid\": 600000000", "18:5", "over the limit"),
        (
            "\"b2\", \"levelIid\": \"yard\"",
            "\"c3\", \"levelIid\": \"cellar\"",
            "12:13",
            "an entity of another level",
        ),
        ("\"pxHei\": 32,", "\"pxHei\": 32", "1:65", "not valid JSON"),
    ] {
        let files = Files::default().replacing(YARD, old, new);
        assert_refused(&files, "world.ldtk", &format!("{YARD}:{place}: "), cause);
    }
    assert_refused(
        &Files::default(),
        "world.ldtk#Above/Yrd",
        "world.ldtk:",
        "did you mean `Above/Yard`?",
    );
    let moved = Files::default().replacing("world.ldtk", "Yard.ldtkl", "Lawn.ldtkl");
    assert_refused(&moved, "world.ldtk", "world.ldtk:21:", "world/Lawn.ldtkl");
}

#[test]
fn an_image_that_is_damaged_or_too_small_is_blamed_where_it_is_named() {
    let map = small_map("", "");
    let damaged = map.clone().with("tiles/rock.png", &png(64)[..60]);
    assert_refused(&damaged, "small.tmx", "tiles/rock.tsx:3:9: ", "tiles/rock.png");
    let small = map.with("tiles/rock.png", png(32));
    assert_refused(&small, "small.tmx", "tiles/rock.tsx:3:9: ", "its tiles need 64 by 32");
}

#[test]
fn what_would_unpack_or_nest_without_end_is_refused() {
    assert_refused(
        &packed_layer("zlib", &zlib(&vec![0; 1 << 20])),
        "small.tmx",
        "small.tmx:3:",
        "there are more",
    );
    let huge_window = [0x28, 0xb5, 0x2f, 0xfd, 0x00, 0xf0, 1, 0, 0];
    assert_refused(&packed_layer("zstd", &huge_window), "small.tmx", "small.tmx:3:", "window");
    let groups = "<group>".repeat(10_000) + &"</group>".repeat(10_000);
    assert_refused(&small_map("", &groups), "small.tmx", "small.tmx:3:", "nests deeper");
}

#[test]
fn images_with_too_many_pixels_in_all_are_refused() {
    let names = ["a.ase", "b.ase", "c.ase", "d.ase", "e.ase"];
    let layers = names.map(|name| format!("<imagelayer><image source='{name}'/></imagelayer>\n"));
    let files = small_map("", &layers.concat());
    // Nothing is painted in them, so their memory is never touched.
    let files = names.iter().fold(files, |files, name| files.with(name, aseprite(8192)));
    assert_refused(&files, "small.tmx", "small.tmx:7:", "over the limit of 268435456 pixels");
}

#[test]
fn rules_without_the_plugin_are_told_to_add_it() -> Result {
    let error =
        Files::default().load(KEEP)?.to_level().build(Rules::new()).err().ok_or("it is refused")?;
    assert!(error.message().contains("`.plugin(Maps::new())`"));
    Ok(())
}

/// Any outcome will do but a panic or a hang.
#[test]
fn no_number_in_a_file_can_make_the_reader_panic() {
    let extremes = ["0", "-1", "4294967295", "999999999", "0.00001"];
    for (path, level) in
        [(KEEP, KEEP), ("tiles/rock.tsx", KEEP), (YARD, "world.ldtk"), ("world.ldtk", "world.ldtk")]
    {
        let files = Files::default().with("tiles/rock.png", png(64));
        let text = files.text(path);
        let is_digit = |at: usize| text.as_bytes()[at].is_ascii_digit();
        let starts = (1..text.len()).filter(|at| is_digit(*at) && !is_digit(at - 1));
        for (count, start) in starts.enumerate() {
            let end = (start..).find(|at| !is_digit(*at)).unwrap_or(start);
            let extreme = extremes[count % extremes.len()];
            let changed = format!("{}{extreme}{}", &text[..start], &text[end..]);
            if let Err(error) = files.clone().with(path, changed).build(level) {
                assert!(!error.message().contains("panic"), "{error}");
            }
        }
    }
}
