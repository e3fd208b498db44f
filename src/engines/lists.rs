//! A list for each of many keys, in one allocation.

pub(super) struct Lists<T> {
    /// Empty if every list is.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Each list keeps the order of `pairs`, whose keys lie below `keys`.
    pub(super) fn new(keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let Some((_, filler)) = pairs.clone().next() else {
            return Self { starts: Vec::new(), items: Vec::new() };
        };
        let mut starts = vec![0_u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut items = vec![filler; starts[keys + 1] as usize];
        for (key, item) in pairs {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        }
        Self { starts, items }
    }

    pub(super) fn of(&self, key: usize) -> &[T] {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}
