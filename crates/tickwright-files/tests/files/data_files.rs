//! Tables and constants that a game's code reads, from files as spreadsheets save them.

use tickwright_core::math::Vec2;
use tickwright_core::*;
use tickwright_files::DataFile;

use crate::armoury::*;

const WEAPONS: &str = "\
name,damage,reload,is_ranged,title,cost.gold,ammunition,upgrade,muzzle,effect
pike,7,1.5,FALSE,\"Pike, \"\"long\"\"\",-3,,bow,\"[1, 2.5]\",Stun
bow,4,0.125,TRUE,007,,arrow,,,{ Burn = 2 }
";

fn start(rules: Rules) -> Result<Simulation> {
    Simulation::new("keep", TickRate::hz(60), rules)
}

fn load(file: DataFile) -> Result<Simulation> {
    // The table that its rows name comes after it.
    start(Rules::new().table_from::<Weapon>(file).table([("arrow", Ammunition(20))]))
}

fn csv(text: &str) -> Result<Simulation> {
    load(DataFile::new(text, "weapons.csv"))
}

fn in_code() -> Hash {
    let pike = Weapon {
        damage: 7,
        reload: 1.5,
        title: "Pike, \"long\"".into(),
        cost: Cost { gold: -3, wood: 1 },
        upgrade: Some(Row::named("bow")),
        muzzle: Vec2::new(1.0, 2.5),
        effect: Effect::Stun,
        ..Weapon::default()
    };
    let bow = Weapon {
        damage: 4,
        reload: 0.125,
        is_ranged: true,
        title: "007".into(),
        ammunition: Some(Row::named("arrow")),
        effect: Effect::Burn(2),
        ..Weapon::default()
    };
    let rules = Rules::new().table([("pike", pike), ("bow", bow)]);
    start(rules.table([("arrow", Ammunition(20))])).unwrap().fingerprint()
}

#[test]
fn a_table_is_the_same_from_code_from_toml_and_from_csv() -> Result {
    let toml = r#"
        [bow]
        damage = 4
        reload = 0.125
        is_ranged = true
        title = "007"
        ammunition = "arrow"
        effect.Burn = 2

        [pike]
        damage = 7
        reload = 1.5
        title = 'Pike, "long"'
        cost.gold = -3
        upgrade = "bow"
        muzzle = [1, 2.5]
        effect = "Stun"
    "#;
    assert_eq!(load(DataFile::new(toml, "weapons.toml"))?.fingerprint(), in_code());
    assert_eq!(csv(WEAPONS)?.fingerprint(), in_code());
    Ok(())
}

#[test]
fn a_csv_reads_the_same_however_a_spreadsheet_saved_it() -> Result {
    let german = "\
name;damage;reload;is_ranged;title;cost.gold;ammunition;upgrade;muzzle;effect
pike;7,00;1,5;false;\"Pike, \"\"long\"\"\";\u{2212}3;;bow;[1, 2.5];Stun
bow;4;1,25E-01;1;007;;arrow;;;{ Burn = 2 }
";
    let spellings = [
        german.to_owned(),
        german.replace(';', "\t"),
        format!("\u{feff}sep=;\r\n{}", german.replace('\n', "\r\n")),
        format!("\"sep=;\"\n{german}"),
        format!(";;;\n\n{}", german.replace('\n', "\n;;;;;;;;;\n\n")),
        german.replace('\n', ";;;\n"),
        german.lines().map(|line| format!(";{line}\n")).collect(),
        german.replace(";4;", "; 4\u{a0};").replace(";damage", "; damage "),
        german.replace('\n', ";a note\n").replacen("a note", "# notes", 1),
        WEAPONS.replace('\n', "\r"),
        WEAPONS.trim_end().to_owned(),
        WEAPONS.replace('\n', ",\n").trim_end().to_owned(),
        WEAPONS.replace("1.5", "\"1,5\"").replace("0.125", "\"0,125\""),
        WEAPONS.replace("name,damage", "\"Weapon\",\"damage\""),
    ];
    for text in &spellings {
        assert_eq!(csv(text)?.fingerprint(), in_code(), "{text}");
    }
    let wide = format!("\u{feff}{}", german.replace(';', "\t"));
    let wide: Vec<_> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load(DataFile::from_bytes(&wide, "WEAPONS.TSV")?)?.fingerprint(), in_code());
    Ok(())
}

