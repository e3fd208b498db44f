//! The cells at run time: a move's changes spread by differences, level by level, and are then kept or undone.

use fastrand::Rng;

use super::drafts::{Aspect, CellDraft, CellSource, CellView};
use super::sum::CellId;
use crate::engines::lists::Lists;
use crate::engines::shortfall::shortfall;
use crate::graph::{Expr, ExprId, Exprs, Valuation};

/// All that a move reads of one cell, in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Cell {
    pub(super) value: i64,
    /// Before the present move.
    pub(super) kept: i64,
    pub(super) allowed: (i64, i64),
    /// The price of each unit outside `allowed`.
    pub(super) weight: f32,
    /// The wires that carry its value are `slopes.0..slopes.1`. Those of the value `first + k`, for `k` below
    /// `width`, are `starts[table + k]..starts[table + k + 1]`.
    slopes: (u32, u32),
    table: u32,
    width: u32,
    first: i64,
    level: u16,
    is_queued: bool,
    is_plain: bool,
}

#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
struct Wire {
    to: CellId,
    amount: i64,
}

pub(super) struct CellNetwork<'a> {
    exprs: &'a Exprs,
    pub(super) cells: Vec<Cell>,
    pub(super) sources: Vec<CellSource>,
    wires: Vec<Wire>,
    starts: Vec<u32>,
    /// The cells that the move has reached. Each level has a stretch, from its floor to its top, and a spare place.
    queue: Vec<CellId>,
    floors: Vec<u32>,
    tops: Vec<u32>,
    /// No queued cell has a higher level.
    highest: u16,
    /// The cells that break their rules, and perhaps some that no longer do.
    listed: Vec<CellId>,
    is_listed: Vec<bool>,
    pub(super) broken: usize,
    valuation: Valuation,
    /// About one for each cell that was read.
    pub(super) steps: u64,
}

/// What sending changes, as slices that can stay in registers.
struct Front<'n> {
    cells: &'n mut [Cell],
    queue: &'n mut [CellId],
    tops: &'n mut [u32],
    highest: u16,
}

impl Front<'_> {
    #[inline(always)]
    fn add(&mut self, to: CellId, amount: i64) {
        let cell = &mut self.cells[to as usize];
        let top = &mut self.tops[cell.level as usize];
        cell.value += amount;
        // Whether it is queued cannot be predicted, so there is no branch on it.
        self.queue[*top as usize] = to;
        *top += u32::from(!cell.is_queued);
        cell.is_queued = true;
        self.highest = self.highest.max(cell.level);
    }

    #[inline(always)]
    fn send(&mut self, wires: &[Wire], factor: i64) {
        wires.iter().for_each(|&Wire { to, amount }| self.add(to, amount * factor));
    }
}

impl Cell {
    fn violation_at(&self, value: i64) -> i64 {
        (self.allowed.0 - value).max(value - self.allowed.1).max(0)
    }

    pub(super) fn is_broken(&self) -> bool {
        self.violation_at(self.kept) > 0
    }
}

