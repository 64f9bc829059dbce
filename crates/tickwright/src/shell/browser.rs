//! A game in a page, whose address stands in for a command line.

use std::process::ExitCode;

use web_sys::UrlSearchParams;

use super::page_reload::Visit;
use super::{Invitation, Launch, Opening};
use crate::game::bad_link;
use crate::net::Conditions;
use crate::render::{Page, Window};
use crate::{Game, Result, Seed};

pub fn run(game: Game) -> ExitCode {
    Page::capture_log();
    if let Err(error) = open(game) {
        Page::show_failure(&error.to_string());
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

fn open(mut game: Game) -> Result {
    let address = web_sys::window().ok_or("a game needs a page")?.location();
    let options = UrlSearchParams::new_with_str(&address.search().unwrap_or_default());
    let option = |name| options.as_ref().ok()?.get(name);

    let mut graphics = game.graphics_for(option("backend").as_deref().unwrap_or("auto").parse()?);
    if let Some(seconds) = option("probe") {
        graphics = graphics.probe_wait(
            seconds.parse().map_err(|_| format!("`probe` is in seconds, not {seconds:?}"))?,
        );
    }
    let mut levels = game.levels();
    levels.chosen = option("level").map(Into::into);
    levels.seed = option("seed").map(|seed| Seed::parse(&seed));
    // An address that is pasted as it is has a `#`, where the page's own address is split.
    let query = address.search().unwrap_or_default();
    let last_name = query.rsplit(['?', '&']).next().and_then(|last| last.split('=').next());
    let with_pin = |name| {
        let text = option(name)?;
        let is_cut = last_name == Some(name) && text.contains(':') && !text.contains('#');
        Some(text + &address.hash().ok().filter(|_| is_cut).unwrap_or_default())
    };
    game.chosen_hub = with_pin("hub").map(|hub| hub.parse()).transpose()?;
    game.is_relayed = option("relay").is_some();
    let opening = match with_pin("join") {
        Some(target) => {
            let invitation = Invitation {
                token: option("token"),
                match_name: option("match"),
                spectates: option("spectate").is_some(),
                is_for_a_bot: option("bot").is_some(),
                conditions: conditions(option("lag"), option("loss"))?,
                ..Invitation::to(target.parse()?)
            };
            Opening::Join(invitation.into())
        }
        None if option("quick").is_some() => Opening::QuickMatch,
        None if levels.chosen.is_some() => Opening::Level,
        None => Opening::Menu,
    };
    let mut launch = Launch { name: option("name"), ..Launch::new(opening, levels) };
    if let Some(visit) = Visit::recall() {
        visit.resume(&mut launch);
    }
    Window::open(game.name)?.run(graphics, move |screen| (game.shell)(game, launch, screen))
}

/// What `lag` and `loss` ask for, if either is given.
fn conditions(lag: Option<String>, loss: Option<String>) -> Result<Option<Conditions>> {
    if lag.is_none() && loss.is_none() {
        return Ok(None);
    }
    let whole_up_to = |most: u16, name: &str, text: Option<String>| {
        let text = text.unwrap_or_else(|| "0".into());
        let number = text.parse().ok().filter(|number| *number <= most);
        number.ok_or_else(|| format!("`{name}` is a whole number up to {most}, not {text:?}"))
    };
    let (lag, loss) = (whole_up_to(5000, "lag", lag)?, whole_up_to(99, "loss", loss)?);
    Ok(Some(bad_link(lag, loss.into())))
}
