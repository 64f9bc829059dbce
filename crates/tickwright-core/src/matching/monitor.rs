//! Working out what monitors will report, as a tick is sealed.
//!
//! Each monitor's answer goes into a column of its own. From there it is rewound, hashed and
//! snapshotted like any state, and a query joins it like any component.

use super::test::Test;
use crate::registry::{ColumnSpec, Columns, ENTITIES, Edge, PairMarks, PairsOf, Role};
use crate::store::{ColumnId, Mask, Store, Values, join};

#[derive(Clone)]
pub struct Monitor {
    pub edge: Edge,
    /// Includes being alive.
    pub test: Test,
    /// The columns whose writes can change the answer.
    pub inputs: Vec<ColumnId>,
    /// The components that the test requires.
    pub components: Vec<ColumnId>,
    /// The relations that it requires.
    pub pairs: Vec<PairMarks>,
    /// The entities to report.
    pub result: ColumnId,
}

/// What becomes of the answers that monitors have, when they are given new ones.
#[derive(Clone, Copy, PartialEq)]
pub enum EarlierReports {
    /// They are replaced, as at the end of a tick.
    Dropped,
    /// They are added to, since nobody has had the chance to read them.
    Kept,
}

#[derive(Clone, Default)]
pub struct Monitors(pub Vec<Monitor>);

impl Monitors {
    /// Adds a monitor, and the columns for its answers. `name` has to tell it from every other.
    pub fn add(&mut self, columns: &mut Columns, edge: Edge, test: Test, name: String) -> Monitor {
        let mut required: Vec<_> =
            test.clone().conjuncts().iter().filter_map(Test::required).collect();
        required.sort();
        required.dedup();

        let mut components = Vec::new();
        let mut pairs = Vec::new();
        for column in required {
            let role = columns[column.index()].role;
            if role == Role::Relation {
                pairs.push(add_pair_marks(columns, column, edge, &name));
            } else if role == Role::Component && edge == Edge::Changed {
                components.push(column);
                columns.watch(column);
            }
        }

        let mut inputs = Vec::new();
        Monitor::inputs_of(&test, &mut inputs);
        for &input in &inputs {
            // A subject gains and loses pairs by a change to its value, which only old pages show.
            if columns[input.index()].role == Role::Relation {
                columns.watch(input);
            }
        }

        let result = columns
            .add(ColumnSpec::new(Role::Monitor, name, || Box::new(Values::<()>::by_entity(None))));
        let monitor = Monitor { edge, test, inputs, components, pairs, result };
        self.0.push(monitor.clone());
        monitor
    }

    /// Whether any has something to report.
    pub fn are_pending(&self, store: &Store) -> bool {
        self.0.iter().any(|monitor| store.shape(monitor.result).len() > 0)
    }

    /// Drops the answers of all but `In`, which is how a world that has just been built has them.
    pub fn keep_only_entries(&self, store: &mut Store) {
        for monitor in self.0.iter().filter(|monitor| monitor.edge != Edge::In) {
            retain(store, monitor.result, |_, _| Mask::EMPTY);
        }
    }

    /// Replaces the answers by those for the tick that is ending. `runs` is working space.
    pub fn settle(&self, store: &mut Store, columns: &Columns, runs: &mut Vec<u64>) {
        self.settle_with(EarlierReports::Dropped, store, columns, runs);
    }

    /// Works out the answers, and may keep the earlier ones too. A network client needs that, since
    /// it may write its world several times in a frame.
    pub fn settle_with(
        &self,
        earlier: EarlierReports,
        store: &mut Store,
        columns: &Columns,
        runs: &mut Vec<u64>,
    ) {
        if self.0.is_empty() {
            return;
        }
        for monitor in &self.0 {
            monitor.settle(earlier, store, columns, runs);
        }
        // A despawn keeps the last values of everything. Only those that will be read are state.
        for &last in &columns.last_values {
            retain(store, last, |store, run| {
                let outs = self.0.iter().filter(|monitor| monitor.edge == Edge::Out);
                outs.fold(Mask::EMPTY, |any, out| any | *store.shape(out.result).mask(run))
            });
        }
    }
}

