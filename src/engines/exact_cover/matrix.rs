//! Reads a graph as an exact cover.
//!
//! An *option* is a value of a variable. An *item* is a rule that counts some options: a *primary* one wants exactly
//! one of them, and any other at most one. Each variable is an item too.

use crate::base::Control;
use crate::graph::{Expr, ExprId, Formula, Relation, Valuation, VarId};
use crate::presolve::{LinearForm, Presolved, SmallScope};

/// The most values of all variables together, and the most evaluations for reading the rules.
const MOST_VALUES: u64 = 1 << 21;
const MOST_STEPS: u64 = 1 << 26;

#[derive(Clone, Debug)]
pub(super) struct CoverOption {
    variable: VarId,
    value: i64,
    /// Distinct.
    pub(super) items: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct CoverMatrix {
    pub(super) is_primary: Vec<bool>,
    pub(super) options: Vec<CoverOption>,
    /// The value of each variable for which no option is taken. No rule counts it.
    defaults: Vec<i64>,
}

struct MatrixReader<'a> {
    graph: &'a Presolved<'a>,
    /// For each value of each variable. `None` once it is ruled out.
    options: Vec<Vec<Option<CoverOption>>>,
    is_primary: Vec<bool>,
    valuation: Valuation,
    assignment: Vec<i64>,
    steps: u64,
}

/// The terms of a count that must be 1, or at most 1, and which of those it is.
fn counted(graph: &Presolved<'_>, rule: ExprId) -> Option<(Vec<(i128, ExprId)>, bool)> {
    let Expr::Compare(relation, a, b) = graph.exprs[rule] else { return None };
    let is_reversed = relation == Relation::Equal && graph.exprs.as_constant(a).is_some();
    let (sum, most) = if is_reversed { (b, a) } else { (a, b) };
    let form = LinearForm::expanded(&graph.exprs, 1, sum)?;
    let most =
        i128::from(graph.exprs.as_constant(most)?) - form.constant - i128::from(relation == Relation::Less);
    let is_narrow = form.terms.iter().all(|term| matches!(graph.small_scope(term.1), SmallScope::One(_)));
    (most == 1 && relation != Relation::NotEqual && is_narrow)
        .then(|| (form.terms.to_vec(), relation == Relation::Equal))
}

impl MatrixReader<'_> {
    /// Calls `note` for each option that is left of an expression's one variable, with the expression's value.
    fn tabulate(
        &mut self,
        id: ExprId,
        mut note: impl FnMut(&mut Option<CoverOption>, Option<i64>) -> Option<()>,
    ) -> Option<()> {
        let formula = Formula::new(&self.graph.exprs, &[id]);
        let [variable] = formula.scope[..] else { return None };
        self.steps += (formula.steps.len() * self.options[variable.index()].len()) as u64;
        (self.steps <= MOST_STEPS).then_some(())?;
        for option in &mut self.options[variable.index()] {
            let Some(CoverOption { value, .. }) = option else { continue };
            self.assignment[variable.index()] = *value;
            formula.evaluate(&self.graph.exprs, &self.assignment, &mut self.valuation);
            note(option, self.valuation.int(id))?;
        }
        Some(())
    }

    fn add_item(&mut self, terms: &[(i128, ExprId)], is_primary: bool) -> Option<()> {
        let item = self.is_primary.len() as u32;
        self.is_primary.push(is_primary);
        terms.iter().try_for_each(|&(coefficient, id)| {
            self.tabulate(id, |option, value| {
                let items = &mut option.as_mut()?.items;
                match value.map(|it| coefficient * i128::from(it)) {
                    Some(..0) => return None,
                    Some(0) => {}
                    Some(1) if items.last() != Some(&item) => items.push(item),
                    // Alone it counts too much, or is undefined.
                    _ => *option = None,
                }
                Some(())
            })
        })
    }
}

impl CoverMatrix {
    pub(super) fn of(graph: &Presolved<'_>, control: &Control) -> Option<Self> {
        let values = graph.domains.iter().map(|it| it.len()).fold(0, u64::saturating_add);
        (!graph.optimizes() && graph.over.is_none() && values <= MOST_VALUES).then_some(())?;
        let rules = graph.conjuncts().iter().map(|it| it.expr).filter(|&it| it != ExprId::TRUE);
        let is_unary = |rule: &ExprId| matches!(graph.small_scope(*rule), SmallScope::One(_));
        let counts: Vec<_> = rules
            .clone()
            .filter(|it| !is_unary(it))
            .map(|rule| counted(graph, rule))
            .collect::<Option<_>>()?;
        counts.iter().any(|it| it.1).then_some(())?;
        let options = (0..).map(VarId).zip(&graph.domains).map(|(variable, domain)| {
            domain.iter().map(|value| Some(CoverOption { variable, value, items: Vec::new() })).collect()
        });
        let (valuation, assignment) = (Valuation::new(&graph.exprs), vec![0; graph.domains.len()]);
        let mut reader = MatrixReader {
            graph,
            options: options.collect(),
            is_primary: Vec::new(),
            valuation,
            assignment,
            steps: 0,
        };
        for rule in rules.filter(is_unary) {
            reader.tabulate(rule, |option, value| {
                option.take_if(|_| value != Some(1));
                Some(())
            })?;
        }
        for (terms, is_primary) in counts {
            reader.add_item(&terms, is_primary).filter(|()| !control.is_cancelled())?;
        }
        let mut matrix = Self { is_primary: reader.is_primary, options: Vec::new(), defaults: Vec::new() };
        reader
            .options
            .into_iter()
            .try_for_each(|own| matrix.add_variable(own.into_iter().flatten().collect()))?;
        Some(matrix)
    }

    /// `None` if it has a choice that no primary item would make the search try. Other engines count those faster.
    fn add_variable(&mut self, mut own: Vec<CoverOption>) -> Option<()> {
        let default = own.iter().position(|it| it.items.is_empty()).map(|at| own.remove(at).value);
        own.iter().all(|it| it.items.iter().any(|&item| self.is_primary[item as usize])).then_some(())?;
        self.defaults.push(default.unwrap_or_default());
        if default.is_none() || own.len() > 1 {
            own.iter_mut().for_each(|it| it.items.push(self.is_primary.len() as u32));
            self.is_primary.push(default.is_none());
        }
        self.options.extend(own);
        Some(())
    }

    pub(super) fn write_solution(&self, taken: impl Iterator<Item = u32>, solution: &mut Vec<i64>) {
        solution.clone_from(&self.defaults);
        taken.map(|it| &self.options[it as usize]).for_each(|it| solution[it.variable.index()] = it.value);
    }
}
