//! The heroes and the monsters. All face right.

use image::{RgbaImage, imageops};

use crate::aseprite::Sheet;
use crate::canvas::{Ink, draw, framed, ink, stacked};

const HERO: &str = "
    ....aaaa....
    ...aaaaaa...
    ..aaaaaaaa..
    .aaaAAAAAa..
    .AaAsKssKs..
    ..aAssssss..
    ..AAASsssA..
    ...AAAAAA...
    ..aaaaaaaa..
    .saaaaaaaas.
    .SNNNyyNNNS.
    ..AaaaaaaA..";

/// Standing, striding and passing. They take the colour of whoever has them as their accent.
const LEGS: [&str; 3] = [
    "..aa..aa.. ..aa..aa.. ..AAA.AAA.",
    ".aaa..aa.. aaa....aa. AA......AA",
    "...aaaa... ...aaAA... ...AAA....",
];

const SKELETON: &str = "
    ..wwwww...
    .wwwwwww..
    .lwKKwKK.l
    .lwKrwKr.l
    ..lwwwww.l
    ...lKlK..l
    ..lwwwwlYY
    .l.KwwK.w.
    .w.lwwl...";

const OGRE: &str = "
    ...w......w.....
    ...waaaaaaw.....
    ...aaaaaaaa..nn.
    ...AaKyaKya.nnnn
    ...Aaaaaaaa.nNnn
    .aaAAwKKKwAa.nN.
    aaaaAAAAAAaaanN.
    aaAaaaaaaaaAaa..
    aA.aaaaaaaa.Aa..
    aa.AaaaaaaA.....
    ...NNNyyNNN.....
    ...NNNNNNNN.....";

const KING: &str = "
    .......y..y..y..y.........
    .......yy.yyyy.yy......cc.
    .......yyyyrryyyy.....cwwc
    .......YYYYYYYYYY.....cwwc
    ......wwwwwwwwwwww.....cc.
    ......wwwwwwwwwwww.....YY.
    ......lwKKKwwKKKwl.....nN.
    ......lwKcKwwKcKwl.....nN.
    ......lwwwwKKwwwwl.....nN.
    ...ll..llwwwwwwll..ll..nN.
    ..lwwl..lwKwKwKl..lwwl.nN.
    .lwwwwlppllllllpplwwwwlnN.
    .ggggggpppYyyYpppggggggnN.
    ..PpppppPwwwwwwPpppppPwww.
    ..PppppPKKKwwKKKPppppPwww.
    .PPppppPwwwwwwwwPppppP.nN.
    .wwPpppPKKKwwKKKPpppPP.nN.
    .wwPpppPKwwwwwwKPpppP..nN.
    ..PPpppPKKKwwKKKPpppP..nN.
    ..PppppPYYYyyYYYPppppP.nN.
    ..PppppPPPPPPPPPPppppP.nN.
    .PPpppppPPPPPPPPpppppP.nN.
    .PppppppPPPPPPPPppppppPnN.
    .PpPppPpPPPPPPPPpPppPpPnN.
    .P.PP.P.P..PP..P.P.PP.P.N.";

const RAT: [&str; 2] = [
    "
    ........S...
    S...nnnnnn..
    .S.nnnnnnrn.
    ..SNnnnnnnnS
    ...NNNNNN...
    ...S...S....",
    "
    ........S...
    ....nnnnnn..
    ...nnnnnnrn.
    SSSNnnnnnnnS
    ...NNNNNN...
    ..S......S..",
];

const SLIME: [&str; 2] = [
    "
    ...eeee...
    ..eweeee..
    .eweeeeee.
    .eeeKeeKe.
    .eeeKeeKe.
    .Eeeeeeee.
    .EEeeeeEE.
    ..EEEEEE..",
    "
    ...eeeeee...
    .eewweeeeee.
    eeeeeKeeKeee
    EeeeeKeeKeee
    EEeeeeeeeeEE
    .EEEEEEEEEE.",
];

const BAT: [&str; 2] = [
    "
    pp........pp
    Ppp.p..p.ppP
    .PpppppppPP.
    ..PPpypyPP..
    ....PppP....
    .....PP.....",
    "
    ....p..p....
    ....pppp....
    ..pppypypp..
    .ppPPppPPpp.
    ppP..PP..Ppp
    pP........Pp",
];

/// One that has no accent of its own.
fn plain(drawing: &str) -> RgbaImage {
    draw(drawing, ink(0))
}

/// A body that bobs along on legs of some colour.
fn walk(body: &RgbaImage, legs: Ink, size: u32) -> [RgbaImage; 4] {
    let [standing, striding, passing] = LEGS.map(|drawing| draw(drawing, legs));
    [(&striding, 1), (&standing, 0), (&passing, 0), (&standing, 1)]
        .map(|(legs, sink)| framed(&stacked(body, legs, sink), size, 0))
}

pub fn hero(cloak: Ink) -> Sheet {
    const SIZE: u32 = 20;
    let boots = ink(0x7a5038);
    let body = draw(HERO, cloak);
    let breathing = [0, 1].map(|sink| stacked(&body, &draw(LEGS[0], boots), sink));
    let lying = imageops::rotate270(&breathing[1]);
    Sheet::default()
        .with("idle", 450, breathing.map(|picture| framed(&picture, SIZE, 0)))
        .with("run", 90, walk(&body, boots, SIZE))
        .with_still("down", framed(&lying, SIZE, 0))
}

/// Each tag is the name of a row of `breeds.csv`.
pub fn monsters() -> Sheet {
    const SIZE: u32 = 20;
    let hide = ink(0xd8704c);
    let [flapping_up, flapping_down] = BAT.map(plain);
    Sheet::default()
        .with("rat", 110, RAT.map(|drawing| framed(&plain(drawing), SIZE, 0)))
        .with("slime", 240, SLIME.map(|drawing| framed(&plain(drawing), SIZE, 0)))
        .with("bat", 120, [framed(&flapping_up, SIZE, 5), framed(&flapping_down, SIZE, 6)])
        .with("skeleton", 140, walk(&plain(SKELETON), ink(0xdcdce0), SIZE))
        .with("ogre", 200, walk(&draw(OGRE, hide), hide, SIZE))
}

pub fn king() -> Sheet {
    let body = plain(KING);
    Sheet::default().with("king", 180, [1, 2, 3, 2].map(|lift| framed(&body, 32, lift)))
}