impl<'a> CellNetwork<'a> {
    /// Each variable starts at its least value. `None` if the tables would have more than `most` entries.
    pub(super) fn new(exprs: &'a Exprs, drafts: Vec<CellDraft>, most: usize) -> Option<Self> {
        let (mut cells, mut reads) = (Vec::<Cell>::with_capacity(drafts.len()), Vec::new());
        for (draft, to) in drafts.iter().zip(0..) {
            let first_read = reads.len();
            match &draft.source {
                CellSource::Variable(_) => {}
                CellSource::Sum(terms) => reads.extend(
                    terms.iter().map(|&(it, amount)| (it.cell as usize, (it.equals, Wire { to, amount }))),
                ),
                CellSource::Plain { operands, .. } => {
                    reads.extend(
                        operands.iter().map(|it| (it.1.cell as usize, (None, Wire { to, amount: 0 }))),
                    );
                }
            }
            let level = reads[first_read..]
                .iter()
                .map(|it| cells[it.0].level)
                .max()
                .map_or(Some(0), |it| it.checked_add(1))?;
            let is_plain = matches!(draft.source, CellSource::Plain { .. });
            cells.push(Cell {
                allowed: draft.allowed,
                level,
                is_plain,
                value: draft.bounds.0,
                ..Cell::default()
            });
        }
        let reads = Lists::new(cells.len(), reads.iter().copied());
        let (mut wires, mut starts, mut own) = (Vec::new(), Vec::new(), Vec::new());
        let mut floors = vec![0; cells.iter().map(|it| it.level as usize).max().unwrap_or(0) + 2];
        for (at, cell) in cells.iter_mut().enumerate() {
            reads.of(at).clone_into(&mut own);
            own.sort_by_key(|it| it.0);
            let (base, slopes) = (wires.len() as u32, own.partition_point(|it| it.0.is_none()) as u32);
            (cell.slopes, cell.table) = ((base, base + slopes), starts.len() as u32);
            cell.first = own.iter().find_map(|it| it.0).unwrap_or(0);
            let width = own.last().and_then(|it| it.0).map_or(0, |last| last - cell.first + 1);
            cell.width = u32::try_from(width).ok().filter(|&it| starts.len() + it as usize <= most)?;
            let wires_below = |k| own.partition_point(|it| it.0 < Some(cell.first + i64::from(k))) as u32;
            starts.extend((0..=cell.width).filter(|_| width > 0).map(|k| base + wires_below(k)));
            wires.extend(own.iter().map(|it| it.1));
            floors[cell.level as usize + 1] += 1;
        }
        (1..floors.len()).for_each(|level| floors[level] += floors[level - 1] + 1);
        let mut network = Self {
            exprs,
            sources: drafts.into_iter().map(|it| it.source).collect(),
            wires,
            starts,
            queue: vec![0; cells.len() + floors.len()],
            is_listed: vec![false; cells.len()],
            tops: floors.clone(),
            floors,
            cells,
            highest: 0,
            listed: Vec::new(),
            broken: 0,
            valuation: Valuation::new(exprs),
            steps: 0,
        };
        for at in 0..network.cells.len() as CellId {
            let value = network.afresh(at);
            let cell = &mut network.cells[at as usize];
            (cell.value, cell.kept) = (value, value);
            network.note_rule(at, false);
        }
        Some(network)
    }

    /// A cell's value, from those of the cells that it reads.
    pub(super) fn afresh(&mut self, at: CellId) -> i64 {
        let value = |cell: CellId| self.cells[cell as usize].value;
        let (id, aspect, operands) = match &self.sources[at as usize] {
            CellSource::Variable(_) => return value(at),
            CellSource::Sum(terms) => return terms.iter().map(|(it, by)| by * it.at(value(it.cell))).sum(),
            CellSource::Plain { expr, aspect, operands } => (*expr, *aspect, operands),
        };
        let valuation = &mut self.valuation;
        let pass = |valuation: &mut Valuation, &(operand, view): &(ExprId, CellView)| {
            valuation.assume(operand, Some(view.scale * value(view.cell) + view.offset));
        };
        if let Expr::Element(index, options) = &self.exprs[id] {
            let find = |id| operands.binary_search_by_key(&id, |it| it.0).ok().map(|at| &operands[at]);
            find(*index).into_iter().for_each(|it| pass(valuation, it));
            valuation.chosen(*index, options).and_then(find).into_iter().for_each(|it| pass(valuation, it));
            self.steps += 4;
        } else {
            operands.iter().for_each(|it| pass(valuation, it));
            self.steps += 2 + operands.len() as u64 * if aspect == Aspect::Shortfall { 8 } else { 1 };
        }
        valuation.evaluate(self.exprs, std::iter::once(id), &[]);
        let (result, range) = (valuation.int(id), self.exprs.range(id));
        match (aspect, &self.exprs[id]) {
            (Aspect::Shortfall, Expr::Global(global)) if result != Some(1) => {
                shortfall(global, valuation).unwrap_or(1).clamp(1, u32::MAX.into()) as i64
            }
            (Aspect::Shortfall, _) => 0,
            (Aspect::IsUndefined, _) => result.is_none().into(),
            (Aspect::Value, _) => result.unwrap_or(range.low).clamp(range.low, range.high),
        }
    }

