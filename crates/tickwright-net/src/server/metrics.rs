//! What the [metrics page](crate::MetricsPage) says of a server, and of many matches.

use super::stats::Histogram;
use super::{MatchesRemote, Remote, ServerStats};
use crate::Monitored;
use crate::metrics::Page;

impl Monitored for Remote {
    fn metrics(&self) -> String {
        let stats = self.stats();
        let mut page = Page::default();
        page.gauge("tick", "Ticks that the simulation has completed.", stats.tick);
        page.gauge("players", "Seats whose player is connected.", stats.players.len() as u64);
        add_totals(&mut page, &stats);
        add_files(&mut page, &stats);
        page.heading("round_trip_seconds", "gauge", "The smoothed round trip to each player.");
        for (seat, seconds) in &stats.players {
            page.sample(format_args!("round_trip_seconds{{seat=\"{}\"}}", seat.0), seconds);
        }
        page.into_text()
    }

    fn problem(&self) -> Option<&'static str> {
        let stats = self.stats();
        if stats.is_closing {
            Some("closing")
        } else if stats.checkpoint_failure.is_some() {
            Some("checkpoints are failing")
        } else if stats.recording_failure.is_some() {
            Some("the recording has failed")
        } else if stats.is_disk_stalled {
            Some("the disk has stalled")
        } else {
            None
        }
    }

    fn progress(&self) -> u64 {
        self.passes()
    }
}

impl Monitored for MatchesRemote {
    fn metrics(&self) -> String {
        let stats = self.stats();
        let mut page = Page::default();
        page.gauge("matches", "Matches that are running.", stats.running);
        page.counter("ended_matches_total", "Matches that have ended.", stats.ended);
        page.counter("failed_matches_total", "Those of them that failed.", stats.failed);
        page.gauge("players", "Seats whose player is connected.", stats.players);
        page.gauge("free_seats", "Players that there is room for.", stats.free_seats);
        add_totals(&mut page, &stats.totals);
        page.into_text()
    }

    fn problem(&self) -> Option<&'static str> {
        self.stats().is_draining.then_some("closing")
    }

    fn progress(&self) -> u64 {
        self.stats().rounds
    }
}

/// What can be added up over many matches.
fn add_totals(page: &mut Page, stats: &ServerStats) {
    page.gauge("behind", "1 while the server cannot keep its rate.", stats.is_behind.into());
    page.gauge("spectators", "Spectators.", stats.spectators);
    page.counter("received_bytes_total", "Bytes of datagrams received.", stats.bytes_in);
    page.counter("sent_bytes_total", "Bytes of datagrams sent.", stats.bytes_out);
    page.counter("desyncs_total", "Times that a client has desynced.", stats.desyncs);
    page.counter("rejected_commands_total", "Commands rejected.", stats.rejected);
    page.counter("dropped_peers_total", "Peers refused, dropped or lost.", stats.dropped);

    let Histogram { counts, seconds } = stats.tick_times;
    page.heading("tick_seconds", "histogram", "How long ticks took, with receiving and sending.");
    let bounds = Histogram::BOUNDS.iter().map(f64::to_string).chain(["+Inf".into()]);
    for (bound, count) in bounds.zip(counts) {
        page.sample(format_args!("tick_seconds_bucket{{le=\"{bound}\"}}"), count);
    }
    page.sample("tick_seconds_sum", seconds);
    page.sample("tick_seconds_count", counts[counts.len() - 1]);
}

fn add_files(page: &mut Page, stats: &ServerStats) {
    page.counter("failed_checkpoints_total", "Checkpoints not written.", stats.failed_checkpoints);
    let is_failing = stats.checkpoint_failure.is_some();
    page.gauge(
        "checkpoint_failing",
        "1 if the latest checkpoint was not written.",
        is_failing.into(),
    );
    let has_stopped = stats.recording_failure.is_some();
    page.gauge(
        "recording_failed",
        "1 if the replay could not be written, and has stopped.",
        has_stopped.into(),
    );
    page.gauge("disk_stalled", "1 while a file makes no headway.", stats.is_disk_stalled.into());
}
