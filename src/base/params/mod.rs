//! The parameters: a switch for each method, and every tuned number with its default, its range and its reason.
//!
//! They are for experiments, such as measuring a method's worth with `--param lns=false`. No value changes an answer.

mod anneal;
mod bounds;
mod engines;
mod lcg;
mod reductions;
mod routing;
mod schedule;

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::diagnostic::{Code, Diag, nearest};

pub(crate) use self::anneal::*;
pub(crate) use self::bounds::*;
pub(crate) use self::engines::*;
pub(crate) use self::lcg::*;
pub(crate) use self::reductions::*;
pub(crate) use self::routing::*;
pub(crate) use self::schedule::*;

/// Declares the methods, each with the name of its switch.
macro_rules! methods {
    ($($method:ident $name:literal $about:literal;)*) => {
        /// A way of searching or inferring that can be switched off, and that the statistics account for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Method {
            $(#[doc = $about] $method,)*
        }

        const METHODS: &[(&str, &str)] = &[$(($name, $about),)*];
    };
}

/// Declares a group of numbers: `name: type = default, range, "reason";`.
macro_rules! numbers {
    ($group:ident { $($name:ident: $type:ty = $default:expr, $range:expr, $reason:literal;)* }) => {
        #[derive(Clone, Debug)]
        pub(crate) struct $group {
            $(#[doc = $reason] pub(crate) $name: $type,)*
        }

        impl Default for $group {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl $group {
            pub(super) fn visit(&mut self, _visit: &mut dyn FnMut(&'static str, &'static str, &mut dyn super::Setting)) {
                $(_visit(stringify!($name), $reason, &mut (&mut self.$name, $range));)*
            }
        }
    };
}
use numbers;

methods! {
    Bitset "bitset" "Forward checking on bit vectors, for small models of two variables to a constraint.";
    ExactCover "exact_cover" "Dancing links, for models in which each rule wants exactly one, or at most one, of some choices.";
    Backtrack "backtrack" "Backtracking with arc consistency. It runs in any case if no other engine may.";
    Lcg "lcg" "Lazy clause generation: conflict-driven search, with branch and bound for an objective.";
    Wcsp "wcsp" "The weighted search, on factors as tables of costs.";
    Local "local" "Min-conflicts local search.";
    Anneal "anneal" "Simulated annealing, with moves that follow the model's arrays.";
    Schedule "schedule" "Local search for schedules: tabu search on critical blocks, and searches on activity lists.";
    Routing "routing" "Local search for routes: ruin and recreate, and moves between neighbours.";
    LinKernighan "lin_kernighan" "Chains of moves for one long tour.";
    RouteBounds "route_bounds" "The bounds on routes, of which `held_karp`, `q_routes` and `route_cuts` are the parts.";
    Components "components" "Counts independent parts of a model apart, and multiplies.";
    CoreGuided "core_guided" "Raises the bound on a sum by unsatisfiable cores.";
    Lns "lns" "Large-neighbourhood search around the best solution.";
    Subproblems "subproblems" "Solves a neighbourhood as a small problem, with a relaxation of its own.";
    Leaps "leaps" "Seeks a solution that is far better than the best, and away from it.";
    Lp "lp" "The linear relaxation, and branch and cut on it.";
    Diving "diving" "Rounds the linear relaxation, one column at a time, to a solution.";
    Rins "rins" "Searches where the linear relaxation and the best solution agree.";
    SubtourCuts "subtour_cuts" "Cuts off loops that miss some node of a circuit.";
    CliqueCuts "clique_cuts" "Cuts from sets of choices that exclude each other.";
    CoverCuts "cover_cuts" "Cuts from sets of items that cannot all fit.";
    ZeroHalfCuts "zero_half_cuts" "Cuts from the parity of a sum of rows.";
    MirCuts "mir_cuts" "Cuts from mixed-integer rounding of one row.";
    GomoryCuts "gomory_cuts" "Cuts from rounding a row of the simplex tableau.";
    ObjectiveProbing "objective_probing" "Raises the bound by refuting values of the objective, from below.";
    MaxClique "max_clique" "Seeks a largest set of variables that must all differ.";
    Parity "parity" "Refutes equations that cannot all hold modulo a small prime.";
    Probing "probing" "Fixes a choice whose opposite fails by propagation alone.";
    Dominance "dominance" "Fixes variables that gain nothing by another value, if one solution is enough.";
    Symmetry "symmetry" "Orders interchangeable variables and values, if one solution is enough.";
    HeldKarp "held_karp" "The 1-tree bound on the length of a tour.";
    QRoutes "q_routes" "The q-route bound on routes along which a load or the time grows.";
    RouteCuts "route_cuts" "Branch and cut on the arcs of routes, with cuts for subtours, capacity and windows.";
    ClauseExchange "clause_exchange" "Searches pass their short clauses to each other.";
    Elimination "elimination" "The weighted search eliminates variables of few neighbours.";
    AndOr "and_or" "The weighted search on a tree decomposition, with mini-bucket bounds.";
    Edac "edac" "The weighted search with soft arc consistency. It runs in any case if `and_or` is off.";
    Trws "trws" "Message passing raises the weighted search's bound.";
}

impl Method {
    pub(crate) fn name(self) -> &'static str {
        METHODS[self as usize].0
    }

    /// Whether it is an engine that cannot end a search by itself.
    pub(crate) fn is_heuristic(self) -> bool {
        matches!(self, Self::Local | Self::Anneal | Self::Schedule | Self::Routing | Self::RouteBounds)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Params {
    /// A bit for each method.
    off: u128,
    pub(crate) solve: SolveParams,
    pub(crate) backtrack: BacktrackParams,
    pub(crate) bitset: BitsetParams,
    pub(crate) wcsp: WcspParams,
    pub(crate) local: LocalParams,
    pub(crate) anneal: AnnealParams,
    pub(crate) lcg: LcgParams,
    pub(crate) bounds: BoundParams,
    pub(crate) reductions: ReductionParams,
    pub(crate) routing: RoutingParams,
    pub(crate) schedule: ScheduleParams,
}

/// One line of the table, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// What `--param` calls it.
    pub name: &'static str,
    /// Its value.
    pub value: String,
    /// The least and the greatest value, as `low..high`.
    pub range: String,
    /// What it does, or why it has that value.
    pub reason: &'static str,
}

/// A parameter's place and range, whatever its type.
trait Setting {
    /// False if the text is no value of the range.
    fn set(&mut self, text: &str) -> bool;

    /// The value and the range.
    fn show(&self) -> (String, String);
}

impl<T: FromStr + Display + PartialOrd> Setting for (&mut T, RangeInclusive<T>) {
    fn set(&mut self, text: &str) -> bool {
        text.parse().ok().filter(|value| self.1.contains(value)).map(|value| *self.0 = value).is_some()
    }

    fn show(&self) -> (String, String) {
        (self.0.to_string(), format!("{}..{}", self.1.start(), self.1.end()))
    }
}

impl Params {
    pub(crate) fn allows(&self, method: Method) -> bool {
        self.off >> method as u32 & 1 == 0
    }

    pub(crate) fn switch_off(&mut self, method: Method) {
        self.off |= 1 << method as u32;
    }

    fn visit(&mut self, visit: &mut dyn FnMut(&'static str, &'static str, &mut dyn Setting)) {
        for (bit, &(name, about)) in METHODS.iter().enumerate() {
            let mut is_on = self.off >> bit & 1 == 0;
            visit(name, about, &mut (&mut is_on, false..=true));
            self.off = self.off & !(1 << bit) | u128::from(!is_on) << bit;
        }
        self.solve.visit(visit);
        self.backtrack.visit(visit);
        self.bitset.visit(visit);
        self.wcsp.visit(visit);
        self.local.visit(visit);
        self.anneal.visit(visit);
        self.lcg.visit(visit);
        self.bounds.visit(visit);
        self.reductions.visit(visit);
        self.routing.visit(visit);
        self.schedule.visit(visit);
    }

    pub(crate) fn list(&self) -> Vec<Parameter> {
        let mut list = Vec::new();
        self.clone().visit(&mut |name, reason, setting| {
            let (value, range) = setting.show();
            list.push(Parameter { name, value, range, reason });
        });
        list
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) -> Result<(), Diag> {
        let mut outcome = None;
        self.visit(&mut |own, _, setting| {
            if own == name {
                outcome = Some((setting.set(value), setting.show().1));
            }
        });
        let error = |message| Diag::error(Code("invalid-argument"), message);
        match outcome {
            Some((true, _)) => Ok(()),
            Some((false, range)) => {
                Err(error(format!("`{name}` cannot be `{value}`")).help(format!("give a value in {range}")))
            }
            None => {
                let near = nearest(name, self.list().iter().map(|it| it.name));
                let help =
                    near.map_or("`cspc params` lists them".into(), |it| format!("did you mean `{it}`?"));
                Err(error(format!("the solver has no parameter `{name}`")).help(help))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Method, Params};

    #[test]
    fn names_are_distinct_and_defaults_are_in_range() {
        let (mut params, list) = (Params::default(), Params::default().list());
        for parameter in &list {
            assert_eq!(list.iter().filter(|it| it.name == parameter.name).count(), 1, "{}", parameter.name);
            assert!(params.set(parameter.name, &parameter.value).is_ok(), "{}", parameter.name);
        }
        assert_eq!(params.list(), list);
    }

    #[test]
    fn a_switch_turns_off_its_method_alone_and_bad_settings_are_refused() {
        let mut params = Params::default();
        params.set("lns", "false").unwrap();
        assert!(!params.allows(Method::Lns) && params.allows(Method::Lp));
        assert!(params.set("lns", "2").is_err() && params.set("lsn", "true").is_err());
    }
}
