//! Which link each expression reads, and which expressions of different frames are alike.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::RouteFrame;
use crate::graph::{Expr, ExprId, Exprs};

/// The links that an expression reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LinksRead {
    None,
    /// A frame, and its own node.
    One(u32, u32),
    Many,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LinkReading {
    pub(super) links: LinksRead,
    pub(super) has_other_variables: bool,
    /// Two expressions of one shape differ at most in the frame of their one link.
    pub(super) shape: u32,
}

impl LinkReading {
    const CONSTANT: Self = Self { links: LinksRead::None, has_other_variables: false, shape: 0 };

    fn with(self, other: Self) -> Self {
        let links = match (self.links, other.links) {
            (LinksRead::None, links) | (links, LinksRead::None) => links,
            (own, other) if own == other => own,
            _ => LinksRead::Many,
        };
        Self { links, has_other_variables: self.has_other_variables || other.has_other_variables, shape: 0 }
    }

    /// The frame and the node, if it is a function of that one link.
    pub(super) fn function_of(self) -> Option<(usize, usize)> {
        match self.links {
            LinksRead::One(frame, node) if !self.has_other_variables => Some((frame as usize, node as usize)),
            _ => None,
        }
    }
}

/// By expression.
pub(super) fn readings(exprs: &Exprs, frames: &[RouteFrame]) -> Vec<LinkReading> {
    let mut links = FxHashMap::default();
    for (frame, at) in frames.iter().zip(0..) {
        links.extend(
            frame.links.iter().zip(0..).filter_map(|(link, node)| Some((link.as_ref()?.0, (at, node)))),
        );
    }
    let (mut all, mut lists) = (Vec::<LinkReading>::with_capacity(exprs.len()), FxHashMap::default());
    let mut shapes = FxHashMap::<(Discriminant<Expr>, SmallVec<[i64; 5]>), u32>::default();
    for id in exprs.ids() {
        let (expr, mut reading) = (&exprs[id], LinkReading::CONSTANT);
        match expr {
            Expr::Var(variable) => match links.get(variable) {
                Some(&(frame, node)) => reading.links = LinksRead::One(frame, node),
                None => reading.has_other_variables = true,
            },
            Expr::Element(index, options) => {
                let of_list = || options.iter().fold(reading, |sum, it| sum.with(all[it.index()]));
                reading = all[index.index()].with(*lists.entry(options.as_ptr()).or_insert_with(of_list));
            }
            _ => expr.for_each_operand(|operand| reading = reading.with(all[operand.index()])),
        }
        let key = (frames.len() > 1 && reading.links != LinksRead::Many)
            .then(|| key(expr, reading, frames, &all))
            .flatten();
        reading.shape = key.map_or(id.index() as u32, |key| {
            *shapes.entry((discriminant(expr), key)).or_insert(id.index() as u32)
        });
        all.push(reading);
    }
    all
}

/// All but its kind that tells an expression from others. `None` if it is to be like no other.
fn key(
    expr: &Expr,
    reading: LinkReading,
    frames: &[RouteFrame],
    earlier: &[LinkReading],
) -> Option<SmallVec<[i64; 5]>> {
    let shape = |id: ExprId| i64::from(earlier[id.index()].shape);
    let mut key: SmallVec<_> = match (expr, reading.links) {
        (Expr::Var(_), LinksRead::One(frame, node)) => {
            [node.into(), frames[frame as usize].nodes.len() as i64][..].into()
        }
        (Expr::Var(_) | Expr::Const(_) | Expr::Global(_) | Expr::Real(_), _) => return None,
        (Expr::Element(index, options), _) => {
            return Some([shape(*index), options.as_ptr().addr() as i64][..].into());
        }
        (Expr::Linear(terms, offset), _) => terms.iter().map(|term| term.0).chain([*offset]).collect(),
        (Expr::Arithmetic(operator, ..), _) => [*operator as i64][..].into(),
        (Expr::Compare(relation, ..), _) => [*relation as i64][..].into(),
        (Expr::Within(_, low, high), _) => [*low, *high][..].into(),
        (Expr::In(_, set), _) => set.ranges().iter().flat_map(|&(low, high)| [low, high]).collect(),
        _ => SmallVec::new(),
    };
    expr.for_each_operand(|operand| key.push(shape(operand)));
    Some(key)
}
