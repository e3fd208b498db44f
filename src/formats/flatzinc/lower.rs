//! Turns the items into a graph.
//!
//! A Boolean that a constraint defines becomes that constraint's expression and not a variable, so an
//! engine sees in which direction it is needed. So does an integer that is another one shifted, which local search
//! could not keep in step. An integer without bounds takes those of its definition.

use rustc_hash::FxHashMap;

use super::builtins::{Builder, Terms, fixed};
use super::error::{ASSUMED_BOUND, Place, Problem, Result};
use super::items::{Constraint, Items, Types, Value};
use super::predicates::{Form, Function, Kind};
use super::{FlatZinc, Output};
use crate::graph::{Branching, ExprId, Factor, IntSet, LIMIT, Objective, Origin, Range, Relation};
use crate::search::Control;

/// Engines recurse on expressions, so a longer chain of definitions is cut by a variable.
const DEEPEST_DEFINITION: u32 = 200;

/// How a constraint gives the value of a variable.
#[derive(Clone, Copy)]
enum Rule {
    /// It is the truth of the reified condition.
    Truth(Kind),
    /// It is the other argument.
    Same,
    Opposite,
    Result(Function),
    /// It is a term of a linear equation.
    Term,
    /// The same, where it has a domain and the one other term is a variable, both with coefficients of ±1.
    Shift,
}

#[derive(Clone, Copy)]
struct Definition {
    constraint: u32,
    target: Value,
    rule: Rule,
}

struct Lowering<'a> {
    items: &'a Items<'a>,
    builder: Builder<'a>,
    control: &'a Control,
    /// For each variable, the definition that is still to be followed.
    definitions: Vec<Option<Definition>>,
    /// For each constraint, whether a definition has taken it in.
    absorbed: Vec<bool>,
    unbounded: Vec<Place>,
    /// How many expressions are known to be within the limit.
    checked: usize,
}

/// Also gives the places of the variables whose bounds had to be assumed.
pub(super) fn lower(mut items: Items, control: &Control) -> Result<(FlatZinc, Vec<Place>)> {
    items.names = FxHashMap::default();
    let mut lowering = Lowering {
        items: &items,
        builder: Builder::new(&items),
        control,
        definitions: definitions(&items),
        absorbed: vec![false; items.constraints.len()],
        unbounded: Vec::new(),
        checked: 0,
    };
    lowering.resolve_variables()?;
    lowering.post_constraints()?;
    Ok((finish(lowering.builder), lowering.unbounded))
}

fn rule(items: &Items, constraint: &Constraint, target: Value) -> Option<Rule> {
    let arguments = items.slice(constraint.arguments);
    match (constraint.predicate.form, constraint.predicate.kind) {
        (Form::Reified, kind) if arguments.last() == Some(&target) => Some(Rule::Truth(kind)),
        (Form::Reified | Form::Implied, _) => None,
        (_, Kind::Function(function)) if function.split(arguments).0 == target => {
            Some(Rule::Result(function))
        }
        (_, Kind::Linear(Relation::Equal)) if is_shift(items, arguments, target) => Some(Rule::Shift),
        (_, Kind::Linear(Relation::Equal)) if coefficient(items, arguments, target) != 0 => Some(Rule::Term),
        _ if !arguments.contains(&target) => None,
        (_, Kind::Compare(Relation::Equal) | Kind::BoolCompare(Relation::Equal)) => Some(Rule::Same),
        (_, Kind::BoolCompare(Relation::NotEqual) | Kind::Xor) => Some(Rule::Opposite),
        _ => None,
    }
}

/// The variable's coefficient, once the right side of a linear equation is moved to the left.
fn coefficient(items: &Items, arguments: &[Value], target: Value) -> i128 {
    let terms = items.elements(&arguments[0]).iter().zip(items.elements(&arguments[1]));
    let left: i128 = terms.filter(|&(_, &it)| it == target).map(|(&by, _)| i128::from(fixed(by))).sum();
    left - i128::from(arguments[2] == target)
}

fn is_shift(items: &Items, arguments: &[Value], target: Value) -> bool {
    let variable = target.variable().map(|index| &items.variables[index]);
    matches!(items.elements(&arguments[0]), [a, b] if [a, b].iter().all(|&&by| fixed(by).unsigned_abs() == 1))
        && arguments[2].variable().is_none()
        && coefficient(items, arguments, target).abs() == 1
        && !target.types().within(Types::BOOL)
        && variable.is_some_and(|it| it.domain.is_some() && !it.is_output)
}

/// Whether a variable with this definition can be replaced by its expression.
fn is_inlined(rule: Rule, target: Value) -> bool {
    match rule {
        Rule::Result(function) => function == Function::BoolToInt,
        Rule::Term => false,
        _ => target.types().within(Types::BOOL),
    }
}