#[test]
fn three_decimals_are_read_only_where_the_file_shows_that_they_are_no_thousands() {
    let reload = |rows: &str| {
        let header = if rows.contains(';') { "name;reload" } else { "name,reload" };
        csv(&format!("{header}\n{rows}")).map(|sim| weapon(&sim, "a").reload)
    };
    for rows in
        ["a,1.250", "a;1,250\nb;0,5", "a;1.250\nb;0.5", "a;1,2500", "a,\"1,250\"\nb,\"0,5\""]
    {
        assert_eq!(reload(rows).unwrap(), 1.25, "{rows}");
    }
    for rows in [
        "a;1,250",
        "a;1.250",
        "a,\"1,250\"",
        "a;1.250\nb;0,5",
        "a;1,250\nb;0.5",
        "a,1.250\nb,\"0,5\"",
        "a;1,250\nb;0,5\nc;0.5",
    ] {
        assert_mistake(reload(rows), "weapons.csv:2:3", "write `1250` for the one");
    }
    for rows in ["a;1.250,5", "a;1,250.5", "a;1 250", "a;1\u{202f}250", "a;1'250", "a;1.250.000"] {
        assert_mistake(reload(rows), "weapons.csv:2:3", "no thousands separators");
    }
}

#[test]
fn a_mistake_in_a_csv_gets_its_cell_and_its_cause() {
    let mistakes = [
        ("damage", "damge", "1:6", "unknown field `damge`; did you mean `damage`?"),
        ("cost.gold", "cost.glod", "1:36", "did you mean `gold`?"),
        ("reload,", "damage,", "1:13", "two columns `damage`"),
        ("title", "", "2:18", "this column has no header"),
        ("name,damage", "damage,name", "1:1", "the first column has the rows' names"),
        ("name,", "Weapons of the keep\nname,", "1:1", "remove any title"),
        ("bow,4", "pike,4", "3:1", "the row `pike` is given twice, first on line 2"),
        ("bow,4", ",4", "3:1", "no name"),
        ("pike,", "a pike with a name that is too long,", "2:1", "over 31 bytes"),
        (",7,", ",7.5,", "2:6", "expected a whole number, found 7.5"),
        (",7,", ",7.000,", "2:6", "thousands separator"),
        (",7,", ",1.23457E+11,", "2:6", "may have been rounded"),
        (",7,", ",-7,", "2:6", "from 0 to 4294967295, found -7"),
        (",7,", ",#REF!,", "2:6", "found \"#REF!\""),
        ("1.5", "1,5", "2:1", "has 11 cells, and the header has 10; a cell with a comma"),
        ("1.5,", "", "2:1", "has 9 cells"),
        ("1.5", "15%", "2:8", "not a percentage"),
        ("1.5", "NaN", "2:8", "expected a number"),
        ("1.5", "1e999", "2:8", "too large"),
        ("TRUE", "WAHR", "3:13", "expected TRUE or FALSE"),
        ("007", "\"007", "3:18", "has to start and end with its quotes"),
        ("arrow", "arow", "3:23", "unknown `Ammunition` `arow`; did you mean `arrow`?"),
        (",bow,", ",bwo,", "2:39", "did you mean `bow`?"),
        ("2.5]", "2.5", "2:43", "not valid TOML"),
        (", 2.5]", "]", "2:43", "a list of 2"),
        ("Stun", "Stan", "2:54", "did you mean `Stun`?"),
        ("upgrade", "cost", "2:39", "expected a list or a table"),
    ];
    for (right, wrong, place, cause) in mistakes {
        assert!(WEAPONS.contains(right), "{right}");
        let text = format!("\u{feff}{}", WEAPONS.replacen(right, wrong, 1).replace('\n', "\r\n"));
        assert_mistake(csv(&text), &format!("weapons.csv:{place}"), cause);
    }
    let wide: String = (0..=1024).map(|nth| format!(",{nth:04}")).collect();
    assert_mistake(csv(&format!("name{wide}")), "weapons.csv:1:5126", "at most 1024 fields");
    assert_mistake(csv("\n;;\n"), "weapons.csv:1:1", "empty");
    let twice = "name;cost.gold;cost\npike;1;{ wood = 2 }";
    assert_mistake(csv(twice), "weapons.csv:2:8", "another cell gives this too");
    assert_mistake(load(DataFile::new("", "weapons.xlsx")), "weapons.xlsx", "as CSV");
    let ansi = DataFile::from_bytes(b"name\n\xe9p\xe9e", "weapons.csv");
    assert_mistake(ansi, "weapons.csv:2:1", "save the file as UTF-8");
}

