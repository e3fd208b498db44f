//! Indexing and slicing, by constants and by variables.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smallvec::SmallVec;

use super::convert::unknown_shape;
use super::error::{Eval, EvalError, Halt};
use super::evaluator::{ModelEvaluator, defined};
use super::index_cache::{Choosable, SparseOrders};
use super::loops::spread;
use super::terms::{is_bool, is_single, void};
use crate::base::diagnostic::Span;
use crate::graph::ExprId;
use crate::lang::check::ir::{ExprKind, Index, IrExpr, SlotId};
use crate::lang::value::{ArrayVal, Set, Shape, Symbolic, Val};

/// What is asked of one dimension.
#[derive(Clone)]
enum Pick {
    Constant(Val),
    Variable(Val),
    All,
    Slice(Arc<Set>),
}

impl Pick {
    fn constant(&self) -> Option<Val> {
        if let Self::Constant(index) = self { Some(index.clone()) } else { None }
    }

    /// Whether the result still has this dimension.
    fn is_kept(&self) -> bool {
        matches!(self, Self::All | Self::Slice(_))
    }
}

/// One indexing: what it asks of each dimension, and what its messages need.
#[derive(Clone, Copy)]
struct Access<'p> {
    picks: &'p [(Pick, Span)],
    array: Option<SlotId>,
    span: Span,
}

impl Access<'_> {
    fn outside(self, index: Val, indexes: &Arc<Set>, span: Span) -> Halt {
        EvalError::IndexOutside { array: self.array, index, indexes: indexes.clone() }.at(span)
    }
}

/// Fewer options are as quick to read again.
const FEWEST_KEPT_OPTIONS: usize = 32;

type Picks = SmallVec<[(Pick, Span); 3]>;

