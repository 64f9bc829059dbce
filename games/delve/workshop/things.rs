//! Loot, furniture, shots and lights.

use image::{Rgba, RgbaImage, imageops};
use tickwright::math::{self, Vec2};

use crate::aseprite::Sheet;
use crate::canvas::{centred, draw, framed, ink, stacked};

const COIN: [&str; 3] = [".yyy. ywyyY yyyyY yyyyY .YYY.", ".y. ywY yyY yyY .Y.", "y w y y Y"];
const HEART: &str = ".aa.aa. awaaaaA aaaaaaA .aaaaA. ..aaA.. ...A...";
const POTION: &str = "..nn.. ..ll.. ..ll.. .lrrl. lwrrrl lrrrRl lrrRRl .llll.";
const BOMB: &str = ".....yo ....n.. ..ggn.. .ddddd. dlddddK dddddKK ddddKKK .dKKKK.";
const FEATHER: &str = ".....cc ...ccwc ..ccwcb .ccwcb. .cwcb.. .wbb... w......";

/// Weapons point right.
const CROSSBOW: &str = "
    .....ll...
    ....g..l..
    ...g...l..
    NNnnnnnnww
    N..g...l..
    ....g..l..
    .....ll...";
const BLUNDERBUSS: &str = "
    .........yy
    ...YYYYYyyK
    nnnnYYYYYyK
    NNn.N....YY
    NN.........";
const FIRE_STAFF: &str = "
    ........oo.
    .......oyyo
    NnnnnnYoywo
    ........oo.";
const STORM_WAND: &str = "
    .......c.c
    ......bcw.
    Ppppplbwcc
    .......c..";

const CHEST_LID: &str = "
    .nnYnnnnnnYnn.
    nnnYnnnnnnYnnn
    nnnYnnnnnnYnnn
    NNNYNNyyNNYNNN";
const OPEN_LID: &str = "
    .NNYNNNNNNYNN.
    NNNYNNNNNNYNNN
    NNNYNNNNNNYNNN
    YYYYYYYYYYYYYY
    nKKKKKKKKKKKKn
    nKKKKKKKKKKKKn";
const CHEST: &str = "
    YYYYYYyKYYYYYY
    nnnYnnyynnYnnn
    nnnYnnnnnnYnnn
    NNNYNNNNNNYNNN
    NNNYNNNNNNYNNN";
const KEG: &str = "
    ..nnnnnn..
    .nNNNNNNn.
    .rnnnnnnR.
    rrrrrrrrRR
    llllllgggg
    rrrryyrrRR
    rrryooyrRR
    rrrryyrrRR
    llllllgggg
    rrrrrrrrRR
    .RRRRRRRR.";
const BRAZIER: &str = "
    l.KdKKdKKdKK.l
    llllllllllllgg
    .gggggggggggd.
    ..dggggggddd..
    .....gggd.....
    ......gd......
    ......gd......
    ....llgggd....
    ..llggggggdd..";
pub const FLAME: [&str; 3] = [
    "...o.... ...oo... ..ooo.o. .ooyoo.. .oyyyoo. ooyyyyoo oyywwyyo .oywwyo.",
    ".....o.. .o..oo.. ...ooo.. ..ooyoo. .ooyyyo. .oyywyoo oyywwyyo .oywwyo.",
    "....o... ........ ..o.oo.. ..oooo.. .ooyyoo. ooyyyyo. oyywyyyo .oywwyo.",
];
const PIT: &str = "
    ......dddgddgddd......
    ...dggdKKKKKKKKdggd...
    .dgdKKKKKKKKKKKKKKdgd.
    dgKKKKKKKKKKKKKKKKKKgd
    gdKKKaKaKKKKKKKKKKKKdg
    ddKKKKKKKKKKKKaKaKKKdd
    dgKKKKKKKKKKKKKKKKKKgd
    .dgKKKKKKKaKaKKKKKKgd.
    ..dggdKKKKKKKKKKdggd..
    ....dggglgggglgggd....";
