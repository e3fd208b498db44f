//! The one source of a generator's choices, so that whatever can make or shrink bytes can drive it.

/// Each choice takes one byte. A smaller byte gives a simpler case, and past the end all bytes are 0.
pub(super) struct Choices<'a>(std::slice::Iter<'a, u8>);

impl<'a> Choices<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes.iter())
    }

    /// A number below `count`, which is from 1 to 256.
    pub(super) fn below(&mut self, count: usize) -> usize {
        usize::from(self.0.next().copied().unwrap_or(0)) * count / 256
    }

    /// False is the simpler answer.
    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(super) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }
}

/// More bytes than a model usually takes.
pub(super) fn seeded_bytes(seed: u64) -> [u8; 512] {
    let mut bytes = [0; 512];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
