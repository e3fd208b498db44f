//! A maximum clique by branch and bound with greedy colourings (Tomita and Seki 2003), on bit sets (San Segundo,
//! Rodríguez-Losada and Jiménez 2011). Unlike there, each node is searched with just its neighbours of higher degree, so
//! a large sparse graph needs no matrix.

/// Each level of the search holds a set of candidates, so a wider neighbourhood is cut to so many nodes.
const WIDEST: usize = 1024;

type Nodes = Vec<u64>;

struct CliqueSearch<'a> {
    /// The nodes of the neighbourhood, and the neighbours of each by their places in it.
    members: &'a [usize],
    rows: Vec<Nodes>,
    clique: Vec<usize>,
    best: &'a mut Vec<usize>,
    budget: &'a mut usize,
}

/// Replaces `best`, which is a clique, with a largest one, or with the largest that the budget of steps finds.
pub(super) fn enlarge_clique(neighbours: &[Vec<usize>], best: &mut Vec<usize>, budget: &mut usize) {
    let rank = |node: usize| (std::cmp::Reverse(neighbours[node].len()), node);
    let mut order: Vec<_> = (0..neighbours.len()).collect();
    order.sort_unstable_by_key(|&node| rank(node));
    let mut places = vec![None; neighbours.len()];
    for node in order {
        let mut members: Vec<_> =
            neighbours[node].iter().copied().filter(|&it| rank(it) < rank(node)).collect();
        if *budget == 0 || members.len() < best.len() {
            continue;
        }
        members.sort_unstable_by_key(|&it| rank(it));
        members.truncate(WIDEST);
        members.iter().enumerate().for_each(|(place, &it)| places[it] = Some(place));
        let rows = members.iter().map(|&member| {
            *budget = budget.saturating_sub(neighbours[member].len());
            set_of(neighbours[member].iter().filter_map(|&it| places[it]), members.len())
        });
        let rows = rows.collect();
        members.iter().for_each(|&it| places[it] = None);
        CliqueSearch { members: &members, rows, clique: vec![node], best, budget }
            .extend(set_of(0..members.len(), members.len()));
    }
}

fn set_of(places: impl Iterator<Item = usize>, size: usize) -> Nodes {
    let mut set = vec![0; size.div_ceil(64)];
    places.for_each(|place| set[place / 64] |= 1 << (place % 64));
    set
}

fn first(set: &[u64]) -> Option<usize> {
    let word = set.iter().position(|&word| word != 0)?;
    Some(64 * word + set[word].trailing_zeros() as usize)
}

fn remove(set: &mut [u64], place: usize) {
    set[place / 64] &= !(1 << (place % 64));
}

impl CliqueSearch<'_> {
    fn extend(&mut self, mut candidates: Nodes) {
        if self.clique.len() > self.best.len() {
            self.best.clone_from(&self.clique);
        }
        for (place, colours) in self.coloured(&candidates).into_iter().rev() {
            if self.clique.len() + colours <= self.best.len() || *self.budget == 0 {
                return;
            }
            self.clique.push(self.members[place]);
            self.extend(candidates.iter().zip(&self.rows[place]).map(|(a, b)| a & b).collect());
            self.clique.pop();
            remove(&mut candidates, place);
        }
    }

    /// Each candidate with its colour, in ascending order. A clique has at most one node of each colour.
    fn coloured(&mut self, candidates: &[u64]) -> Vec<(usize, usize)> {
        let (mut left, mut free, mut order, mut colour) = (candidates.to_vec(), Vec::new(), Vec::new(), 0);
        while first(&left).is_some() {
            colour += 1;
            free.clone_from(&left);
            while let Some(place) = first(&free) {
                remove(&mut left, place);
                remove(&mut free, place);
                free.iter_mut().zip(&self.rows[place]).for_each(|(word, taken)| *word &= !taken);
                order.push((place, colour));
            }
        }
        *self.budget = self.budget.saturating_sub((order.len() + 8) * (candidates.len() + 2));
        order
    }
}

#[cfg(test)]
mod tests {
    use super::enlarge_clique;

    #[test]
    fn it_finds_a_clique_as_large_as_any_subset() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (size, density) = (random.usize(1..11), random.f64());
            let mut neighbours = vec![Vec::new(); size];
            for (a, b) in (0..size).flat_map(|b| (0..b).map(move |a| (a, b))) {
                if random.f64() < density {
                    neighbours[a].push(b);
                    neighbours[b].push(a);
                }
            }
            let is_clique = |nodes: &[usize]| {
                (0..nodes.len()).all(|at| nodes[..at].iter().all(|it| neighbours[nodes[at]].contains(it)))
            };
            let subsets = (0..1 << size).map(|set| Vec::from_iter((0..size).filter(|at| set >> at & 1 == 1)));
            let largest = subsets.filter(|it| is_clique(it)).map(|it| it.len()).max();
            let mut found = Vec::new();
            enlarge_clique(&neighbours, &mut found, &mut 1_000_000);
            assert!(is_clique(&found), "seed {seed}");
            assert_eq!(Some(found.len()), largest, "seed {seed}");
        }
    }
}