#[test]
fn a_title_is_named_as_the_cause_whatever_it_has_in_it() {
    let titles =
        ["Weapons", "Weapons, v2", "Weapons, v2;;", "Weapons;;2024", "# Weapons", "A|B", "A\nB;C"];
    for title in titles {
        for delimiter in [",", ";", "\t", "|"] {
            let table = format!("{title}\n\nname;damage;reload\npike;7;2").replace(';', delimiter);
            assert_mistake(csv(&table), "weapons.csv:1:1", "remove any title");

            let constant = format!("\n{title}\nname;value\ngravity;2").replace(';', delimiter);
            let rules = Rules::new().constant_from::<Tuning>(DataFile::new(&constant, "moon.csv"));
            assert_mistake(start(rules), "moon.csv:2:1", "remove any title");
        }
    }
    assert_mistake(csv("sep=;\nWeapons;;2024\nname;damage"), "weapons.csv:2:1", "any title");
    assert_mistake(csv("Weapons\nName|Damage\npike|7"), "weapons.csv:1:1", "any title");
}

#[test]
fn notes_are_no_rows_and_name_none() -> Result {
    let clean = csv("name;damage\npike;7\nbow;4")?.fingerprint();
    for text in [
        "name;damage\n# melee;\npike;7\n# ranged\n#sling;weak;for now\nbow;4",
        "#;name;damage\n1;pike;7\n2;bow;4",
        ";#;# by;name;damage\n;#1;Ada;pike;7\n;ranged\n;;;bow;4\n;3;;# sling;2",
    ] {
        for delimiter in [",", ";", "\t", "|"] {
            assert_eq!(csv(&text.replace(';', delimiter))?.fingerprint(), clean, "{text}");
        }
    }
    assert_mistake(csv("#;name;damage\n1;pike;-7"), "weapons.csv:2:8", "found -7");
    assert_mistake(csv("#;# by\n1;Ada"), "weapons.csv:1:1", "has to name the columns");
    Ok(())
}

#[test]
fn a_first_header_that_is_a_field_but_for_its_spelling_is_refused() -> Result {
    for (header, field) in [("Title", "title"), ("TITLE", "title"), ("Is ranged", "is_ranged")] {
        let outcome = csv(&format!("{header};damage\npike;7"));
        assert_mistake(outcome, "weapons.csv:1:1", &format!("did you mean `{field}`?"));
    }
    assert_eq!(weapon(&csv("Title;title\npike;The Pike")?, "pike").title, "The Pike");
    assert_eq!(weapon(&csv("Name;damage\npike;7")?, "pike").damage, 7);
    Ok(())
}

