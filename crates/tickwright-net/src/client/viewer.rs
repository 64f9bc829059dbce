//! State sync: showing the server's states a little late, with what is predicted laid over them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use tickwright_core::__net::{
    self, Batch, EarlierReports, Key, Record, Replica, Smoothing, Still, Written,
};
use tickwright_core::{Entity, Result, Seat, Simulation, math};

use super::Joining;
use super::clock::Clock;
use super::echoes::Echoes;
use super::outbox::Outbox;
use super::predictor::{Forecast, Predictor};
use super::riders::Riders;
use crate::Codec;
use crate::protocol::Begin;
use crate::replication::{Assembly, Change, Receiver, Update};
use crate::sharing::Policy;

pub struct Viewer {
    pub assembly: Assembly,
    pub receiver: Receiver,
    pub echoes: Echoes,
    /// The round's simulation, until there is a state to show in it.
    pub fresh: Option<Simulation>,
    replica: Replica,
    codec: Option<Arc<dyn Codec>>,
    /// The states that have come, and are not yet shown.
    timeline: VecDeque<Update>,
    timeline_bytes: usize,
    /// The ticks of the last to come, of the one that is shown, and of the one before that.
    pub latest: Option<u64>,
    shown: u64,
    shown_before: u64,
    /// By how many ticks what is shown is behind the clock, and by how many it has needed to be.
    pub lag: f64,
    needed_lag: f64,
    send_every: f64,
    predictor: Option<Predictor>,
    /// The entities that are shown as predicted.
    withheld: BTreeMap<Entity, Withheld>,
    pub riders: Riders,
    /// In order: those that came into view in this frame, and those that left it.
    pub entered_view: Vec<Entity>,
    pub left_view: Vec<Entity>,
    /// What the next write does with the monitors' reports. The game reads them after the frame.
    earlier_reports: EarlierReports,
}

struct Withheld {
    /// What would be shown otherwise.
    record: Option<Record>,
    /// The first of the server's ticks at which it is known not to be predicted. Before that the
    /// timeline has nothing to add but what has been shown already.
    until: Option<u64>,
}

impl Viewer {
    pub fn new(joining: &Joining, begin: &Begin, is_seated: bool) -> Result<Self> {
        let policy = Policy::of(&joining.rules);
        let layout = policy.layout(&joining.rules)?;
        let build = |history| joining.setup_for(begin, history).build(&begin.level);
        let predicts = joining.predicts && is_seated && policy.predicts_any();
        let predictor = predicts.then(|| build(begin.window + 1)).transpose()?;
        Ok(Self {
            assembly: Assembly::default(),
            receiver: Receiver::default(),
            echoes: Echoes::default(),
            fresh: Some(build(1)?),
            replica: Replica::new(layout.clone()),
            codec: policy.codec.clone(),
            timeline: VecDeque::new(),
            timeline_bytes: 0,
            latest: None,
            shown: 0,
            shown_before: 0,
            lag: 0.0,
            needed_lag: 0.0,
            send_every: begin.send_every.into(),
            predictor: predictor.map(|sim| {
                Predictor::new(sim, layout, begin.round, begin.window, joining.fade_seconds > 0.0)
            }),
            withheld: BTreeMap::new(),
            riders: Riders::default(),
            entered_view: Vec::new(),
            left_view: Vec::new(),
            earlier_reports: EarlierReports::Dropped,
        })
    }

    pub fn begin_frame(&mut self) {
        self.entered_view.clear();
        self.left_view.clear();
        self.earlier_reports = EarlierReports::Dropped;
    }

    pub fn rollbacks(&self) -> u64 {
        self.predictor.as_ref().map_or(0, |predictor| predictor.rollbacks)
    }

    pub fn receive(&mut self, bytes: &[u8], clock: Option<&Clock>, outbox: &mut Outbox) -> Result {
        let Some(update) = self.receiver.read(bytes, self.timeline_bytes)? else { return Ok(()) };
        let tick = update.head.tick;
        if let Some((clock, before)) = clock.filter(|clock| !clock.is_stopped()).zip(self.latest) {
            // Until now there was nothing later to show than the state before. An outage is not
            // worth staying behind for.
            let needed =
                math::min(clock.since(before) - 1.0, clock.since(tick) + 3.0 * self.send_every);
            self.needed_lag =
                math::max(needed, self.needed_lag + (needed - self.needed_lag) / 64.0);
        }
        outbox.settle(update.head.handled, tick);
        self.echoes.mark(tick, update.head.events);
        if let Some(predictor) = &mut self.predictor {
            predictor.receive(&update);
        }
        self.latest = Some(tick);
        self.timeline_bytes += Change::size_of(&update.changes);
        self.timeline.push_back(update);
        Ok(())
    }

    /// Moves the lag towards a whole number of ticks that is enough, while so many pass.
    pub fn adjust_lag(&mut self, ticks: f64) {
        let (wanted, step) = ((self.needed_lag + 0.25).ceil(), ticks / 10.0);
        let is_settled = self.lag.fract() == 0.0 && (wanted..=wanted + 1.0).contains(&self.lag);
        match wanted - self.lag {
            _ if is_settled => {}
            gap if gap.abs() <= step || gap.abs() > 2.0 + self.send_every => self.lag = wanted,
            gap => self.lag += gap.clamp(-step, step),
        }
    }