impl Monitor {
    fn settle(
        &self,
        earlier: EarlierReports,
        store: &mut Store,
        columns: &[ColumnSpec],
        runs: &mut Vec<u64>,
    ) {
        if earlier == EarlierReports::Dropped {
            for column in self.pairs.iter().flat_map(|p| [Some(p.marked), p.former]).flatten() {
                retain(store, column, |_, _| Mask::EMPTY);
            }
        }
        runs.clear();
        runs.extend(store.shape(self.result).runs());
        for &input in &self.inputs {
            let compares_values =
                self.edge == Edge::Changed || columns[input.index()].role == Role::Relation;
            if compares_values {
                store.values[input.index()].written_runs(runs);
            } else {
                runs.extend(store.shape(input).reshaped());
            }
        }
        #[expect(clippy::disallowed_methods, reason = "ties are identical")]
        runs.sort_unstable();
        runs.dedup();
        for &run in runs.iter() {
            let mut result = self.answer(store, columns, run);
            if earlier == EarlierReports::Kept {
                result = result | self.still_reported(store, run);
            }
            store.column_mut::<()>(self.result).assign(run, result);
        }
    }

    /// What it last reported. Only `Out` speaks of what is gone.
    fn still_reported(&self, store: &Store, run: u64) -> Mask {
        let reported = *store.shape(self.result).mask(run);
        if self.edge == Edge::Out { reported } else { reported & *store.shape(ENTITIES).mask(run) }
    }

    fn answer(&self, store: &mut Store, columns: &[ColumnSpec], run: u64) -> Mask {
        let now = self.test.mask(&|column| store.shape(column).mask(run));
        let before = self.test.mask(&|column| store.shape(column).sealed_mask(run));
        let changed =
            |column: &ColumnId| store.values[column.index()].differing(store.shape(*column), run);
        let whole = match self.edge {
            Edge::In => now & !before,
            Edge::Out => before & !now,
            Edge::Changed => {
                now & before & self.components.iter().fold(Mask::EMPTY, |any, c| any | changed(c))
            }
        };
        if self.pairs.is_empty() {
            return whole;
        }
        // A subject that matched throughout is reported too, if one of its pairs is.
        let in_part =
            self.pairs.iter().fold(Mask::EMPTY, |any, pairs| any | changed(&pairs.relation));
        let mut result = Mask::EMPTY;
        for slot in (whole | (in_part & now & before)).into_slots() {
            let subject = join(run, slot);
            let relation = |pairs: &PairMarks| columns[pairs.relation.index()].relation();
            for pairs in &self.pairs {
                if relation(pairs).mark(store, *pairs, subject, self.edge, whole.get(slot)) {
                    result.set(slot);
                }
            }
            if result.get(slot) {
                for pairs in &self.pairs {
                    relation(pairs).keep_former(store, *pairs, subject);
                }
            }
        }
        result
    }

    /// Every column that a test names.
    fn inputs_of(test: &Test, inputs: &mut Vec<ColumnId>) {
        match test {
            Test::Has(column) => inputs.push(*column),
            Test::All(tests) => tests.iter().for_each(|test| Self::inputs_of(test, inputs)),
            Test::Not(test) => Self::inputs_of(test, inputs),
            Test::Either(..) | Test::Monitor(..) => {}
        }
    }

    /// A name for a test that does not depend on the order in which anything was written.
    pub fn describe(test: &Test, columns: &[ColumnSpec]) -> String {
        match test {
            Test::Has(column) => columns[column.index()].label(),
            Test::Not(test) => format!("!{}", Self::describe(test, columns)),
            Test::All(tests) => {
                let tests = tests.iter().filter(|test| **test != Test::Has(ENTITIES));
                let mut names: Vec<_> = tests.map(|test| Self::describe(test, columns)).collect();
                names.sort();
                names.dedup();
                format!("({})", names.join(" & "))
            }
            Test::Either(..) | Test::Monitor(..) => String::new(),
        }
    }
}

/// Removes the values of a column that are not in each run's mask.
fn retain(store: &mut Store, column: ColumnId, keep: impl Fn(&Store, u64) -> Mask) {
    for position in 0..store.shape(column).runs().len() {
        let run = store.shape(column).runs()[position];
        let unwanted = *store.shape(column).mask(run) & !keep(store, run);
        let (shape, values) = store.erased(column);
        for slot in unwanted.slots() {
            values.remove(shape, join(run, slot));
        }
    }
}

/// Adds the columns in which a monitor says which of a relation's pairs it reports.
fn add_pair_marks(
    columns: &mut Columns,
    relation: ColumnId,
    edge: Edge,
    monitor: &str,
) -> PairMarks {
    let ColumnSpec { name, new, .. } = columns[relation.index()].clone();
    let marked_name = format!("{monitor} marks {name}");
    let marked = columns.add(ColumnSpec::new(Role::Monitor, marked_name, PairsOf::<()>::column));
    let mut former = None;
    if edge == Edge::Out {
        let former_name = format!("{monitor} former {name}");
        former = Some(columns.add(ColumnSpec::new(Role::Monitor, former_name, new)));
    }
    PairMarks { relation, marked, former }
}