#[test]
fn a_comma_in_a_list_that_could_be_a_decimal_one_is_refused() -> Result {
    #[derive(State, Clone, Default)]
    struct Drop {
        odds: Vec<f32>,
        labels: Vec<String>,
    }
    let load = |column: &str, cell: &str| {
        let file = DataFile::new(&format!("name|{column}\na|{cell}"), "drops.csv");
        let sim = start(Rules::new().table_from::<Drop>(file))?;
        Ok::<_, Error>(sim.world().table::<Drop>()?[Row::named("a")].clone())
    };
    for cell in ["[0,5, 0,25]", "[0,5; 0,25]", "[1, -0,05]", "[1.000,5]", "[1,5e3]", "{ x = 0,5 }"]
    {
        assert_mistake(load("odds", cell), "drops.csv:2:3", "could have a decimal comma");
    }
    for cell in ["[0.5, 2]", "[0.5,2.0]", "[0.5, 2,]"] {
        assert_eq!(load("odds", cell)?.odds, [0.5, 2.0]);
    }
    assert_eq!(load("labels", r#"['1,5',"\"2,5"]"#)?.labels, ["1,5", "\"2,5"]);
    Ok(())
}

#[test]
fn a_mistake_in_toml_gets_its_place() {
    for (text, place, cause) in [
        ("[pike]\n[bow]\n[pike]", "3:2", "`pike` is given twice"),
        ("[pike]\ndamge = 1", "2:1", "did you mean `damage`?"),
        ("[pike]\nammunition = 'arow'", "2:14", "did you mean `arrow`?"),
    ] {
        let outcome = load(DataFile::new(text, "weapons.toml"));
        assert_mistake(outcome, &format!("weapons.toml:{place}"), cause);
    }
}

#[test]
fn a_constant_comes_from_toml_or_from_a_row_for_each_field() -> Result {
    let tuning = |text, path| {
        let sim = start(Rules::new().constant_from::<Tuning>(DataFile::new(text, path)))?;
        sim.world().constant::<Tuning>().cloned()
    };
    let expected = Tuning { gravity: 1.6, cost: Cost { gold: 10, wood: 4 } };
    assert_eq!(tuning("gravity = 1.6\ncost.wood = 4", "moon.toml")?, expected);
    assert_eq!(tuning("name;value\ngravity;1,6\ncost.wood;4\ncost.gold;", "moon.csv")?, expected);
    assert_mistake(tuning("name,value\ngravty,1", "moon.csv"), "moon.csv:2:1", "`gravity`?");
    assert_mistake(tuning("name,value\ncost.wood,-1", "moon.csv"), "moon.csv:2:11", "found -1");
    assert_mistake(tuning("gravity,cost.wood\n1,4", "moon.csv"), "moon.csv:1:1", "`value`");
    Ok(())
}

#[test]
fn a_row_can_be_one_value_or_have_its_name_as_a_field() -> Result {
    let rules = Rules::new()
        .table_from::<Ammunition>(DataFile::new("name,value\narrow,20", "ammunition.csv"))
        .table_from::<Weapon>(DataFile::new("title,damage\npike,7", "weapons.csv"));
    let sim = start(rules)?;
    assert_eq!(sim.world().table::<Ammunition>()?[Row::named("arrow")], Ammunition(20));
    assert_eq!(weapon(&sim, "pike").title, "pike");
    Ok(())
}

#[test]
fn no_cut_or_damaged_csv_causes_a_panic() {
    let mut random = Random::new("damage");
    let slips = ["\"", ",", ";", "\n", ".", "é", "[", "sep=é", "\u{feff}", " "];
    let mut refused = 0;
    for at in 0..WEAPONS.len() {
        let slip = slips[random.word() as usize % slips.len()];
        let (before, after) = WEAPONS.split_at(at);
        for text in [before.to_owned(), after.to_owned(), format!("{before}{slip}{after}")] {
            refused += usize::from(csv(&text).is_err());
        }
    }
    assert!(refused > WEAPONS.len());
}
