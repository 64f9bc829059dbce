//! A column's pages in order of run, found without a search in the usual cases.
//!
//! A directory is two vectors of the same length: the runs, in ascending order with none twice, and
//! the page of each. A page's *position* is its index in them. Entity numbers are never reused, so
//! an old world has high runs with wide gaps between them, and a vector that was indexed by run
//! would grow for ever. A hash map would lose the order, which is the order of iteration. So
//! [`find`] guesses the position by counting from either end, and searches only among the gaps.

/// A directory's size follows the number of pages, however high and far apart their runs are.
pub struct Directory<P> {
    pub runs: Vec<u64>,
    pub pages: Vec<P>,
    /// The position that [`find_near`](Self::find_near) gave last.
    recent: usize,
}

impl<P> Default for Directory<P> {
    fn default() -> Self {
        Self { runs: Vec::new(), pages: Vec::new(), recent: 0 }
    }
}

impl<P> Directory<P> {
    #[inline]
    pub fn get(&self, run: u64) -> Option<&P> {
        self.pages.get(find(&self.runs, run).ok()?)
    }

    #[inline]
    pub fn get_mut(&mut self, run: u64) -> Option<&mut P> {
        self.pages.get_mut(find(&self.runs, run).ok()?)
    }

    /// The position of the run's page, for a caller that mostly wants the same one again.
    #[inline(always)]
    pub fn find_near(&mut self, run: u64) -> Option<usize> {
        if self.runs.get(self.recent) != Some(&run) {
            self.recent = find(&self.runs, run).ok()?;
        }
        Some(self.recent)
    }

    /// The position of the run's page, which is made if there is none.
    #[inline]
    pub fn ensure(&mut self, run: u64, new: impl FnOnce() -> P) -> usize {
        find(&self.runs, run).unwrap_or_else(|position| {
            self.insert(position, run, new);
            position
        })
    }

    #[cold]
    fn insert(&mut self, position: usize, run: u64, new: impl FnOnce() -> P) {
        debug_assert!(position == 0 || self.runs[position - 1] < run, "runs are in order");
        debug_assert!(self.runs.get(position).is_none_or(|next| run < *next), "runs are in order");
        self.runs.insert(position, run);
        self.pages.insert(position, new());
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &P)> {
        self.runs.iter().copied().zip(&self.pages)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(u64, &mut P) -> bool) {
        let mut read = 0;
        let mut kept = 0;
        self.pages.retain_mut(|page| {
            let run = self.runs[read];
            let stays = keep(run, page);
            self.runs[kept] = run;
            read += 1;
            kept += usize::from(stays);
            stays
        });
        self.runs.truncate(kept);
        debug_assert_eq!(self.runs.len(), self.pages.len());
    }
}

/// Like `binary_search`. The oldest pages and the youngest mostly have no gaps among them, so
/// counting from the front or from the back finds them at once.
#[inline(always)]
pub fn find(runs: &[u64], run: u64) -> Result<usize, usize> {
    let Some(&first) = runs.first() else { return Err(0) };
    let from_front = run.wrapping_sub(first) as usize;
    match runs.get(from_front) {
        Some(&found) if found == run => Ok(from_front),
        _ if run < first => Err(0),
        _ if run > runs[runs.len() - 1] => Err(runs.len()),
        _ => find_past_gap(runs, run),
    }
}

fn find_past_gap(runs: &[u64], run: u64) -> Result<usize, usize> {
    let first = runs[0];
    let last = runs[runs.len() - 1];
    let count = runs.len() as u64;
    debug_assert!((first..=last).contains(&run));
    // Runs are distinct, so the position is no further from either end than the run is.
    let low = (count - 1).saturating_sub(last - run) as usize;
    let high = (run - first + 1).min(count) as usize;
    if runs[low] == run {
        return Ok(low);
    }
    runs[low..high].binary_search(&run).map(|at| low + at).map_err(|at| low + at)
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_what_a_binary_search_does_for_every_pattern_of_gaps() {
        for pattern in 0..1 << 10 {
            let runs: Vec<u64> = (0..10).filter(|bit| pattern >> bit & 1 != 0).collect();
            for run in (0..12).chain([u64::MAX]) {
                assert_eq!(super::find(&runs, run), runs.binary_search(&run), "{run} in {runs:?}");
            }
        }
    }
}
