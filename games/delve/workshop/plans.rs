//! The plan of each level, with a letter for each four tiles by four.
//!
//! | Letter | Is |
//! |---|---|
//! | `#`, `.` | wall, and floor |
//! | `o`, `~`, `=` | a pillar, a pool, and carpet |
//! | `@`, `>`, `G` | the entrance, the stairs, and the gate before them |
//! | `1`, `2`, `3` | the braziers, in the order in which they are lit |
//! | `P`, `K` | a pit that monsters come from, and the king's throne |
//! | `C`, `$`, `x` | a chest, wares for sale, and powder kegs |

use crate::tiles::{CISTERN, CRYPT, THRONE, Theme};

pub struct Plan {
    pub name: &'static str,
    pub theme: &'static Theme,
    pub letters: &'static str,
    /// What each chest holds, in reading order.
    pub chests: &'static [&'static str],
    /// Where the stairs lead.
    pub below: &'static str,
}

pub const PLANS: [Plan; 4] = [
    Plan {
        name: "camp",
        theme: &CRYPT,
        letters: "
            #######
            #x.>.C#
            #o.=.o#
            #~.@.x#
            #######",
        chests: &["potion"],
        below: "crypt.toml",
    },
    Plan {
        name: "crypt",
        theme: &CRYPT,
        letters: "
            #################
            #######.>.#######
            #P..C###G###C..P#
            #.2..##.=.##..3.#
            #..o.x..=..x.o..#
            #....##.=.##....#
            ##.####.=.####.##
            ##.##P..=..P##.##
            #...#.o.1.o.#...#
            #P.~....=....~.P#
            #.~~#x..=..x#~~.#
            #######C@.#######
            #################",
        chests: &["bomb", "feather", "blunderbuss"],
        below: "cistern.toml",
    },
    Plan {
        name: "cistern",
        theme: &CISTERN,
        letters: "
            #####################
            #P...P###.>.###P.C.P#
            #.~~~.####G####.o.o.#
            #C.3......=..x...2..#
            #.~~~.##o.=.o##.o.o.#
            #x...x##..=..##x....#
            ###.####~~.~~####.###
            #P..##P.~...~.P##..P#
            #.o......x.x......o.#
            #...##..~...~..##...#
            ###.####~~.~~####.###
            #P.x..###...###..x.P#
            #.o1o.....=......o..#
            #C....###$@C###..~~.#
            #####################",
        chests: &["amulet", "bomb", "feather", "staff"],
        below: "throne.toml",
    },
    Plan {
        name: "throne",
        theme: &THRONE,
        letters: "
            #########################
            ########~...=...~########
            ########.o..K..o.########
            ########....=....########
            ########xo..=..ox########
            #P..C..P####G####P..C..P#
            #.o...o.##P.=.P##.o...o.#
            #...2....x..=..x....3...#
            #.o...o.##..=..##.o...o.#
            #P..x..P##o.=.o##P..x..P#
            ###...####..=..####...###
            #P.....P#P..=..P#P.....P#
            #.~~.~~...o.1.o...~~.~~.#
            #.~~.~~.#x..=..x#.~~.~~.#
            #P.....P#.o.=.o.#P.....P#
            ###########.=.###########
            ###########$@C###########
            #########################",
        chests: &["bomb", "potion", "wand"],
        below: "",
    },
];
