//! Integers without bounds. Those that the constraints do not bound either are *open*, and are lowered within a
//! window, which the search widens.

mod functions;
mod infer;
mod rows;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use super::error::{FznResult, unbounded_warning};
use super::items::{FznItems, FznValue};
use super::lower::{FznGraph, lower};
use super::predicates::{FznKind, FznOp};
use crate::base::Control;
use crate::base::diagnostic::Diag;
use crate::graph::{Bounds, ExprId, Graph, IntSet, LIMIT, Unbounded, Window};
use infer::{declared_bounds, infer};

/// The first window holds what most models mean by an integer, so that their search is not done twice.
const FIRST_BITS: u32 = 31;
/// Bounds say little about a product, so where open variables are multiplied, small values come first.
const FIRST_BITS_OF_FACTORS: u32 = 4;

struct OpenModel {
    items: FznItems<'static>,
    /// The open variables, by their index in the file and by their expressions.
    indices: Vec<usize>,
    exprs: Vec<ExprId>,
    first_window: Window,
}

/// The graph has the whole model, or else its first window and the way to the rest.
pub(super) fn lower_first(mut items: FznItems<'static>, control: &Control) -> FznResult<FznGraph> {
    free_infinite_ends(&mut items)?;
    let (indices, known) = close_variables(&mut items);
    if indices.is_empty() {
        return lower(&items, &[], None, control);
    }
    let bits = if multiplies_open_variables(&items) { FIRST_BITS_OF_FACTORS } else { FIRST_BITS };
    let first_window = Window { bounds: Vec::new(), bits };
    let model = OpenModel { items, indices, exprs: Vec::new(), first_window };
    // If every solution would pass the limit, any window will do: the search proves that there is none, or gives up.
    let origin = Window { bounds: vec![Bounds::between(0, 0); known.len()], bits };
    let (mut lowered, first_window) = match model.fit(&known, 0, bits, control) {
        Some(fitting) => fitting,
        None => (lower(&model.items, &origin.bounds, None, control)?, origin),
    };
    if !first_window.covers(&known) {
        lowered.graph.unbounded =
            Some(Arc::new(OpenModel { exprs: lowered.open.clone(), first_window, ..model }));
    }
    Ok(lowered)
}

/// Turns a domain such as `0..infinity` into a constraint on an unbounded variable.
fn free_infinite_ends(items: &mut FznItems) -> FznResult<()> {
    for index in 0..items.variables.len() {
        let variable = &mut items.variables[index];
        let place = variable.place;
        if let Some(domain) = variable.domain.take_if(|it| !infer::bounds_of_set(it).is_finite()) {
            let arguments =
                [FznValue::Variable { index: index as u32, is_bool: false }, items.add_set(domain)];
            items.constrain(("set_in", place), &arguments, None)?;
        }
    }
    Ok(())
}

/// Gives a domain to each variable that the constraints keep small. The rest are open: their indices and bounds.
fn close_variables(items: &mut FznItems) -> (Vec<usize>, Vec<Bounds>) {
    if items.variables.iter().all(|it| it.domain.is_some()) {
        return Default::default();
    }
    let inferred = infer(items, declared_bounds(items));
    items.is_contradictory |= inferred.is_none();
    let unbounded = items.variables.iter_mut().enumerate().filter(|(_, it)| it.domain.is_none());
    let open = unbounded.filter_map(|(index, variable)| {
        let bounds = inferred.as_ref().map_or(Bounds::between(0, 0), |all| all[index]);
        let (low, high) = bounds.ends();
        variable.domain = (bounds.magnitude() < 1 << FIRST_BITS).then(|| IntSet::range(low, high));
        variable.domain.is_none().then_some((index, bounds))
    });
    open.unzip()
}

fn multiplies_open_variables(items: &FznItems) -> bool {
    items.constraints.iter().any(|constraint| {
        let mut operands = items.slice(constraint.arguments).iter().take(2);
        match constraint.predicate.kind {
            FznKind::Function(FznOp::Times | FznOp::Div | FznOp::Mod) => {
                operands.all(|&it| items.is_unbounded(it))
            }
            FznKind::Function(FznOp::Power) => operands.any(|&it| items.is_unbounded(it)),
            _ => false,
        }
    })
}

