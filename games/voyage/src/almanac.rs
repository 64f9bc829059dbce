//! The commands `orbit` and `where`, which need no world.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;
use serde_json::json;
use tickwright::prelude::*;
use tickwright::space::{Address, Catalog, Conic, Galaxy, Motion, Universe};

/// Prints `r_after` and `v_after` for each case, in SI units
#[derive(Parser)]
#[command(bin_name = "voyage orbit")]
struct Orbit {
    /// A JSON list of cases, each with `mu`, `r`, `v` and `dt`
    file: PathBuf,
    /// It prints JSON either way
    #[arg(long)]
    json: bool,
}

#[derive(serde::Deserialize)]
struct Case {
    name: Option<String>,
    mu: f64,
    r: [f64; 3],
    v: [f64; 3],
    dt: f64,
}

/// Prints its `r` and `v` from its parent, in SI units along the axes of the ecliptic of J2000
#[derive(Parser)]
#[command(bin_name = "voyage where")]
struct Where {
    /// A name, such as Mars, or an address
    body: String,
    /// How long after J2000
    #[arg(long, value_name = "D", default_value_t = 0.0, allow_negative_numbers = true)]
    days: f64,
    /// It prints JSON either way
    #[arg(long)]
    json: bool,
}

pub fn orbit(words: &[OsString]) -> Result<String> {
    let Orbit { file, .. } = Orbit::parse_from(words);
    let failed = |cause: &dyn std::fmt::Display| format!("{}: {cause}", file.display());
    let text = tickwright::read_text(&file)?;
    let cases: Vec<Case> = serde_json::from_str(&text).map_err(|cause| failed(&cause))?;
    let answers = cases.into_iter().zip(1..).map(|(Case { name, mu, r, v, dt }, number)| {
        let in_case =
            |cause: &dyn std::fmt::Display| failed(&format_args!("case {number}: {cause}"));
        let (r, v) = Conic::new(mu, r.into(), v.into()).map_err(|cause| in_case(&cause))?.at(dt);
        match r.is_finite() && v.is_finite() {
            true => Ok(json!({ "name": name, "r_after": r.to_array(), "v_after": v.to_array() })),
            false => Err(in_case(&"it goes further than a number can say")),
        }
    });
    Ok(serde_json::Value::from(answers.collect::<Result<Vec<_>, _>>()?).to_string())
}

pub fn whereabouts(words: &[OsString]) -> Result<String> {
    let Where { body, days, .. } = Where::parse_from(words);
    if !(-1e9..=1e9).contains(&days) {
        return Err(format!("`--days` has to be finite and within a billion, not {days}").into());
    }
    let galaxy = Galaxy::new(&Universe::default().seed, Catalog::default());
    let address: Address =
        if body.contains(':') { body.parse()? } else { galaxy.catalog().find(&body)? };
    let parent = address.parent().unwrap_or(address);
    let motion = galaxy.reframe(Motion::at(address, DVec3::ZERO), parent, days * 86_400.0)?;
    let answer = json!({
        "body": galaxy.body(address)?.name(),
        "relative_to": galaxy.body(parent)?.name(),
        "days_after_j2000": days,
        "r": motion.position.to_array(),
        "v": motion.velocity.to_array(),
    });
    Ok(answer.to_string())
}
