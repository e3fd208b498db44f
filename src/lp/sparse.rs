//! Sparse matrices, and a vector that knows where it may not be 0.

/// Anything smaller is taken for the rounding error of a cancellation.
pub(super) const NEGLIGIBLE: f64 = 1e-13;

/// A position and its value.
pub(super) type Nonzero = (u32, f64);

/// A list of *lines*, which are the rows or the columns as the owner sees fit.
#[derive(Clone, Debug)]
pub(super) struct SparseMatrix {
    starts: Vec<u32>,
    positions: Vec<u32>,
    values: Vec<f64>,
}

impl Default for SparseMatrix {
    fn default() -> Self {
        Self { starts: vec![0], positions: Vec::new(), values: Vec::new() }
    }
}

impl SparseMatrix {
    pub(super) fn lines(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn nonzeros(&self) -> usize {
        self.values.len()
    }

    pub(super) fn push_line(&mut self, line: impl IntoIterator<Item = Nonzero>) {
        for (position, value) in line {
            self.positions.push(position);
            self.values.push(value);
        }
        self.starts.push(self.values.len() as u32);
    }

    #[inline]
    pub(super) fn line(&self, at: usize) -> impl ExactSizeIterator<Item = Nonzero> + Clone {
        let range = self.starts[at] as usize..self.starts[at + 1] as usize;
        self.positions[range.clone()].iter().copied().zip(self.values[range].iter().copied())
    }

    pub(super) fn renumber(&mut self, new_positions: &[u32]) {
        self.positions.iter_mut().for_each(|position| *position = new_positions[*position as usize]);
    }

    /// Every position is below `width`.
    pub(super) fn transposed(&self, width: usize) -> Self {
        let mut starts = vec![0; width + 2];
        self.positions.iter().for_each(|&position| starts[position as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let (mut positions, mut values) = (vec![0; self.nonzeros()], vec![0.0; self.nonzeros()]);
        for line in 0..self.lines() {
            for (position, value) in self.line(line) {
                let next = &mut starts[position as usize + 1];
                (positions[*next as usize], values[*next as usize]) = (line as u32, value);
                *next += 1;
            }
        }
        starts.pop();
        Self { starts, positions, values }
    }
}

/// A dense vector with a bit for each position that was written. The bits are also a priority queue, so a
/// triangular solve skips 64 zeros at a time, and one routine serves sparse and dense right-hand sides.
#[derive(Clone, Debug, Default)]
pub(super) struct Accumulator {
    values: Vec<f64>,
    marks: Vec<u64>,
}

impl Accumulator {
    /// It is all 0.
    pub(super) fn resize(&mut self, length: usize) {
        self.values.resize(length, 0.0);
        self.marks.resize(length.div_ceil(64), 0);
    }

    #[inline]
    pub(super) fn get(&self, at: u32) -> f64 {
        self.values[at as usize]
    }

    #[inline]
    pub(super) fn take(&mut self, at: u32) -> f64 {
        std::mem::take(&mut self.values[at as usize])
    }

    #[inline]
    pub(super) fn add(&mut self, at: u32, value: f64) {
        self.values[at as usize] += value;
        self.marks[at as usize / 64] |= 1 << (at % 64);
    }

    /// Gives the length of the line.
    #[inline]
    pub(super) fn add_line(&mut self, line: impl ExactSizeIterator<Item = Nonzero>, times: f64) -> usize {
        let length = line.len();
        line.for_each(|(at, value)| self.add(at, times * value));
        length
    }

    /// Takes out each value that is not negligible, from the first on. `visit` may add to later positions.
    #[inline]
    pub(super) fn drain_up(&mut self, mut visit: impl FnMut(&mut Self, u32, f64)) {
        let mut word = 0;
        while let Some(skipped) = self.marks[word..].iter().position(|&marks| marks != 0) {
            word += skipped;
            while self.marks[word] != 0 {
                self.visit_at(word, self.marks[word].trailing_zeros(), &mut visit);
            }
        }
    }

    /// The same from the last on. `visit` may add to earlier positions.
    #[inline]
    pub(super) fn drain_down(&mut self, mut visit: impl FnMut(&mut Self, u32, f64)) {
        let mut end = self.marks.len();
        while let Some(word) = self.marks[..end].iter().rposition(|&marks| marks != 0) {
            while self.marks[word] != 0 {
                self.visit_at(word, self.marks[word].ilog2(), &mut visit);
            }
            end = word;
        }
    }

    #[inline]
    fn visit_at(&mut self, word: usize, bit: u32, visit: &mut impl FnMut(&mut Self, u32, f64)) {
        self.marks[word] &= !(1 << bit);
        let at = word as u32 * 64 + bit;
        let value = self.take(at);
        if value.abs() > NEGLIGIBLE {
            visit(self, at, value);
        }
    }

    /// Replaces `list` with the values, ascending by position.
    pub(super) fn drain_into(&mut self, list: &mut Vec<Nonzero>) {
        list.clear();
        self.drain_up(|_, at, value| list.push((at, value)));
    }
}
