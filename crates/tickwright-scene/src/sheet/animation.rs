//! Which frame an animation shows, and when.

use super::Frame;

/// Rounds down, with some slack to keep a rounding error from showing a frame a tick late.
pub fn whole_milliseconds(seconds: f64) -> i64 {
    (seconds * 1000.0 + 1e-4).floor() as i64
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Reverse,
    PingPong,
    PingPongReverse,
}

/// Some frames of a [`Sheet`](super::Sheet) in order, each for its time.
#[derive(Clone, Debug)]
pub struct SheetAnimation {
    /// One cycle, which for ping-pong is there and back. It is not empty.
    steps: Vec<Step>,
    /// How many steps are played before it stops, unless it never does.
    step_count: Option<u64>,
    /// The same for one that is played once.
    steps_once: u64,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    frame: u32,
    end_milliseconds: u64,
}

impl SheetAnimation {
    /// As in Aseprite, each way of a ping-pong counts as a pass, and a frame at a turn shows once.
    pub(super) fn new(
        frames: &[Frame],
        mut order: Vec<u32>,
        direction: Direction,
        passes: Option<u32>,
    ) -> Self {
        let length = order.len() as u64;
        if matches!(direction, Direction::Reverse | Direction::PingPongReverse) {
            order.reverse();
        }
        let turns = matches!(direction, Direction::PingPong | Direction::PingPongReverse);
        if turns && length > 2 {
            let back: Vec<u32> = order[1..order.len() - 1].iter().rev().copied().collect();
            order.extend(back);
        }
        let steps_in = |passes: u32| {
            if turns { 1 + (length - 1) * u64::from(passes) } else { length * u64::from(passes) }
        };
        let mut end_milliseconds = 0;
        let steps = order.into_iter().map(|frame| {
            end_milliseconds += u64::from(frames[frame as usize].milliseconds.max(1));
            Step { frame, end_milliseconds }
        });
        let step_count = passes.map(steps_in);
        let steps_once = step_count.unwrap_or(steps_in(if turns { 2 } else { 1 }));
        Self { steps: steps.collect(), step_count, steps_once }
    }

    /// The seconds of one cycle.
    pub fn duration(&self) -> f64 {
        self.cycle_milliseconds() as f64 / 1000.0
    }

    /// The frame that it shows so many seconds after its start.
    pub fn frame_at(&self, seconds: f64) -> u32 {
        self.frame_within(seconds, self.step_count)
    }

    /// The same, if it does not loop.
    pub(crate) fn frame_once_at(&self, seconds: f64) -> u32 {
        self.frame_within(seconds, Some(self.steps_once))
    }

    fn frame_within(&self, seconds: f64, step_count: Option<u64>) -> u32 {
        let milliseconds = whole_milliseconds(seconds);
        let cycle = self.cycle_milliseconds() as i64;
        let in_cycle = milliseconds.rem_euclid(cycle) as u64;
        let step = self.steps.partition_point(|step| step.end_milliseconds <= in_cycle);
        let Some(step_count) = step_count else { return self.steps[step].frame };
        if milliseconds < 0 {
            return self.steps[0].frame;
        }
        let length = self.steps.len() as u64;
        let played = (milliseconds / cycle) as u64 * length + step as u64;
        self.steps[(played.min(step_count - 1) % length) as usize].frame
    }

    fn cycle_milliseconds(&self) -> u64 {
        self.steps[self.steps.len() - 1].end_milliseconds
    }
}