    fn front(&mut self) -> Front<'_> {
        Front { cells: &mut self.cells, queue: &mut self.queue, tops: &mut self.tops, highest: self.highest }
    }

    /// Adds to a variable's cell.
    #[inline]
    pub(super) fn add(&mut self, to: CellId, amount: i64) {
        self.front().add(to, amount);
    }

    /// Brings every cell up to date. Gives the change in the price of broken rules, and the most that it came to
    /// after any level. `None` as soon as that passes `limit`, and the move must then be undone.
    pub(super) fn propagate(&mut self, limit: f32) -> Option<(f32, f32)> {
        let (mut change, mut peak, mut level) = (0.0, 0.0_f32, 0);
        while level <= self.highest as usize {
            let places = self.floors[level] as usize..self.tops[level] as usize;
            for place in places.clone() {
                let at = self.queue[place];
                if self.cells[at as usize].is_plain {
                    self.cells[at as usize].value = self.afresh(at);
                }
                let cell = &self.cells[at as usize];
                change += cell.weight * (cell.violation_at(cell.value) - cell.violation_at(cell.kept)) as f32;
            }
            peak = peak.max(change);
            (change <= limit).then_some(())?;
            let Self { cells, queue, tops, wires, starts, .. } = self;
            let (mut front, wires, starts) =
                (Front { cells, queue, tops, highest: self.highest }, &wires[..], &starts[..]);
            for place in places {
                let Cell { value, kept, slopes, table, width, first, .. } =
                    front.cells[front.queue[place] as usize];
                if value == kept {
                    continue;
                }
                front.send(&wires[slopes.0 as usize..slopes.1 as usize], value - kept);
                for (value, sign) in [(kept, -1), (value, 1)] {
                    if ((value - first) as u64) < u64::from(width) {
                        let entry = table as usize + (value - first) as usize;
                        front.send(&wires[starts[entry] as usize..starts[entry + 1] as usize], sign);
                    }
                }
            }
            self.highest = front.highest;
            level += 1;
        }
        Some((change, peak))
    }

    #[inline(always)]
    fn end_move(&mut self, mut settle: impl FnMut(&mut Self, CellId)) {
        for level in 0..=std::mem::take(&mut self.highest) as usize {
            let places = self.floors[level]..std::mem::replace(&mut self.tops[level], self.floors[level]);
            self.steps += places.len() as u64;
            for place in places {
                let at = self.queue[place as usize];
                self.cells[at as usize].is_queued = false;
                settle(self, at);
            }
        }
    }

    pub(super) fn undo(&mut self) {
        self.end_move(|network, at| network.cells[at as usize].value = network.cells[at as usize].kept);
    }

    /// After `propagate`.
    pub(super) fn keep(&mut self) {
        self.end_move(|network, at| {
            let cell = &mut network.cells[at as usize];
            let was_broken = cell.is_broken();
            cell.kept = cell.value;
            network.note_rule(at, was_broken);
        });
    }

    fn note_rule(&mut self, at: CellId, was_broken: bool) {
        let cell = &self.cells[at as usize];
        self.broken = self.broken + usize::from(cell.is_broken()) - usize::from(was_broken);
        if cell.is_broken() && !std::mem::replace(&mut self.is_listed[at as usize], true) {
            self.listed.push(at);
        }
    }

    /// Between moves.
    pub(super) fn allow_at_most(&mut self, at: CellId, most: i64) {
        let was_broken = self.cells[at as usize].is_broken();
        self.cells[at as usize].allowed.1 = most;
        self.note_rule(at, was_broken);
    }

    /// The cells that break their rules.
    pub(super) fn broken_cells(&mut self) -> (&[CellId], &mut [Cell]) {
        let cells = &mut self.cells;
        self.steps += self.listed.len() as u64 / 4;
        self.listed.retain(|&at| {
            self.is_listed[at as usize] = cells[at as usize].is_broken();
            self.is_listed[at as usize]
        });
        (&self.listed, cells)
    }

    /// After `propagate`: a cell whose rule the move has made worse.
    pub(super) fn first_worsened(&self) -> Option<CellId> {
        let places = (0..=self.highest as usize).flat_map(|level| self.floors[level]..self.tops[level]);
        places.map(|place| self.queue[place as usize]).find(|&at| {
            let cell = &self.cells[at as usize];
            cell.violation_at(cell.value) > cell.violation_at(cell.kept)
        })
    }

    /// After `propagate`: a variable's cell that holds a worsened cell where it is, and that the move has changed,
    /// or else left alone.
    pub(super) fn culprit(&mut self, mut at: CellId, is_moved: bool, random: &mut Rng) -> Option<CellId> {
        let mut sign = (self.cells[at as usize].value - self.cells[at as usize].kept).signum();
        while let CellSource::Sum(terms) = &self.sources[at as usize] {
            let (front, back) = terms.split_at(random.usize(..terms.len().max(1)));
            self.steps += 1 + terms.len() as u64 / 8;
            (at, sign) = back.iter().chain(front).find_map(|&(reading, by)| {
                let (cell, sign) = (&self.cells[reading.cell as usize], sign * by.signum());
                let (now, before) = (reading.at(cell.value), reading.at(cell.kept));
                let holds = if is_moved {
                    (now - before).signum() == sign
                } else {
                    cell.value == cell.kept && (now > 0) == (sign > 0)
                };
                holds.then_some((reading.cell, sign))
            })?;
        }
        matches!(self.sources[at as usize], CellSource::Variable(_)).then_some(at)
    }

    /// A variable's cell whose change may help a random broken rule, and perhaps a value for it.
    pub(super) fn blame(&mut self, random: &mut Rng) -> Option<(CellId, Option<i64>)> {
        let mut at = loop {
            let place = random.usize(..self.listed.len().max(1));
            if self.cells[*self.listed.get(place)? as usize].is_broken() {
                break self.listed[place];
            }
            self.is_listed[self.listed.swap_remove(place) as usize] = false;
        };
        let (value, (low, high)) = (self.cells[at as usize].value, self.cells[at as usize].allowed);
        let mut wish = Some(value.min(high).max(low));
        loop {
            let sign = wish.map_or(0, |wish| (wish - self.cells[at as usize].value).signum());
            (at, wish) = match &self.sources[at as usize] {
                CellSource::Variable(_) => return Some((at, wish)),
                CellSource::Plain { operands, .. } => (random.choice(operands)?.1.cell, None),
                CellSource::Sum(terms) => {
                    let (front, back) = terms.split_at(random.usize(..terms.len().max(1)));
                    let mut looked = 0;
                    let helpful = back.iter().chain(front).find_map(|&(reading, by)| {
                        let (value, sign) = (self.cells[reading.cell as usize].value, sign * by.signum());
                        looked += 1;
                        match reading.equals {
                            None => (value != 0 || sign >= 0).then_some((reading.cell, Some(value + sign))),
                            Some(wanted) if wanted == value => (sign <= 0).then_some((reading.cell, None)),
                            Some(wanted) => (sign >= 0).then_some((reading.cell, Some(wanted))),
                        }
                    });
                    self.steps += 1 + looked / 4;
                    helpful.or(back.first().map(|it| (it.0.cell, None)))?
                }
            };
        }
    }
}