    /// Makes the simulation what is to be seen so many ticks after the clock's last whole tick.
    pub fn show(
        &mut self,
        sim: &mut Simulation,
        clock: &Clock,
        offset: f64,
        outbox: &Outbox,
        seats: &[Seat],
    ) -> Result {
        const MOST_WAITING: usize = 256;
        let lag = self.lag;
        let since = |tick: u64| clock.since(tick) - clock.phase + offset - lag;
        let (mut changes, before) = (Batch::default(), self.shown);
        let is_first = Smoothing::of(sim).received.is_none();
        while let Some(update) = self.timeline.front()
            && (is_first
                || clock.is_stopped()
                || since(self.shown) > 0.0
                || self.timeline.len() > MOST_WAITING)
        {
            self.shown = update.head.tick;
            self.shown_before = before;
            self.take_next(&mut changes);
        }
        let mut earlier = (is_first || !changes.records.is_empty() || self.shown != before)
            .then(|| Still::of(sim));
        let forecast = self
            .predictor
            .as_mut()
            .map(|own| own.run_to(outbox, seats, clock.next))
            .transpose()?
            .flatten();
        self.withhold(forecast.as_ref(), &mut changes);

        let is_same =
            changes.records.is_empty() && self.shown == before && sim.tick() == clock.next;
        let jumped = if is_same { Vec::new() } else { self.write(sim, changes, clock.next)? };
        let span = self.shown.saturating_sub(self.shown_before) as f64;
        let smoothing = Smoothing::of(sim);
        let fraction = if span > 0.0 && !clock.is_stopped() {
            (1.0 + since(self.shown) / span).clamp(0.0, 1.0)
        } else {
            1.0
        };
        if let Some(earlier) = &mut earlier {
            earlier.jumped = jumped;
        }
        smoothing.received = earlier
            .or(smoothing.received.take().map(|(still, _)| still))
            .map(|still| (still, fraction));
        if let Some(Forecast { previous, correction, events, riders, .. }) = forecast {
            self.riders.follow(riders);
            smoothing.predicted = Some((self.withheld.keys().copied().collect(), previous));
            smoothing.corrections.extend(correction);
            self.echoes.foretell(sim, events);
        }
        self.echoes.deliver(sim, self.shown);
        sim.bus().drain()
    }

    /// Shows the last state to have come, as it came.
    pub fn finish(&mut self, sim: &mut Simulation) -> Result {
        let Some(latest) = self.latest.filter(|_| self.fresh.is_none()) else { return Ok(()) };
        let mut changes = Batch::default();
        while !self.timeline.is_empty() {
            self.take_next(&mut changes);
        }
        let withheld = std::mem::take(&mut self.withheld).into_iter();
        changes.records.extend(withheld.map(|(entity, own)| (Key::Entity(entity), own.record)));
        self.riders = Riders::default();
        (self.shown, self.shown_before) = (latest, latest);
        *Smoothing::of(sim) = Smoothing::default();
        self.write(sim, changes, latest)?;
        self.echoes.deliver(sim, u64::MAX);
        sim.bus().drain()
    }

    fn take_next(&mut self, changes: &mut Batch) {
        let Some(update) = self.timeline.pop_front() else { return };
        self.timeline_bytes -= Change::size_of(&update.changes);
        update.add_to(changes);
        for (entity, withheld) in &mut self.withheld {
            if let Some(record) = changes.records.remove(&Key::Entity(*entity)) {
                withheld.record = record;
            }
        }
    }

    /// Puts what is predicted in place of what the server sent.
    fn withhold(&mut self, forecast: Option<&Forecast>, changes: &mut Batch) {
        let (Some(forecast), Some(predictor), Some(latest)) =
            (forecast, &self.predictor, self.latest)
        else {
            return;
        };
        for entity in &forecast.entities {
            let key = Key::Entity(*entity);
            self.withheld.entry(*entity).or_insert_with(|| {
                let sent = changes.records.remove(&key);
                let record = sent.unwrap_or_else(|| self.replica.record(key).cloned());
                Withheld { record, until: None }
            });
        }
        self.withheld.retain(|entity, withheld| {
            let is_predicted = forecast.entities.contains(entity);
            withheld.until = (!is_predicted).then(|| withheld.until.unwrap_or(latest));
            // A provisional number may be another entity's by now.
            let stays =
                withheld.until.is_none_or(|until| self.shown < until && !entity.is_provisional());
            let record = if stays { predictor.record(*entity) } else { withheld.record.take() };
            changes.records.insert(Key::Entity(*entity), record);
            // It comes and goes in the prediction, and not in the timeline.
            let Written { entered_view, left_view, .. } = &forecast.written;
            if [entered_view, left_view].iter().all(|own| own.binary_search(entity).is_err()) {
                changes.spawned_or_despawned.insert(*entity);
            }
            stays
        });
    }

    /// Gives the entities that have teleported.
    fn write(
        &mut self,
        sim: &mut Simulation,
        mut changes: Batch,
        tick: u64,
    ) -> Result<Vec<Entity>> {
        if let Some(codec) = &self.codec {
            let state = std::mem::take(&mut changes.records).into_values().flatten().next();
            state.map_or(Ok(()), |state| codec.decode(self.shown, &state, sim.world_mut()))?;
        }
        let Written { jumped, entered_view, left_view } = self.replica.write(sim, changes)?;
        for (all, new) in [(&mut self.entered_view, entered_view), (&mut self.left_view, left_view)]
        {
            all.extend(new);
            all.sort();
        }
        __net::rebase(sim, tick, None, self.earlier_reports)?;
        self.earlier_reports = EarlierReports::Kept;
        Ok(jumped)
    }
}
