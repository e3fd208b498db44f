//! Writes a graph as terms over *points*, such that any permutation of the points that maps the terms to themselves
//! keeps solutions and their objectives.
//!
//! Each open variable is a point. So is each value of a variable that is only ever looked at by value, and variables
//! that are compared for equality share theirs. Equal terms are stored once, and unordered operands are sorted.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::automorphisms::{Term, TermGraph};
use super::classes::{equated, minimised_greatest, value_classes};
use crate::base::Control;
use crate::base::stack::with_stack;
use crate::graph::{Arithmetic, Expr, ExprId, Formula, Global, IntSet, Optional, Relation, Valuation, VarId};
use crate::presolve::{Presolved, SmallScope};

/// Making an edge takes as long as following so many.
const STEPS_FOR_AN_EDGE: usize = 32;
/// Stands for the result of an expression that has none.
const UNDEFINED: i64 = i64::MIN;

#[derive(Debug, Default)]
pub(super) struct Encoded {
    pub(super) terms: TermGraph,
    /// What the points are: first these values, and then these variables, each with an edge to each of its values.
    pub(super) values: Vec<i64>,
    pub(super) variables: Vec<VarId>,
    /// Ascending. If the first objective minimises the greatest of some variables, the terms hold just their set.
    pub(super) greatest: Vec<VarId>,
}

struct Encoder<'a> {
    graph: &'a Presolved<'a>,
    domains: &'a [IntSet],
    control: &'a Control,
    encoded: Encoded,
    labels: FxHashMap<(&'static str, SmallVec<[i64; 2]>), u32>,
    /// By variable: its vertex, and its class if its values are points.
    own: Vec<u32>,
    classes: Vec<Option<usize>>,
    /// By class and value: the point, and how many variables may take it.
    values: BTreeMap<(usize, i64), (u32, usize)>,
    /// By expression, and by the address of a list of options.
    known: Vec<Option<u32>>,
    lists: FxHashMap<*const ExprId, u32>,
    assignment: Vec<i64>,
    valuation: Valuation,
    steps: usize,
}

/// Also gives the steps taken. `None` if they are too many, or the run is cancelled.
pub(super) fn encode(
    graph: &Presolved<'_>,
    domains: &[IntSet],
    control: &Control,
) -> (Option<Encoded>, usize) {
    let (maximum, greatest) = minimised_greatest(graph).unzip();
    let widest = control.params().reductions.symmetry_widest;
    let mut encoder = Encoder {
        graph,
        domains,
        control,
        encoded: Encoded { greatest: greatest.unwrap_or_default(), ..Encoded::default() },
        labels: FxHashMap::default(),
        own: vec![0; domains.len()],
        classes: value_classes(graph, domains, maximum, widest),
        values: BTreeMap::new(),
        known: vec![None; graph.exprs.len()],
        lists: FxHashMap::default(),
        assignment: vec![0; domains.len()],
        valuation: Valuation::new(&graph.exprs),
        steps: 0,
    };
    let is_whole = encoder.add_points().and_then(|()| encoder.add_root()).is_some();
    (is_whole.then_some(encoder.encoded), encoder.steps)
}