const STAIRS: &str = "
    llllllllllllllllllllll
    lgKKKKKKKKKKKKKKKKKKgd
    lgKKKKKKKKKKKKKKKKKKgd
    lgKKKKKKKKKKKKKKKKKKgd
    lgKAAAAAAAAAAAAAAAAKgd
    lgKKKKKKKKKKKKKKKKKKgd
    lgKddddddddddddddddKgd
    lgKddddddddddddddddKgd
    lgKKKKKKKKKKKKKKKKKKgd
    lgdggggggggggggggggdgd
    lgdggggggggggggggggdgd
    lgKddddddddddddddddKgd
    lggllllllllllllllllggd
    lggllllllllllllllllggd
    lgdggggggggggggggggdgd
    ggllllllllllllllllllgd";

fn plain(drawing: &str) -> RgbaImage {
    draw(drawing, ink(0xe84a4a))
}

/// Each tag is the name of a row of `items.csv`. A weapon's is also that of its row of `weapons.csv`.
pub fn items() -> Sheet {
    let icon = |drawing| centred(&plain(drawing), 14);
    Sheet::default()
        .with("coin", 110, [0, 1, 2, 1].map(|turn| icon(COIN[turn])))
        .with_still("heart", icon(HEART))
        .with_still("amulet", centred(&draw(HEART, ink(0xffdc5c)), 14))
        .with_still("potion", icon(POTION))
        .with_still("bomb", icon(BOMB))
        .with_still("feather", icon(FEATHER))
        .with_still("crossbow", icon(CROSSBOW))
        .with_still("blunderbuss", icon(BLUNDERBUSS))
        .with_still("staff", icon(FIRE_STAFF))
        .with_still("wand", icon(STORM_WAND))
}

pub fn furniture() -> Sheet {
    let standing = |picture: RgbaImage| framed(&picture, 24, 0);
    let lying = |picture: RgbaImage| centred(&picture, 24);
    let burning = |flame| standing(stacked(&plain(flame), &plain(BRAZIER), 1));
    let pit = plain(PIT);
    Sheet::default()
        .with_still("chest", standing(stacked(&plain(CHEST_LID), &plain(CHEST), 0)))
        .with_still("open", standing(stacked(&plain(OPEN_LID), &plain(CHEST), 0)))
        .with_still("keg", standing(plain(KEG)))
        .with_still("brazier", standing(plain(BRAZIER)))
        .with("lit", 110, FLAME.map(burning))
        .with("flame", 110, FLAME.map(|flame| lying(plain(flame))))
        .with("pit", 900, [lying(imageops::flip_horizontal(&pit)), lying(pit)])
        .with_still("stairs", lying(draw(STAIRS, ink(0x4a4e66))))
}

/// Each flies to the right. A tag is the name of a row of `weapons.csv`.
pub fn shots() -> Sheet {
    let shot = |drawing| centred(&plain(drawing), 14);
    let fireballs =
        ["...ooo. o.oyyyo .oyywwy o.oyyyo ...ooo.", "..o.oo. .ooyyyo o.oywwy .ooyyyo ..o.oo."];
    let bolts =
        ["..c....c.... cwcw..wcw.ww ....wc...cw.", "....wc...cw. cwcw..wcw.ww ..c....c...."];
    let skulls = [".ppp. pwwwp pKwKp pwwwp .pwp.", ".ccc. cwwwc cKwKc cwwwc .cwc."];
    Sheet::default()
        .with_still("crossbow", shot("l.....w. .nnnnnww l.....w."))
        .with_still("blunderbuss", shot(".yw oyy"))
        .with("staff", 70, fireballs.map(shot))
        .with("wand", 50, bolts.map(shot))
        .with("curse", 120, skulls.map(shot))
}

/// White shapes for the game to tint and stretch.
pub fn lights() -> Sheet {
    Sheet::default()
        .with_still("glow", round(|distance| (1.0 - distance) * (1.0 - distance)))
        .with_still("disc", round(|_| 1.0))
        .with_still("ring", round(|distance| if distance > 0.96 { 1.0 } else { 0.0 }))
}

/// A circle whose opacity depends on the distance from its middle, which is 1 at its edge.
fn round(opacity: impl Fn(f32) -> f32) -> RgbaImage {
    const RADIUS: u32 = 48;
    RgbaImage::from_fn(2 * RADIUS, 2 * RADIUS, |x, y| {
        let offset = (Vec2::new(x as f32, y as f32) + 0.5) / RADIUS as f32 - 1.0;
        let distance = offset.length();
        let alpha = if distance < 1.0 { math::min(opacity(distance), 1.0) } else { 0.0 };
        Rgba([255, 255, 255, (alpha * 255.0) as u8])
    })
}
