//! Turns the items into a graph.
//!
//! A Boolean that a constraint defines becomes that constraint's expression and not a variable, so an
//! engine sees in which direction it is needed. So does an integer that is another one shifted, which local search
//! could not keep in step.

use std::cell::LazyCell;
use std::cmp::Reverse;

use super::Output;
use super::builtins::{FznExprs, fixed};
use super::error::{FznFault, FznResult, Unplaced};
use super::items::{Constraint, FznItems, FznValue, Types};
use super::predicates::{FznKind, FznOp, Reification};
use crate::base::Control;
use crate::graph::{
    Bounds, Branching, ExprId, Factor, Graph, IntSet, LIMIT, Objective, Origin, Range, Relation,
};

/// Engines recurse on expressions, so a longer chain of definitions is cut by a variable.
const DEEPEST_DEFINITION: u32 = 200;

/// How a constraint gives the value of a variable.
#[derive(Clone, Copy)]
enum DefinedAs {
    /// It is the truth of the reified condition.
    Truth(FznKind),
    /// It is the other argument, which is a Boolean.
    Same,
    Opposite,
    /// It is a term of a linear equation with one other variable, both with coefficients of ±1.
    Shift,
}

#[derive(Clone, Copy)]
struct DefinedVar {
    constraint: u32,
    target: FznValue,
    rule: DefinedAs,
}

struct FznLowering<'a> {
    items: &'a FznItems<'a>,
    builder: FznExprs<'a>,
    control: &'a Control,
    /// For each variable, the definition that is still to be followed.
    definitions: Vec<Option<DefinedVar>>,
    /// For each constraint, whether a definition has taken it in.
    absorbed: Vec<bool>,
    /// How many expressions are known to be within the limit.
    checked: usize,
}

pub(super) struct FznGraph {
    pub(super) graph: Graph,
    pub(super) outputs: Vec<Output>,
    /// The variables without a domain.
    pub(super) open: Vec<ExprId>,
}

impl FznGraph {
    pub(super) fn refute(&mut self) {
        self.graph.constraints.insert(0, Factor { expr: ExprId::FALSE, origin: Origin(0) });
    }
}

/// `bounds` has an entry within the limit for each variable without a domain. With `inside`, which has too, the
/// graph is the relaxation around that window.
pub(super) fn lower(
    items: &FznItems,
    bounds: &[Bounds],
    inside: Option<&[Bounds]>,
    control: &Control,
) -> FznResult<FznGraph> {
    let mut lowering = FznLowering {
        items,
        builder: FznExprs::new(items),
        control,
        definitions: definitions(items, inside.is_some()),
        absorbed: vec![false; items.constraints.len()],
        checked: 0,
    };
    // These come first, so that their expressions do not depend on the bounds.
    let (open, outputs) = (lowering.declare_variables(bounds), outputs(&mut lowering.builder));
    for (&variable, &inside) in open.iter().zip(inside.unwrap_or_default()) {
        lowering.builder.add_edges(variable, inside);
    }
    lowering.resolve_variables()?;
    lowering.post_constraints()?;
    Ok(FznGraph { graph: finish(lowering.builder, &outputs), outputs, open })
}

fn rule(items: &FznItems, constraint: &Constraint, target: FznValue) -> Option<DefinedAs> {
    let arguments = items.slice(constraint.arguments);
    match (constraint.predicate.form, constraint.predicate.kind) {
        (Reification::Reified, kind) if arguments.last() == Some(&target) => Some(DefinedAs::Truth(kind)),
        (Reification::Reified | Reification::Implied, _) => None,
        (_, FznKind::Linear(Relation::Equal)) if is_shift(items, arguments, target) => Some(DefinedAs::Shift),
        _ if !arguments.contains(&target) => None,
        (_, FznKind::Function(FznOp::BoolToInt)) if arguments[1] == target => Some(DefinedAs::Same),
        (_, FznKind::BoolCompare(Relation::Equal)) => Some(DefinedAs::Same),
        (_, FznKind::BoolCompare(Relation::NotEqual) | FznKind::Xor) => Some(DefinedAs::Opposite),
        _ => None,
    }
}

/// The variable's coefficient, once the right side of a linear equation is moved to the left.
fn coefficient(items: &FznItems, arguments: &[FznValue], target: FznValue) -> i128 {
    let terms = items.elements(&arguments[0]).iter().zip(items.elements(&arguments[1]));
    let left: i128 = terms.filter(|&(_, &it)| it == target).map(|(&by, _)| i128::from(fixed(by))).sum();
    left - i128::from(arguments[2] == target)
}

fn is_shift(items: &FznItems, arguments: &[FznValue], target: FznValue) -> bool {
    matches!(items.elements(&arguments[0]), [a, b] if [a, b].iter().all(|&&by| fixed(by).unsigned_abs() == 1))
        && arguments[2].variable().is_none()
        && coefficient(items, arguments, target).abs() == 1
        && !target.types().within(Types::BOOL)
}