impl Encoder<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_add(steps);
        (self.steps <= self.control.params().reductions.symmetry_most_steps && !self.control.is_cancelled())
            .then_some(())
    }

    fn term(&mut self, name: &'static str, data: &[i64], edges: Vec<(i64, u32)>) -> Option<Term> {
        self.spend(STEPS_FOR_AN_EDGE * (1 + edges.len()) + data.len())?;
        let next = self.labels.len() as u32;
        Some(Term::new(*self.labels.entry((name, data.into())).or_insert(next), edges))
    }

    fn push(&mut self, term: Term) -> u32 {
        let terms = &mut self.encoded.terms;
        terms.edges += term.edges.len();
        terms.vertices.push(term);
        terms.vertices.len() as u32 - 1
    }

    fn vertex(&mut self, name: &'static str, data: &[i64], edges: Vec<(i64, u32)>) -> Option<u32> {
        let term = self.term(name, data, edges)?;
        if let Some(&known) = self.encoded.terms.numbers.get(&term) {
            return Some(known);
        }
        let number = self.push(term.clone());
        self.encoded.terms.numbers.insert(term, number);
        Some(number)
    }

    fn add_points(&mut self) -> Option<()> {
        let domains = self.domains;
        for (at, domain) in domains.iter().enumerate() {
            let Some(class) = self.classes[at] else { continue };
            self.spend(STEPS_FOR_AN_EDGE * domain.len() as usize)?;
            domain.iter().for_each(|value| self.values.entry((class, value)).or_default().1 += 1);
        }
        for (number, (&(_, value), (point, _))) in (0..).zip(&mut self.values) {
            *point = number;
            self.encoded.values.push(value);
        }
        let value = self.term("value", &[], Vec::new())?;
        self.encoded.terms.vertices.resize(self.values.len(), value);
        for (at, domain) in domains.iter().enumerate().filter(|it| it.1.len() > 1) {
            let term = match self.classes[at] {
                Some(class) => {
                    let edges = domain.iter().map(|value| (0, self.values[&(class, value)].0)).collect();
                    self.term("choice", &[], edges)?
                }
                None => self.term("number", &ends(domain), Vec::new())?,
            };
            self.own[at] = self.push(term);
            self.encoded.variables.push(VarId(at as u32));
        }
        self.encoded.terms.points = self.encoded.terms.vertices.len();
        for (at, domain) in domains.iter().enumerate().filter(|it| it.1.len() == 1) {
            self.own[at] = self.vertex("constant", &[domain.bounds()?.0], Vec::new())?;
        }
        Some(())
    }

    fn add_root(&mut self) -> Option<u32> {
        let (graph, mut edges) = (self.graph, Vec::new());
        for fact in graph.facts() {
            edges.push((fact.holds.into(), self.expression(fact.expr)?));
        }
        for (role, objective) in (2..).zip(&graph.objectives) {
            if role == 2 && !self.encoded.greatest.is_empty() {
                edges.extend(self.encoded.greatest.iter().map(|it| (role, self.own[it.index()])));
            } else {
                edges.push((role, self.expression(objective.expr)?));
            }
        }
        edges.sort_unstable();
        edges.dedup();
        self.vertex("root", &[], edges)
    }

    fn expression(&mut self, id: ExprId) -> Option<u32> {
        if self.known[id.index()].is_none() {
            self.known[id.index()] = Some(with_stack(|| match self.chooser(id) {
                Some(variable) => self.function_of(variable, id),
                None => self.compound(id),
            })?);
        }
        self.known[id.index()]
    }

    /// The expression's only variable, if the values of that are points.
    fn chooser(&self, id: ExprId) -> Option<VarId> {
        let SmallScope::One(variable) = self.graph.small_scope(id) else { return None };
        self.classes[variable.index()].map(|_| variable)
    }

    /// Stands for `variable == value`. A point that only one variable may take can do that itself.
    fn literal(&mut self, variable: VarId, value: i64) -> Option<u32> {
        match self.values[&(self.classes[variable.index()]?, value)] {
            (point, 1) => Some(point),
            (point, _) => self.vertex("literal", &[], vec![(0, self.own[variable.index()]), (1, point)]),
        }
    }

    /// Each value of the expression's only variable, with the result.
    fn tabulate(&mut self, variable: VarId, id: ExprId) -> Option<Vec<(i64, i64)>> {
        let (exprs, domains, mut rows) = (&self.graph.graph.exprs, self.domains, Vec::new());
        let formula = Formula::new(exprs, &[id]);
        self.spend(4 * formula.steps.len() * domains[variable.index()].len() as usize)?;
        formula.for_each_assignment(exprs, domains, &mut self.assignment, &mut self.valuation, |all, it| {
            rows.push((all[variable.index()], it.int(id).unwrap_or(UNDEFINED)));
        });
        Some(rows)
    }

    /// The literals, each with its result. A result that most of them have goes in the label instead.
    fn function_of(&mut self, variable: VarId, id: ExprId) -> Option<u32> {
        let (exprs, domain) = (&self.graph.graph.exprs, &self.domains[variable.index()]);
        // The commonest function by far needs no table.
        let (usual, rows) = if let Expr::Compare(relation @ (Relation::Equal | Relation::NotEqual), a, b) =
            exprs[id]
            && let (Some(_), Some(value)) = (exprs.as_variable(a), exprs.as_constant(b))
            && domain.len() > 2
            && domain.contains(value)
        {
            let result = i64::from(relation == Relation::Equal);
            (Some(1 - result), vec![(value, result)])
        } else {
            let mut rows = self.tabulate(variable, id)?;
            rows.sort_unstable_by_key(|row| row.1);
            let usual = rows.chunk_by(|a, b| a.1 == b.1).find(|it| 2 * it.len() > rows.len());
            (usual.map(|it| it[0].1), rows)
        };
        let unusual = rows.into_iter().filter(|row| Some(row.1) != usual);
        let edges = unusual.map(|(value, result)| Some((result, self.literal(variable, value)?)));
        let edges = edges.collect::<Option<_>>()?;
        self.vertex("function", usual.as_slice(), edges)
    }

    /// A term whose operands have these roles.
    fn with_roles(
        &mut self,
        name: &'static str,
        data: &[i64],
        operands: impl IntoIterator<Item = (i64, ExprId)>,
    ) -> Option<u32> {
        let edges = operands.into_iter().map(|(role, id)| Some((role, self.expression(id)?)));
        let edges = edges.collect::<Option<_>>()?;
        self.vertex(name, data, edges)
    }

    /// A term whose operands come in groups of one width. The order of the groups means nothing.
    fn with_groups(&mut self, name: &'static str, operands: &[ExprId], width: usize) -> Option<u32> {
        let groups = operands.chunks(width);
        let edges = groups.map(|it| Some((0, self.with_roles("group", &[], (0..).zip(it.iter().copied()))?)));
        let edges = edges.collect::<Option<_>>()?;
        self.vertex(name, &[], edges)
    }

    fn compound(&mut self, id: ExprId) -> Option<u32> {
        let exprs = &self.graph.graph.exprs;
        if let Expr::Element(index, options) = &exprs[id] {
            return self.lookup(*index, options);
        } else if let Some(items) = equated(exprs, id) {
            return self.equalities(&exprs[id], &items);
        }
        let mut operands = SmallVec::<[ExprId; 4]>::new();
        exprs[id].for_each_operand(|operand| operands.push(operand));
        let (ordered, unordered) = ((0..).zip(operands.iter().copied()), operands.iter().map(|&it| (0, it)));
        match exprs[id] {
            Expr::Const(value) => self.vertex("constant", &[value], Vec::new()),
            Expr::Undefined => self.vertex("constant", &[], Vec::new()),
            Expr::Var(variable) => Some(self.own[variable.index()]),
            Expr::Linear(ref terms, offset) => self.with_roles("sum", &[offset], terms.iter().copied()),
            Expr::Arithmetic(Arithmetic::Multiply, ..) => self.with_roles("product", &[], unordered),
            Expr::Arithmetic(operator, ..) => self.with_roles("arithmetic", &[operator as i64], ordered),
            Expr::Abs(operand) => self.absolute(operand),
            Expr::Min(_) => self.with_groups("min", &operands, 2),
            Expr::Max(_) => self.with_groups("max", &operands, 2),
            Expr::CountDistinct(_) => self.with_groups("count_distinct", &operands, 2),
            Expr::Within(_, low, high) => self.with_roles("within", &[low, high], ordered),
            Expr::If(..) => self.with_roles("if", &[], ordered),
            Expr::Compare(relation @ (Relation::Equal | Relation::NotEqual), ..) => {
                self.with_roles("compare", &[relation as i64], unordered)
            }
            Expr::Compare(relation, ..) => self.with_roles("compare", &[relation as i64], ordered),
            Expr::In(_, ref set) => self.with_roles("in", &ends(set), ordered),
            Expr::Defined(_) => self.with_roles("defined", &[], ordered),
            Expr::Not(_) => self.with_roles("not", &[], ordered),
            Expr::And(_) => self.with_roles("and", &[], unordered),
            Expr::Or(_) => self.with_roles("or", &[], unordered),
            Expr::Global(ref global) => self.global(global, &operands),
            Expr::Element(..) | Expr::Real(_) => None,
        }
    }

    /// `abs(a - b)` is also `abs(b - a)`, so a sum goes in with both signs.
    fn absolute(&mut self, operand: ExprId) -> Option<u32> {
        let Expr::Linear(ref terms, offset) = self.graph.graph.exprs[operand] else {
            return self.with_roles("abs", &[], [(0, operand)]);
        };
        let negated = self.with_roles("sum", &[-offset], terms.iter().map(|&(by, it)| (-by, it)))?;
        let edges = vec![(0, self.expression(operand)?), (0, negated)];
        self.vertex("abs", &[], edges)
    }

    /// The variables go in as points, for their values may be renamed.
    fn equalities(&mut self, expr: &Expr, items: &[Optional<VarId>]) -> Option<u32> {
        let edges = items.iter().map(|it| match (it.when, self.own[it.item.index()]) {
            (ExprId::TRUE, own) => Some((0, own)),
            (when, own) => {
                let edges = vec![(0, self.expression(when)?), (1, own)];
                Some((1, self.vertex("optional", &[], edges)?))
            }
        });
        let edges = edges.collect::<Option<_>>()?;
        let name = match expr {
            Expr::Compare(Relation::Equal, ..) => "equal",
            Expr::CountDistinct(_) => "values_taken",
            _ => "unequal",
        };
        self.vertex(name, &[], edges)
    }

    /// If the index is a function of one variable, each option goes with the literal that chooses it.
    fn lookup(&mut self, index: ExprId, options: &[ExprId]) -> Option<u32> {
        let Some(variable) = self.chooser(index) else {
            let list = match self.lists.get(&options.as_ptr()) {
                Some(&known) => known,
                None => self.with_roles("list", &[], (0..).zip(options.iter().copied()))?,
            };
            self.lists.insert(options.as_ptr(), list);
            let edges = vec![(0, self.expression(index)?), (1, list)];
            return self.vertex("lookup", &[], edges);
        };
        let cases = self.tabulate(variable, index)?.into_iter().map(|(value, at)| {
            let option = usize::try_from(at).ok().and_then(|at| options.get(at));
            let option = self.expression(option.copied().unwrap_or(ExprId::UNDEFINED))?;
            let edges = vec![(0, self.literal(variable, value)?), (1, option)];
            Some((0, self.vertex("case", &[], edges)?))
        });
        let edges = cases.collect::<Option<_>>()?;
        self.vertex("cases", &[], edges)
    }

    fn global(&mut self, global: &Global, operands: &[ExprId]) -> Option<u32> {
        let ordered = (0..).zip(operands.iter().copied());
        match global {
            Global::AllDifferent(_) => self.with_groups("all_different", operands, 2),
            Global::NoOverlap(_) => self.with_groups("no_overlap", operands, 3),
            Global::NoOverlap2d(_) => self.with_groups("no_overlap_2d", operands, 5),
            // The capacity is a shorter group of its own.
            Global::Cumulative { .. } => self.with_groups("cumulative", operands, 4),
            Global::Table(_, table) => {
                self.with_roles("table", &[std::sync::Arc::as_ptr(table).addr() as i64], ordered)
            }
            Global::Lex { left, strict, .. } => {
                self.with_roles("lex", &[left.len() as i64, (*strict).into()], ordered)
            }
            Global::Inverse(left, _) => self.with_roles("inverse", &[left.len() as i64], ordered),
            Global::Circuit(_) => self.with_roles("circuit", &[], ordered),
            Global::Subcircuit(_) => self.with_roles("subcircuit", &[], ordered),
            Global::Connected(_, adjacency) => self.with_roles(
                "connected",
                &Vec::from_iter(adjacency.edges().flat_map(|(a, b)| [a as i64, b as i64])),
                ordered,
            ),
            Global::Regular(_, automaton) => {
                let mut data = vec![automaton.first as i64, automaton.accepting.len() as i64];
                data.extend(automaton.accepting.iter().map(|&it| i64::from(it)));
                data.extend(automaton.moves.iter().flat_map(|&(from, by, to)| [from as i64, by, to as i64]));
                self.with_roles("regular", &data, ordered)
            }
        }
    }
}

fn ends(set: &IntSet) -> Vec<i64> {
    set.ranges().iter().flat_map(|&(low, high)| [low, high]).collect()
}
