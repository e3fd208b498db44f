//! The annotations that mean something to cspc. All others are ignored.

use super::error::{FznFault, FznResult};
use super::items::{FznItems, FznValue, SearchAnnotation, Types};
use crate::base::diagnostic::Span;
use crate::graph::{Choice, Selection};

pub(super) enum Annotation<'a> {
    Value(FznValue),
    /// A declared name, or an annotation without arguments.
    Name(&'a str, Span),
    Call(&'a str, Span, Vec<Self>),
    List(Vec<Self>),
    Text,
}

impl FznItems<'_> {
    /// The value that an argument of the annotation at `place` stands for.
    pub(super) fn argument(&self, argument: &Annotation, place: Span) -> FznResult<FznValue> {
        match *argument {
            Annotation::Value(value) => Ok(value),
            Annotation::Name(name, place) => self.look_up(name, place),
            _ => Err(FznFault::Expected("a value in this annotation").at(place)),
        }
    }

    fn array_argument(&self, argument: &Annotation, place: Span) -> FznResult<Vec<FznValue>> {
        match argument {
            Annotation::List(list) => list.iter().map(|element| self.argument(element, place)).collect(),
            _ => Ok(self.elements(&self.argument(argument, place)?).to_vec()),
        }
    }

    /// The variable that a `defines_var` names.
    pub(super) fn defined_by(&self, annotation: &Annotation) -> FznResult<Option<FznValue>> {
        match annotation {
            Annotation::Call("defines_var", place, arguments) if let [only] = &arguments[..] => {
                self.argument(only, *place).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The index ranges in an `output_array`.
    pub(super) fn dimensions(&self, annotation: &Annotation) -> FznResult<Option<Vec<(i64, i64)>>> {
        let Annotation::Call("output_array", place, arguments) = annotation else { return Ok(None) };
        let malformed = || FznFault::Expected("a list of index ranges in this annotation").at(*place);
        let [axes] = &arguments[..] else { return Err(malformed()) };
        let range = |axis| match self.set(axis).map(|set| set.ranges()) {
            Some([]) => Ok((1, 0)),
            Some(&[range]) => Ok(range),
            _ => Err(malformed()),
        };
        self.array_argument(axes, *place)?.into_iter().map(range).collect::<FznResult<_>>().map(Some)
    }

    /// Records the searches and the warm starts in an annotation of the solve item.
    pub(super) fn add_searches(&mut self, annotation: &Annotation) -> FznResult<()> {
        let expected = |what, place: &Span| Err(FznFault::Expected(what).at(*place));
        match annotation {
            Annotation::List(parts) | Annotation::Call("seq_search" | "warm_start_array", _, parts) => {
                parts.iter().try_for_each(|part| self.add_searches(part))
            }
            Annotation::Call("int_search" | "bool_search", place, arguments) => {
                let [on, by, first, ..] = &arguments[..] else {
                    return expected("variables and two heuristics in this search", place);
                };
                let on = self.array_argument(on, *place)?;
                if !on.iter().all(|value| value.types().within(Types::INT_OR_BOOL)) {
                    return expected("integers or Booleans in this search", place);
                }
                let by_degree = matches!(by, Annotation::Name("occurrence" | "most_constrained", _));
                let (selection, choice) = (selection(by), choice(first));
                self.searches.push(SearchAnnotation { on, selection, choice, by_degree });
                Ok(())
            }
            Annotation::Call("warm_start", place, arguments) => {
                let [on, values] = &arguments[..] else {
                    return expected("variables and their values in this warm start", place);
                };
                let pairs =
                    self.array_argument(on, *place)?.into_iter().zip(self.array_argument(values, *place)?);
                self.hints.extend(pairs.filter_map(|(on, value)| on.variable().zip(value.fixed())));
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

fn selection(heuristic: &Annotation) -> Selection {
    match heuristic {
        Annotation::Name("first_fail" | "most_constrained" | "dom_w_deg", _) => Selection::FewestValues,
        Annotation::Name("anti_first_fail", _) => Selection::MostValues,
        Annotation::Name("smallest" | "smallest_largest", _) => Selection::LeastLowerBound,
        Annotation::Name("largest" | "largest_smallest", _) => Selection::GreatestUpperBound,
        Annotation::Name("max_regret", _) => Selection::GreatestRegret,
        _ => Selection::First,
    }
}

fn choice(heuristic: &Annotation) -> Choice {
    match heuristic {
        Annotation::Name("indomain_max" | "outdomain_min", _) => Choice::Greatest,
        Annotation::Name("indomain_split", _) => Choice::LowerHalf,
        Annotation::Name("indomain_interval", _) => Choice::FirstInterval,
        Annotation::Name("indomain_reverse_split", _) => Choice::UpperHalf,
        Annotation::Name("indomain_split_random", _) => Choice::RandomHalf,
        Annotation::Name("indomain_middle", _) => Choice::Middle,
        Annotation::Name("indomain_median", _) => Choice::Median,
        Annotation::Name("outdomain_median", _) => Choice::NotMedian,
        Annotation::Name("indomain_random" | "outdomain_random", _) => Choice::Random,
        _ => Choice::Least,
    }
}