/// The definitions that can replace a variable. In a relaxation, a constraint on an open variable defines nothing.
fn definitions(items: &FznItems, is_relaxed: bool) -> Vec<Option<DefinedVar>> {
    let mut definitions = vec![None; items.variables.len()];
    for (position, constraint) in items.constraints.iter().enumerate() {
        let Some(index) = items.defined_variable(constraint) else { continue };
        let Some(target) = items.operands(constraint).rfind(|it| it.variable() == Some(index)) else {
            continue;
        };
        let Some(rule) = rule(items, constraint, target) else { continue };
        let variable = &items.variables[index];
        let is_wanted = !variable.is_output
            && variable.domain.as_ref().is_some_and(|it| matches!(rule, DefinedAs::Shift) || it.covers(0, 1))
            && !(is_relaxed && items.has_unbounded(constraint));
        if is_wanted && (constraint.defines.is_some() || definitions[index].is_none()) {
            definitions[index] = Some(DefinedVar { constraint: position as u32, target, rule });
        }
    }
    definitions
}

impl FznLowering<'_> {
    /// Declares the variables that have no definition, and gives the open ones.
    fn declare_variables(&mut self, bounds: &[Bounds]) -> Vec<ExprId> {
        let mut open = Vec::new();
        for (index, variable) in self.items.variables.iter().enumerate() {
            if variable.domain.is_none() {
                let (low, high) = bounds[open.len()].ends();
                open.push(self.builder.graph.add_variable(IntSet::range(low, high)));
                self.builder.resolved[index] = open.last().copied();
            } else if self.definitions[index].is_none() {
                self.declare(index);
            }
        }
        open
    }

    /// Gives each other variable its expression, after those of the operands of its definition.
    fn resolve_variables(&mut self) -> FznResult<()> {
        // A variable comes up twice: first to queue its operands, and then with its definition.
        let mut waiting: Vec<(usize, Option<DefinedVar>)> = Vec::new();
        for root in 0..self.items.variables.len() {
            waiting.push((root, None));
            while let Some((index, ready)) = waiting.pop() {
                if self.builder.resolved[index].is_some() {
                    continue;
                } else if let Some(definition) = ready {
                    let place = self.items.constraints[definition.constraint as usize].place;
                    self.define(index, definition).map_err(|problem| problem.at(place))?;
                } else if let Some(definition) = self.definitions[index].take() {
                    waiting.push((index, Some(definition)));
                    self.queue_operands(index, definition.constraint, &mut waiting);
                } else {
                    // Its definition depends on itself, and so stays a plain constraint.
                    self.declare(index);
                }
            }
        }
        Ok(())
    }

    fn queue_operands(&self, index: usize, constraint: u32, waiting: &mut Vec<(usize, Option<DefinedVar>)>) {
        let operands = self.items.operands(&self.items.constraints[constraint as usize]);
        // One occurrence is the result. A second one is a cycle.
        let mut is_result = true;
        for operand in
            operands.filter_map(FznValue::variable).filter(|&it| self.builder.resolved[it].is_none())
        {
            if operand != index || !std::mem::take(&mut is_result) {
                waiting.push((operand, None));
            }
        }
    }

    /// Makes a variable of the graph, or a constant.
    fn declare(&mut self, index: usize) -> ExprId {
        let domain = self.items.variables[index].domain.clone().expect("open variables are declared first");
        let expr = match domain.bounds() {
            Some((low, high)) if low == high => self.builder.graph.exprs.constant(low),
            Some(_) => self.builder.graph.add_variable(domain),
            None => {
                self.post(ExprId::FALSE, 0);
                ExprId::FALSE
            }
        };
        self.builder.resolved[index] = Some(expr);
        expr
    }

    fn define(&mut self, index: usize, definition: DefinedVar) -> Unplaced<()> {
        let DefinedVar { constraint, target, rule } = definition;
        let arguments = self.items.slice(self.items.constraints[constraint as usize].arguments);
        let builder = &mut self.builder;
        let value = match rule {
            DefinedAs::Truth(kind) => builder.condition(kind, &arguments[..arguments.len() - 1])?,
            DefinedAs::Same => builder.expr(arguments[usize::from(arguments[0] == target)]),
            DefinedAs::Opposite => {
                let other = builder.expr(arguments[usize::from(arguments[0] == target)]);
                builder.graph.exprs.not(other)
            }
            DefinedAs::Shift => return self.shift(index, definition),
        };
        self.check()?;
        self.absorbed[constraint as usize] = true;
        if self.builder.graph.exprs.depth(value) <= DEEPEST_DEFINITION {
            self.builder.resolved[index] = Some(value);
        } else {
            let variable = self.declare(index);
            let equal = self.builder.graph.exprs.compare(Relation::Equal, variable, value);
            self.post(equal, constraint);
        }
        Ok(())
    }

    /// Replaces a variable by the other term of its equation, unless that would be too large or too deep.
    fn shift(&mut self, index: usize, definition: DefinedVar) -> Unplaced<()> {
        let DefinedVar { constraint, target, .. } = definition;
        let arguments = self.items.slice(self.items.constraints[constraint as usize].arguments);
        let sign = coefficient(self.items, arguments, target) as i64;
        let mut terms = self.builder.terms(arguments, Some(target))?;
        terms.push((-1, self.builder.expr(arguments[2])));
        let exprs = &mut self.builder.graph.exprs;
        let is_plain = |&(_, id): &(i64, ExprId)| {
            let Range { low, high, .. } = exprs.range(id);
            high.max(-low) <= LIMIT / 2 && exprs.depth(id) < DEEPEST_DEFINITION
        };
        let Some(domain) = self.items.variables[index].domain.clone().filter(|_| terms.iter().all(is_plain))
        else {
            self.declare(index);
            return Ok(());
        };
        terms.iter_mut().for_each(|term| term.0 *= -sign);
        let value = exprs.linear(&terms, 0);
        let is_within = exprs.is_in(value, domain);
        self.post(is_within, constraint);
        (self.builder.resolved[index], self.absorbed[constraint as usize]) = (Some(value), true);
        Ok(())
    }

    fn post_constraints(&mut self) -> FznResult<()> {
        if self.items.is_contradictory {
            self.post(ExprId::FALSE, 0);
        }
        for (position, constraint) in self.items.constraints.iter().enumerate() {
            let Constraint { predicate, arguments, place, .. } = *constraint;
            if !self.absorbed[position] {
                let is_relaxed = !self.builder.edges.is_empty() && self.items.has_unbounded(constraint);
                let build = if is_relaxed { FznExprs::relaxed } else { FznExprs::constraint };
                let built = build(&mut self.builder, predicate, self.items.slice(arguments));
                let condition = built.and_then(|it| self.check().map(|()| it)).map_err(|it| it.at(place))?;
                self.post(condition, position as u32);
            }
        }
        Ok(())
    }

    fn post(&mut self, expr: ExprId, constraint: u32) {
        if expr != ExprId::TRUE {
            self.builder.graph.constraints.push(Factor { expr, origin: Origin(constraint) });
        }
    }

    /// Fails if the run is stopped, or if an expression added since the last check can exceed the limit.
    fn check(&mut self) -> Unplaced<()> {
        let exprs = &self.builder.graph.exprs;
        let added = exprs.len() - std::mem::replace(&mut self.checked, exprs.len());
        if exprs.ids().rev().take(added).any(|id| exprs.range(id).exceeds_limit()) {
            return Err(FznFault::TooLarge);
        }
        if self.control.is_stopped() { Err(FznFault::Stopped) } else { Ok(()) }
    }
}

