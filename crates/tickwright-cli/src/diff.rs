//! `diff`.

use std::path::Path;

use tickwright::cli::{Report, Verdict, remark};
use tickwright::{Comparison, Ending, Header, Replay, Result};

use crate::File;

pub fn diff(a: &Path, b: &Path, most: usize, secrets: bool, json: bool) -> Result<Verdict> {
    let mut report = Report::default();
    report.show_secrets(secrets);
    let is_same = match (File::open(a)?, File::open(b)?) {
        (File::Save(a), File::Save(b)) => {
            warn_of_other_rules(a.header(), b.header());
            let diff = a.snapshot().diff(b.snapshot())?;
            let is_same = diff.is_empty();
            if is_same {
                report.prose("the states are the same");
            }
            report.differences(&diff, most);
            is_same
        }
        (File::Replay(mut a), File::Replay(mut b)) => diff_replays(&mut a, &mut b, most, &mut report)?,
        _ => return Err("one is a save and the other a replay; make a save of that with `GAME replay FILE --to TICK --save OUT`".into()),
    };
    report.json("same", is_same).print(json)?;
    Ok(if is_same { Verdict::Success } else { Verdict::Difference })
}

fn diff_replays(a: &mut Replay, b: &mut Replay, most: usize, report: &mut Report) -> Result<bool> {
    warn_of_other_rules(a.segments()[0].header(), b.segments()[0].header());
    let Comparison { ticks_in_agreement, desync, .. } = a.diff(b)?;
    for replay in [&*a, &*b] {
        match (replay.ending(), &desync) {
            // That they agree as far as the damage is not that they agree.
            (Ending::Damaged(error), None) => return Err(error.clone()),
            (Ending::Damaged(error), Some(_)) => remark(format_args!("warning: {error}")),
            _ => {}
        }
    }
    let [ours, theirs] = [a, b].map(|replay| {
        let spans = replay
            .segments()
            .iter()
            .map(|own| format!("{} to {}", own.header().tick, own.last_tick()));
        spans.collect::<Vec<_>>().join(", ")
    });
    report.json("ticks_in_agreement", ticks_in_agreement).json("same_ticks", ours == theirs);
    match &desync {
        Some(desync) => report.desync(desync, most),
        None if ours == theirs => report.prose(format_args!("the replays agree on all {ticks_in_agreement} ticks")),
        None => report.prose(format_args!(
            "the replays agree on the {ticks_in_agreement} ticks that both hold: the first has ticks {ours}, and the second {theirs}"
        )),
    };
    Ok(desync.is_none())
}

fn warn_of_other_rules(a: &Header, b: &Header) {
    if a.fingerprint != b.fingerprint {
        remark("warning: the two were made under different rules");
    }
}