impl ModelEvaluator<'_> {
    pub(super) fn index(&mut self, base: &IrExpr, indexes: &[Index], span: Span) -> Eval<Val> {
        if let Some(element) = self.plain_element(base, indexes) {
            return Ok(element.clone());
        }
        let array = self.evaluate(base)?;
        let name = if let ExprKind::Slot(slot) = base.kind { Some(slot) } else { None };
        let outcome = self
            .picks(indexes, span)
            .and_then(|picks| defined(self.pick(&array, Access { picks: &picks, array: name, span })?, span));
        let is_element = indexes.iter().all(|index| matches!(index, Index::At(_)));
        // A bool element is a condition.
        if is_element && array.parts().and_then(<[Val]>::first).is_some_and(is_bool) {
            return self.absorbing(outcome, Val::Bool(false));
        }
        outcome
    }

    /// The commonest case by far, with no copying: `a[i, 2]` in a dense array, within its range.
    fn plain_element(&self, base: &IrExpr, indexes: &[Index]) -> Option<&Val> {
        let named =
            |expr: &IrExpr| if let ExprKind::Slot(slot) = expr.kind { self.read(slot).ok() } else { None };
        let Val::Array(array) = named(base)? else { return None };
        let Shape::Dense(sets) = &*array.shape else { return None };
        let position = sets.iter().zip(indexes).try_fold(0_u64, |position, (set, index)| {
            let at = match index {
                Index::At(IrExpr { kind: ExprKind::Int(number), .. }) => set.position(&Val::Int(*number)),
                Index::At(expr) => set.position(named(expr).filter(|it| it.as_int().is_some())?),
                Index::All | Index::Slice(_) => None,
            };
            position.checked_mul(set.len())?.checked_add(at?)
        })?;
        array.items.get(position as usize).filter(|_| sets.len() == indexes.len())
    }

    fn picks(&mut self, indexes: &[Index], span: Span) -> Eval<Picks> {
        let mut picks = Picks::new();
        for index in indexes {
            match index {
                Index::All => picks.push((Pick::All, span)),
                Index::Slice(set) => picks.push((Pick::Slice(self.constant_set(set)?), set.span)),
                Index::At(at) => {
                    let mut parts = SmallVec::<[Val; 2]>::new();
                    spread(&self.evaluate(at)?, &mut parts);
                    picks.extend(parts.into_iter().map(|part| match part {
                        Val::Symbolic(_) => (Pick::Variable(part), at.span),
                        _ => (Pick::Constant(part), at.span),
                    }));
                }
            }
        }
        Ok(picks)
    }

    fn pick(&mut self, from: &Val, site: Access) -> Eval<Val> {
        match from {
            Val::Symbolic(Symbolic::Choice(index, options)) => {
                self.for_each_option(*index, options, site.span, |this, option| this.pick(option, site))
            }
            Val::Symbolic(Symbolic::Collection(collection))
                if let [(Pick::Constant(place) | Pick::Variable(place), _)] = site.picks =>
            {
                self.element_at(collection, place, site.span)
            }
            Val::Array(array) if site.picks.len() != array.shape.rank() => {
                self.pick_by_tuples(from, array.shape.rank(), site)
            }
            Val::Array(array) => match &*array.shape {
                Shape::Dense(sets) => self.pick_dense(array, sets, site),
                Shape::Sparse { .. } => {
                    let positions = self.sparse_candidates(&array.shape, site)?;
                    self.pick_sparse(array, &positions, 0, site)
                }
            },
            _ => Err(unknown_shape(from, site.span)),
        }
    }

    /// A set of tuples slices several dimensions at once: all of them are taken, and then sifted.
    fn pick_by_tuples(&mut self, from: &Val, rank: usize, site: Access) -> Eval<Val> {
        let picks = site.picks;
        let kept = |picks: &[(Pick, Span)]| picks.iter().filter(|it| it.0.is_kept()).count();
        let width = |set: &Set| {
            let mut parts = Vec::new();
            set.iter().take(1).for_each(|tuple| spread(&tuple, &mut parts));
            parts.len()
        };
        let spans_dimensions = |(at, (pick, _)): (usize, &(Pick, Span))| match pick {
            Pick::Slice(set) if width(set) != 1 => Some((at, set.clone())),
            _ => None,
        };
        // Otherwise an undefined tuple has left too few indexes.
        let Some((at, tuples)) = picks.iter().enumerate().find_map(spans_dimensions) else {
            return Ok(void());
        };
        if tuples.is_empty() {
            let shape = Shape::Sparse { rank: rank - (picks.len() - kept(picks)), keys: Vec::new() };
            return Ok(ArrayVal { shape: Arc::new(shape), items: Vec::new() }.into());
        }
        let all = vec![(Pick::All, site.span); width(&tuples)];
        let widened = [&picks[..at], &all, &picks[at + 1..]].concat();
        let whole = self.pick(from, Access { picks: &widened, ..site })?;
        self.sift(&whole, kept(&picks[..at]), &tuples, site)
    }

    /// The elements whose indexes, from dimension `first` on, start with one of the tuples.
    fn sift(&mut self, whole: &Val, first: usize, tuples: &Set, site: Access) -> Eval<Val> {
        let array = match whole {
            Val::Array(array) => array,
            Val::Symbolic(Symbolic::Choice(index, options)) => {
                return self.for_each_option(*index, options, site.span, |this, it| {
                    this.sift(it, first, tuples, site)
                });
            }
            _ => return Err(unknown_shape(whole, site.span)),
        };
        self.spend(tuples.len() + array.items.len() as u64, site.span)?;
        let mut wanted = BTreeSet::new();
        for tuple in tuples.iter() {
            let mut key = Vec::new();
            spread(&tuple, &mut key);
            if let Shape::Dense(sets) = &*array.shape
                && let Some((set, index)) =
                    sets[first..].iter().zip(&key).find(|(set, index)| !set.contains(index))
            {
                return Err(site.outside(index.clone(), set, site.span));
            }
            wanted.insert(key);
        }
        let width = wanted.first().map_or(0, Vec::len);
        let is_wanted = |&at: &usize| wanted.contains(&array.shape.key(at)[first..][..width]);
        let positions: Vec<_> = (0..array.items.len()).filter(is_wanted).collect();
        self.gather(array, &positions, &Vec::from_iter(0..array.shape.rank()), site)
    }

    fn pick_dense(&mut self, array: &Arc<ArrayVal>, sets: &[Arc<Set>], site: Access) -> Eval<Val> {
        let Access { picks, span, .. } = site;
        // An element's position is `base`, plus one of `kept_offsets`, plus the offset that variables choose.
        let (mut base, mut stride) = (0, 1_usize);
        let mut kept_offsets = SmallVec::<[usize; 1]>::from_buf([0]);
        let mut choosable =
            Choosable { array: Arc::as_ptr(array).addr(), first: 0, dimensions: SmallVec::new() };
        let (mut kept, mut choice) = (Vec::new(), Vec::new());
        for (set, (pick, at)) in sets.iter().zip(picks).rev() {
            let position = |index: Val| match set.position(&index) {
                Some(position) => Ok((position as usize).saturating_mul(stride)),
                None => Err(site.outside(index, set, *at)),
            };
            let widened = |this: &mut Self, offsets: &[usize], by: &Set| {
                let size = by.len().saturating_mul(offsets.len().max(1) as u64);
                // A slice that is larger than its set fails at its first stray index.
                this.spend(size.min(array.items.len() as u64), span)?;
                let mut wider = SmallVec::new();
                for index in by.iter().take(array.items.len().max(1) + 1) {
                    let step = position(index)?;
                    wider.extend(offsets.iter().map(|offset| offset + step));
                }
                Eval::Ok(wider)
            };
            match pick {
                Pick::Constant(index) => base = position(index.clone())?.saturating_add(base),
                Pick::Variable(index) => {
                    // Only an empty array can have more combinations of indexes than elements.
                    let step = choosable.len().min(array.items.len());
                    choice.push((step as i64, self.position_in(set, index, span)?));
                    choosable.dimensions.push((set.len() as usize, stride));
                }
                Pick::All | Pick::Slice(_) => {
                    let slice = if let Pick::Slice(slice) = pick { slice } else { set };
                    kept_offsets = widened(self, &kept_offsets, slice)?;
                    kept.insert(0, slice.clone());
                }
            }
            stride = stride.saturating_mul(set.len() as usize);
        }
        let chosen = (!choice.is_empty()).then(|| self.graph.exprs.linear(&choice, 0));
        let element = |this: &mut Self, offset: usize| {
            let Some(chosen) = chosen else { return Ok(array.items[base + offset].clone()) };
            this.choose_element(array, Choosable { first: base + offset, ..choosable.clone() }, chosen, span)
        };
        if kept.is_empty() {
            return element(self, 0);
        }
        self.hold(kept_offsets.len() as u64, span)?;
        let items = kept_offsets.iter().map(|&offset| element(self, offset)).collect::<Eval<_>>()?;
        Ok(ArrayVal { shape: Arc::new(Shape::Dense(kept)), items }.into())
    }

    fn choose_element(
        &mut self,
        array: &Arc<ArrayVal>,
        among: Choosable,
        index: ExprId,
        span: Span,
    ) -> Eval<Val> {
        if let Some((_, ids, sort)) = self.option_lists[usize::from(self.in_factor)].get(&among).cloned() {
            return self.select_encoded(index, ids, sort, span);
        }
        let options: Vec<_> = (0..among.len()).map(|at| array.items[among.position(at)].clone()).collect();
        if options.len() < FEWEST_KEPT_OPTIONS || !is_single(&options[0]) {
            return self.select(index, &options, span);
        }
        self.spend(options.len() as u64, span)?;
        let (ids, sort) = self.encode(options.iter(), span)?;
        let ids = self.graph.exprs.options(ids.into());
        self.option_lists[usize::from(self.in_factor)]
            .insert(among, (Arc::downgrade(array), ids.clone(), sort.clone()));
        self.select_encoded(index, ids, sort, span)
    }

    /// The positions that agree with every constant index and slice, ascending.
    fn sparse_candidates(&mut self, shape: &Arc<Shape>, site: Access) -> Eval<Vec<usize>> {
        let Access { picks, span, .. } = site;
        let prefix: Vec<_> = picks.iter().map_while(|it| it.0.constant()).collect();
        let first_constant = picks.iter().enumerate().find_map(|(at, it)| Some((at, it.0.constant()?)));
        let mut positions = match first_constant {
            Some((dimension @ 1.., index)) if shape.len() >= SparseOrders::SMALLEST => {
                self.sparse_orders.with_index(shape, dimension, &index)
            }
            _ => shape.starting_with(&prefix).collect(),
        };
        self.spend(positions.len() as u64, span)?;
        positions.retain(|&position| {
            picks.iter().enumerate().skip(prefix.len()).all(|(dimension, (pick, _))| match pick {
                Pick::Constant(index) => shape.index(position, dimension) == *index,
                Pick::Slice(set) => set.contains(&shape.index(position, dimension)),
                Pick::Variable(_) | Pick::All => true,
            })
        });
        Ok(positions)
    }

    /// Chooses by each variable index from dimension `from` on.
    fn pick_sparse(&mut self, array: &ArrayVal, positions: &[usize], from: usize, site: Access) -> Eval<Val> {
        let picks = site.picks;
        let kept: Vec<_> = (0..picks.len()).filter(|&at| picks[at].0.is_kept()).collect();
        let variable = (from..picks.len())
            .find_map(|at| if let Pick::Variable(index) = &picks[at].0 { Some((at, index)) } else { None });
        let Some((dimension, index)) = variable else {
            return self.gather(array, positions, &kept, site);
        };
        let mut groups = BTreeMap::<Val, Vec<usize>>::new();
        for &at in positions {
            groups.entry(array.shape.index(at, dimension)).or_default().push(at);
        }
        let mut chosen =
            self.position_in(&Set::from_values(groups.keys().cloned().collect()), index, site.span)?;
        let mut groups: Vec<_> = groups.into_values().collect();
        if !kept.is_empty() {
            // An index that no element has gives an empty slice.
            let is_index = self.all_defined(index, site.span)?;
            let exprs = &mut self.graph.exprs;
            let (found, last) = (exprs.defined(chosen), exprs.constant(groups.len() as i64));
            let otherwise = exprs.choose(is_index, last, ExprId::UNDEFINED);
            chosen = exprs.choose(found, chosen, otherwise);
            groups.push(Vec::new());
        }
        let options = groups.into_iter().map(|group| self.pick_sparse(array, &group, dimension + 1, site));
        let options = options.collect::<Eval<Vec<_>>>()?;
        self.select(chosen, &options, site.span)
    }

    /// The element at the one position, or the slice over the `kept` dimensions.
    fn gather(&mut self, array: &ArrayVal, positions: &[usize], kept: &[usize], site: Access) -> Eval<Val> {
        if kept.is_empty() {
            return positions.first().map(|&at| array.items[at].clone()).ok_or_else(|| {
                let key = site.picks.iter().filter_map(|it| it.0.constant());
                EvalError::NoSuchElement { array: site.array, key: key.collect() }.at(site.span)
            });
        }
        self.hold((positions.len() * (kept.len() + 1)) as u64, site.span)?;
        let keys = positions
            .iter()
            .flat_map(|&at| kept.iter().map(move |&dimension| array.shape.index(at, dimension)));
        let shape = Arc::new(Shape::Sparse { rank: kept.len(), keys: keys.collect() });
        Ok(ArrayVal { shape, items: positions.iter().map(|&at| array.items[at].clone()).collect() }.into())
    }
}