fn outputs(builder: &mut FznExprs) -> Vec<Output> {
    let outputs = builder.items.outputs.iter().map(|shown| Output {
        name: shown.name.clone(),
        is_bool: shown.value.element_types().within(Types::BOOL),
        dimensions: shown.dimensions.clone(),
        values: builder.list(&[shown.value]),
    });
    outputs.collect()
}

/// Adds the objective, the searches and the hint.
fn finish(mut builder: FznExprs, outputs: &[Output]) -> Graph {
    let items = builder.items;
    if let Some((value, maximize)) = items.objective {
        let expr = builder.expr(value);
        builder.graph.objectives.push(Objective { maximize, expr });
    }
    let degrees = LazyCell::new(|| degrees(items));
    for search in &items.searches {
        let mut on = search.on.clone();
        if search.by_degree {
            on.sort_by_key(|it| Reverse(it.variable().map(|index| degrees[index])));
        }
        let mut on: Vec<_> = builder.list(&on);
        on.retain(|&expr| builder.graph.exprs.as_constant(expr).is_none());
        builder.graph.branchings.push(Branching { on, selection: search.selection, choice: search.choice });
    }
    let mut graph = builder.graph;
    for &(index, value) in &items.hints {
        let variable = builder.resolved[index].and_then(|expr| graph.exprs.as_variable(expr));
        if let Some(variable) = variable.filter(|it| graph.domains[it.index()].contains(value)) {
            graph.hint.resize(graph.domains.len(), None);
            graph.hint[variable.index()].get_or_insert(value);
        }
    }
    let shown = outputs.iter().flat_map(|output| &output.values);
    let mut over: Vec<_> = shown.filter_map(|&expr| graph.exprs.as_variable(expr)).collect();
    over.sort_unstable();
    over.dedup();
    graph.over = (over.len() < graph.domains.len()).then_some(over);
    graph
}

/// How often each variable occurs in the constraints.
fn degrees(items: &FznItems) -> Vec<usize> {
    let mut degrees = vec![0; items.variables.len()];
    let operands = items.constraints.iter().flat_map(|it| items.operands(it));
    operands.filter_map(FznValue::variable).for_each(|index| degrees[index] += 1);
    degrees
}
