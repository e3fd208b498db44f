//! Reads resources from globals, and from cliques of pairwise disjunctions.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::inequalities::{alternatives, sum};
use super::roles::ResourceTask;
use super::{ProjectReader, StartDifference, as_time};
use crate::engines::schedule::project::{Claim, Renewable, Time};
use crate::graph::{ExprId, Formula, IntSet, Interval};

/// An activity with a length for each mode, as it stands in a disjunction.
type Rival = (usize, Vec<Time>);

/// The graph of disjunctions `a + d <= b or b + e <= a`.
#[derive(Default)]
pub(super) struct Disjunctions {
    rivals: IndexSet<Rival, FxBuildHasher>,
    pairs: IndexSet<(usize, usize), FxBuildHasher>,
}

impl ProjectReader<'_> {
    /// Changes nothing unless the resource is understood in full.
    pub(super) fn read_resource(&mut self, tasks: &[ResourceTask], capacity: ExprId) -> Option<()> {
        self.only_reads(&[capacity], [None; 2]).then_some(())?;
        Formula::new(self.exprs, &[capacity]).evaluate(self.exprs, &self.assignment, &mut self.valuation);
        let capacity = u32::try_from(self.valuation.int(capacity)?).ok()?;
        let (mut claims, mut fixed, mut impossible) = (Vec::new(), Vec::new(), Vec::new());
        for &ResourceTask { when, item: (Interval { start, length }, demand) } in tasks {
            let offset = self.difference(&sum(self.exprs, &[(1, start)], 0)?)?;
            let [owner, None] = offset.activities else { return None };
            self.only_reads(&[when, length, demand], offset.activities).then_some(())?;
            let formula = Formula::new(self.exprs, &[when, length, demand]);
            for mode in 0..self.mode_count(owner) {
                let begin = self.rest(&offset, [mode, 0]);
                formula.evaluate(self.exprs, &self.assignment, &mut self.valuation);
                let amount = |id| self.valuation.int(id).filter(|&it| it >= 0);
                match (begin, amount(length), amount(demand)) {
                    _ if !self.valuation.holds(when) => {}
                    (Some(_), Some(0), Some(_)) | (Some(_), Some(_), Some(0)) => {}
                    (Some(begin), Some(length), Some(demand)) if demand <= capacity.into() => {
                        let (begin, end) = (as_time(begin)?, as_time(begin.checked_add(length)?)?);
                        let claim =
                            Claim { resource: self.resources.len(), begin, end, demand: demand as u32 };
                        match owner {
                            Some(activity) => claims.push((activity, mode, claim)),
                            None => fixed.push(claim),
                        }
                    }
                    _ => impossible.push((owner?, mode)),
                }
            }
        }
        impossible.into_iter().for_each(|(activity, mode)| self.windows[activity][mode] = IntSet::default());
        self.add_resource(capacity, claims, fixed);
        Some(())
    }

    fn add_resource(&mut self, capacity: u32, claims: Vec<(usize, usize, Claim)>, fixed: Vec<Claim>) {
        let exceed = |a: u32, b: u32| u64::from(a) + u64::from(b) > capacity.into();
        let mut demands: Vec<_> = claims.iter().map(|it| it.2.demand).collect();
        demands.sort_unstable();
        let mut seen = FxHashSet::default();
        let is_machine = demands.get(..2).is_none_or(|least| exceed(least[0], least[1]))
            && fixed.iter().all(|it| demands.first().is_none_or(|&least| exceed(least, it.demand)))
            && claims.iter().all(|it| seen.insert((it.0, it.1)));
        for (activity, mode, claim) in claims {
            let blocked = fixed.iter().filter(|it| exceed(it.demand, claim.demand));
            let starts =
                blocked.map(|it| ((it.begin - claim.end + 1).into(), (it.end - claim.begin - 1).into()));
            self.forbid(activity, mode, &IntSet::from_ranges(starts));
            self.activities[activity].modes[mode].claims.push(claim);
        }
        // On a machine, the windows say all that the fixed tasks do.
        self.resources.push(Renewable {
            capacity,
            fixed: if is_machine { Vec::new() } else { fixed },
            is_machine,
        });
    }

    /// The globals have been read, so a disjunction that one of them implies is dropped.
    pub(super) fn read_disjunction(&mut self, condition: ExprId, all: &mut Disjunctions) -> Option<()> {
        let [p, q] = alternatives(self.exprs, condition)?;
        let (p, q) = (self.difference(&p)?, self.difference(&q)?);
        (p.activities == [q.activities[1], q.activities[0]]).then_some(())?;
        let (a, b) = (self.rival(&p)?, self.rival(&q)?);
        if !self.are_kept_apart(&a, &b) {
            let [a, b] = [a, b].map(|it| all.rivals.insert_full(it).0);
            all.pairs.insert((a.min(b), a.max(b)));
        }
        Some(())
    }

    fn rival(&mut self, difference: &StartDifference) -> Option<Rival> {
        let [Some(activity), Some(_)] = difference.activities else { return None };
        (!difference.reads_mode[1]).then_some(())?;
        let lengths =
            (0..self.mode_count(Some(activity))).map(|mode| as_time(self.rest(difference, [mode, 0])?));
        Some((activity, lengths.map(|it| it.filter(|&length| length > 0)).collect::<Option<_>>()?))
    }

    fn are_kept_apart(&self, a: &Rival, b: &Rival) -> bool {
        let modes =
            |(activity, lengths): &Rival| self.activities[*activity].modes.iter().zip(lengths.clone());
        modes(a).all(|(first, d)| {
            modes(b).all(|(second, e)| {
                first.claims.iter().any(|x| {
                    let room = self.resources[x.resource].capacity - x.demand;
                    let mut clashing =
                        second.claims.iter().filter(|y| y.resource == x.resource && y.demand > room);
                    clashing.any(|y| x.end - y.begin >= d && y.end - x.begin >= e)
                })
            })
        })
    }

    /// Covers the disjunctions greedily with cliques, each of which is a machine.
    pub(super) fn add_cliques(&mut self, Disjunctions { rivals, pairs }: Disjunctions) -> Option<()> {
        let mut neighbours = vec![Vec::new(); rivals.len()];
        for &(a, b) in &pairs {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let (mut is_covered, pair) = (vec![false; pairs.len()], |a: usize, b: usize| (a.min(b), a.max(b)));
        for (at, &(a, b)) in pairs.iter().enumerate() {
            if is_covered[at] {
                continue;
            }
            let mut clique = vec![a, b];
            for &next in &neighbours[a] {
                if clique.iter().all(|&member| pairs.contains(&pair(member, next))) {
                    clique.push(next);
                }
            }
            self.spend(neighbours[a].len() + clique.len().pow(2))?;
            let (resource, mut claims) = (self.resources.len(), Vec::new());
            for (count, &member) in clique.iter().enumerate() {
                let covered = clique[..count].iter().filter_map(|&it| pairs.get_index_of(&pair(it, member)));
                covered.for_each(|at| is_covered[at] = true);
                let (activity, lengths) = &rivals[member];
                let claim = |(mode, &end)| (*activity, mode, Claim { resource, begin: 0, end, demand: 1 });
                claims.extend(lengths.iter().enumerate().map(claim));
            }
            self.add_resource(1, claims, Vec::new());
        }
        Some(())
    }
}