/// The definitions worth following: those that replace a variable, and those that bound one.
fn definitions(items: &Items) -> Vec<Option<Definition>> {
    let mut definitions = vec![None; items.variables.len()];
    for (position, constraint) in items.constraints.iter().enumerate() {
        let arguments = items.slice(constraint.arguments);
        let result = match constraint.predicate.kind {
            Kind::Function(function) => function.split(arguments).0.variable(),
            _ => None,
        };
        let declared = constraint.defines.map(|index| index as usize);
        let Some(index) = declared.or(result) else { continue };
        let mut operands = arguments.iter().rev().flat_map(|argument| items.elements(argument));
        let Some(&target) = operands.find(|it| it.variable() == Some(index)) else { continue };
        let Some(rule) = rule(items, constraint, target) else { continue };
        let variable = &items.variables[index];
        let is_wanted = matches!(rule, Rule::Shift)
            || variable
                .domain
                .as_ref()
                .is_none_or(|domain| is_inlined(rule, target) && !variable.is_output && domain.covers(0, 1));
        if is_wanted && (declared.is_some() || definitions[index].is_none()) {
            definitions[index] = Some(Definition { constraint: position as u32, target, rule });
        }
    }
    definitions
}

impl Lowering<'_> {
    /// Gives each variable its expression, after those of the operands of its definition.
    fn resolve_variables(&mut self) -> Result<()> {
        let all = 0..self.items.variables.len();
        for index in all.clone() {
            if self.definitions[index].is_none() {
                self.declare(index, None);
            }
        }
        // A variable comes up twice: first to queue its operands, and then with its definition.
        let mut waiting: Vec<(usize, Option<Definition>)> = Vec::new();
        for root in all {
            waiting.push((root, None));
            while let Some((index, ready)) = waiting.pop() {
                if self.builder.resolved[index].is_some() {
                    continue;
                } else if let Some(definition) = ready {
                    let place = self.items.constraints[definition.constraint as usize].place;
                    self.define(index, definition).map_err(|problem| problem.at(place))?;
                } else if let Some(definition) = self.definitions[index].take() {
                    waiting.push((index, Some(definition)));
                    self.queue_operands(index, definition, &mut waiting);
                } else {
                    // Its definition depends on itself, and so stays a plain constraint.
                    self.declare(index, None);
                }
            }
        }
        Ok(())
    }

    fn queue_operands(
        &self,
        index: usize,
        definition: Definition,
        waiting: &mut Vec<(usize, Option<Definition>)>,
    ) {
        let arguments = self.items.slice(self.items.constraints[definition.constraint as usize].arguments);
        let operands = arguments.iter().flat_map(|it| self.items.elements(it)).filter_map(|it| it.variable());
        // One occurrence is the result. A second one is a cycle.
        let mut is_result = true;
        for operand in operands.filter(|&operand| self.builder.resolved[operand].is_none()) {
            if operand != index || !std::mem::take(&mut is_result) {
                waiting.push((operand, None));
            }
        }
    }

    /// Makes a variable of the graph, or a constant. `derived` serves if the file gives no domain.
    fn declare(&mut self, index: usize, derived: Option<IntSet>) -> ExprId {
        let variable = &self.items.variables[index];
        let domain = variable.domain.clone().or(derived).unwrap_or_else(|| {
            self.unbounded.push(variable.place);
            IntSet::range(-ASSUMED_BOUND, ASSUMED_BOUND)
        });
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

    fn define(&mut self, index: usize, definition: Definition) -> std::result::Result<(), Problem> {
        let Definition { constraint, target, rule } = definition;
        let arguments = self.items.slice(self.items.constraints[constraint as usize].arguments);
        let builder = &mut self.builder;
        let value = match rule {
            Rule::Truth(kind) => builder.condition(kind, &arguments[..arguments.len() - 1])?,
            Rule::Result(function) => builder.function(function, function.split(arguments).1, None)?,
            Rule::Same => builder.expr(arguments[usize::from(arguments[0] == target)]),
            Rule::Opposite => {
                let other = builder.expr(arguments[usize::from(arguments[0] == target)]);
                builder.graph.exprs.not(other)
            }
            Rule::Term => return self.bound_term(index, arguments, target),
            Rule::Shift => return self.shift(index, definition),
        };
        self.check()?;
        self.absorbed[constraint as usize] = true;
        let exprs = &self.builder.graph.exprs;
        let is_hidden = !self.items.variables[index].is_output;
        if is_inlined(rule, target) && is_hidden && exprs.depth(value) <= DEEPEST_DEFINITION {
            self.builder.resolved[index] = Some(value);
        } else {
            let Range { low, high, .. } = exprs.range(value);
            let variable = self.declare(index, Some(IntSet::range(low, high)));
            let equal = self.builder.graph.exprs.compare(Relation::Equal, variable, value);
            self.post(equal, constraint);
        }
        Ok(())
    }

    /// The terms of a linear equation but for a variable's, once the right side is moved to the left.
    fn other_terms(&mut self, arguments: &[Value], target: Value) -> std::result::Result<Terms, Problem> {
        let mut others = self.builder.terms(arguments, Some(target))?;
        if arguments[2] != target {
            others.push((-1, self.builder.expr(arguments[2])));
        }
        Ok(others)
    }

    /// Replaces a variable by the other term of its equation, unless that would be too large or too deep.
    fn shift(&mut self, index: usize, definition: Definition) -> std::result::Result<(), Problem> {
        let Definition { constraint, target, .. } = definition;
        let arguments = self.items.slice(self.items.constraints[constraint as usize].arguments);
        let sign = coefficient(self.items, arguments, target) as i64;
        let mut terms = self.other_terms(arguments, target)?;
        let exprs = &mut self.builder.graph.exprs;
        let is_plain = |&(_, id): &(i64, ExprId)| {
            let Range { low, high, .. } = exprs.range(id);
            high.max(-low) <= LIMIT / 2 && exprs.depth(id) < DEEPEST_DEFINITION
        };
        let Some(domain) = self.items.variables[index].domain.clone().filter(|_| terms.iter().all(is_plain))
        else {
            self.declare(index, None);
            return Ok(());
        };
        terms.iter_mut().for_each(|term| term.0 *= -sign);
        let value = exprs.linear(&terms, 0);
        let is_within = exprs.is_in(value, domain);
        self.post(is_within, constraint);
        (self.builder.resolved[index], self.absorbed[constraint as usize]) = (Some(value), true);
        Ok(())
    }

    /// Declares a variable with the bounds that a linear equation gives it.
    fn bound_term(
        &mut self,
        index: usize,
        arguments: &[Value],
        target: Value,
    ) -> std::result::Result<(), Problem> {
        let others = self.other_terms(arguments, target)?;
        let rest = self.builder.graph.exprs.linear(&others, 0);
        self.check()?;
        let Range { low, high, .. } = self.builder.graph.exprs.range(rest);
        let coefficient = coefficient(self.items, arguments, target);
        // Truncation loses no whole number between the two quotients.
        let [a, b] = [low, high].map(|end| (-i128::from(end) / coefficient) as i64);
        self.declare(index, Some(IntSet::range(a.min(b), a.max(b))));
        Ok(())
    }

    fn post_constraints(&mut self) -> Result<()> {
        if self.items.is_contradictory {
            self.post(ExprId::FALSE, 0);
        }
        for position in 0..self.items.constraints.len() {
            let Constraint { predicate, arguments, place, .. } = self.items.constraints[position];
            if !self.absorbed[position] {
                let built = self.builder.constraint(predicate, self.items.slice(arguments));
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
    fn check(&mut self) -> std::result::Result<(), Problem> {
        let exprs = &self.builder.graph.exprs;
        let added = exprs.len() - std::mem::replace(&mut self.checked, exprs.len());
        if exprs.ids().rev().take(added).any(|id| exprs.range(id).exceeds_limit()) {
            return Err(Problem::TooLarge);
        }
        if self.control.is_stopped() { Err(Problem::Stopped) } else { Ok(()) }
    }
}

/// Adds the objective, the searches and the outputs.
fn finish(mut builder: Builder) -> FlatZinc {
    let items = builder.items;
    if let Some((value, maximize)) = items.objective {
        let expr = builder.expr(value);
        builder.graph.objectives.push(Objective { maximize, expr });
    }
    for search in &items.searches {
        let mut on: Vec<_> = builder.list(&search.on);
        on.retain(|&expr| builder.graph.exprs.as_constant(expr).is_none());
        builder.graph.branchings.push(Branching { on, selection: search.selection, choice: search.choice });
    }
    let outputs = items.outputs.iter().map(|shown| Output {
        name: shown.name.to_owned(),
        is_bool: shown.value.element_types().within(Types::BOOL),
        dimensions: shown.dimensions.clone(),
        values: builder.list(&[shown.value]),
    });
    let outputs: Vec<_> = outputs.collect();
    let mut graph = builder.graph;
    let shown = outputs.iter().flat_map(|output| &output.values);
    let mut over: Vec<_> = shown.filter_map(|&expr| graph.exprs.as_variable(expr)).collect();
    over.sort_unstable();
    over.dedup();
    graph.over = (over.len() < graph.domains.len()).then_some(over);
    FlatZinc { graph, outputs, places: Default::default() }
}