/// The part of `known` that is within `2^bits` of its value nearest to 0.
fn near_zero(known: Bounds, bits: u32) -> Bounds {
    let (centre, reach) = (0.clamp(known.low, known.high), (1 << bits) - 1);
    known.intersection(Bounds::new(centre - reach, centre + reach))
}

impl OpenModel {
    /// As `Unbounded::windowed`.
    fn fit(
        &self,
        known: &[Bounds],
        narrower: u32,
        mut bits: u32,
        control: &Control,
    ) -> Option<(FznGraph, Window)> {
        let attempt =
            |bounds: Vec<Bounds>, bits| Some((self.lower(&bounds, None, control)?, Window { bounds, bits }));
        let mut result = attempt(known.to_vec(), bits);
        while result.is_none() && bits > narrower && !control.is_stopped() {
            let (bounds, is_refuted) = self.window(known, bits);
            result = attempt(bounds, bits);
            // A search might find that out only one step at a time.
            if let (Some((lowered, _)), true) = (&mut result, is_refuted) {
                lowered.refute();
            }
            bits = narrower.midpoint(bits);
        }
        result
    }

    /// A variable that a constraint defines gets the bounds that follow from the others', so that a product may be
    /// as large as its factors make it. Also tells whether the window is known to hold no solution.
    fn window(&self, known: &[Bounds], bits: u32) -> (Vec<Bounds>, bool) {
        let mut is_defined = vec![false; self.items.variables.len()];
        let defined = self.items.constraints.iter().filter_map(|it| self.items.defined_variable(it));
        defined.for_each(|index| is_defined[index] = true);
        let mut start = declared_bounds(&self.items);
        for (&index, &known) in self.indices.iter().zip(known) {
            start[index] = if is_defined[index] { known } else { near_zero(known, bits) };
        }
        let inferred = infer(&self.items, start);
        let bounds = self.indices.iter().zip(known).map(|(&index, &known)| {
            let derived =
                inferred.as_ref().map(|all| all[index]).filter(|it| is_defined[index] && it.is_finite());
            derived.unwrap_or_else(|| near_zero(known, bits))
        });
        (bounds.collect(), inferred.is_none())
    }

    fn lower(&self, bounds: &[Bounds], inside: Option<&[Bounds]>, control: &Control) -> Option<FznGraph> {
        let fits = bounds.iter().all(|it| it.magnitude() <= LIMIT.into());
        fits.then(|| lower(&self.items, bounds, inside, control).ok())?
    }
}

impl Unbounded for OpenModel {
    fn open(&self) -> &[ExprId] {
        &self.exprs
    }

    fn first_window(&self) -> &Window {
        &self.first_window
    }

    fn infer(&self, goal: Bounds) -> Option<Vec<Bounds>> {
        let mut start = declared_bounds(&self.items);
        match self.items.objective.map(|(value, _)| (value.variable(), value.fixed())) {
            Some((Some(index), _)) => start[index] = start[index].intersection(goal),
            Some((_, Some(value))) if !goal.contains(value.into()) => return None,
            _ => {}
        }
        infer(&self.items, start).map(|all| self.indices.iter().map(|&index| all[index]).collect())
    }

    fn windowed(
        &self,
        known: &[Bounds],
        narrower: u32,
        bits: u32,
        control: &Control,
    ) -> Option<(Graph, Window)> {
        let (lowered, window) = self.fit(known, narrower, bits, control)?;
        debug_assert_eq!(lowered.open, self.exprs);
        Some((lowered.graph, window))
    }

    fn relaxed(&self, known: &[Bounds], window: &Window, control: &Control) -> Option<Graph> {
        let clamped = known.iter().zip(&window.bounds).map(|(known, inside)| {
            let clamp = |end: i128| end.clamp(inside.low - 1, inside.high + 1);
            Bounds::new(clamp(known.low), clamp(known.high))
        });
        Some(self.lower(&clamped.collect::<Vec<_>>(), Some(&window.bounds), control)?.graph)
    }

    fn warning(&self) -> Diag {
        unbounded_warning(self.items.variables[self.indices[0]].place, self.indices.len())
    }
}

impl fmt::Debug for OpenModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first_window.fmt(formatter)
    }
}
