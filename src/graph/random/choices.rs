//! The one source of every random test's choices, so that a failing case can be shrunk and replayed.
//!
//! This is internal test-case reduction, as in Hypothesis (MacIver and Donaldson, 2020): a case is the list of
//! numbers that it drew, and proptest shrinks that list, not the model that was made from it. A generator need
//! only make a smaller choice mean a simpler case. Past the end of a list, every choice is 0.
//!
//! `CSPC_TEST_MODELS` sets how many cases each test tries, and `CSPC_TEST_CHOICES` replays one.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::{Bound, RangeBounds};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::Once;
use std::{env, thread};

use fastrand::Rng;
use proptest::num::u64::BinarySearch;
use proptest::strategy::{NewTree, Strategy};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

/// A handle on the choices of one case. Its clones draw from the same list.
#[derive(Clone, Default)]
pub(crate) struct Choices(Rc<RefCell<Tape>>);

#[derive(Default)]
struct Tape {
    /// Makes a new case. Without it, `given` is replayed.
    fresh: Option<Rng>,
    given: Vec<u64>,
    drawn: Vec<u64>,
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        /// Values nearer to 0 are simpler.
        pub(crate) fn $type(&self, range: impl RangeBounds<$type>) -> $type {
            let end = |bound: Bound<&$type>, inward: i128, unbounded: $type| match bound {
                Bound::Included(&end) => end as i128,
                Bound::Excluded(&end) => end as i128 + inward,
                Bound::Unbounded => unbounded as i128,
            };
            self.between(end(range.start_bound(), 1, $type::MIN), end(range.end_bound(), -1, $type::MAX)) as $type
        }
    )*};
}

impl Choices {
    /// One fixed case, for a test that needs an irregular instance and not many.
    pub(crate) fn with_seed(seed: u64) -> Self {
        Self(Rc::new(RefCell::new(Tape { fresh: Some(Rng::with_seed(seed)), ..Tape::default() })))
    }

    fn replaying(given: &[u64]) -> Self {
        Self(Rc::new(RefCell::new(Tape { given: given.to_vec(), ..Tape::default() })))
    }

    fn draw(&self, most: u64) -> u64 {
        let Tape { fresh, given, drawn } = &mut *self.0.borrow_mut();
        let choice = match fresh {
            Some(fresh) => fresh.u64(..=most),
            None => given.get(drawn.len()).map_or(0, |&choice| choice.min(most)),
        };
        drawn.push(choice);
        choice
    }

    /// Choices count up from the value nearest to 0, and then down from it.
    fn between(&self, low: i128, high: i128) -> i128 {
        let simplest = 0.clamp(low, high);
        let value = simplest + i128::from(self.draw((high - low) as u64));
        if value <= high { value } else { simplest - (value - high) }
    }

    integers!(u8 u32 usize i64);

    /// False is simpler.
    pub(crate) fn one_in(&self, count: u64) -> bool {
        self.draw(count - 1) == count - 1
    }

    pub(crate) fn bool(&self) -> bool {
        self.one_in(2)
    }

    /// For an engine's own random numbers.
    pub(crate) fn seed(&self) -> u64 {
        self.draw(u32::MAX.into())
    }

    /// Earlier options are simpler.
    pub(crate) fn pick<T: Copy>(&self, options: &[T]) -> T {
        options[self.usize(..options.len())]
    }

    /// As `pick`, or `None` if there is no option.
    pub(crate) fn choice<I: IntoIterator<IntoIter: ExactSizeIterator>>(&self, options: I) -> Option<I::Item> {
        let mut options = options.into_iter();
        options.nth(self.usize(..=options.len().checked_sub(1)?))
    }

    pub(crate) fn shuffle<T>(&self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, at - self.usize(..=at)));
    }

    /// So many different items, or all if there are fewer.
    pub(crate) fn choose_multiple<T>(&self, items: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        (0..count.min(items.len())).map(|_| items.remove(self.usize(..items.len()))).collect()
    }

    /// From `least` to `most` rounds, each count as likely as another. Every further round is a choice of its
    /// own, so that shrinking can cut one out of the middle.
    pub(crate) fn rounds(&self, least: usize, most: usize) -> impl Iterator<Item = usize> + use<> {
        let choices = self.clone();
        (0..most).take_while(move |&round| round < least || choices.usize(..=most - round) > 0)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Trying,
    /// Panics are not printed.
    Shrinking,
    /// Notes are printed.
    Showing,
}

thread_local!(static PHASE: Cell<Phase> = const { Cell::new(Phase::Trying) });

/// Describes a part of the case. It is only printed for the shrunk case of a failure.
pub(crate) fn note(text: impl Display) {
    if PHASE.get() == Phase::Showing {
        println!("{text}");
    }
}

fn models() -> Option<u64> {
    env::var("CSPC_TEST_MODELS").ok().map(|text| text.parse().expect("CSPC_TEST_MODELS is a number"))
}

/// Asserts that the property panics on no case, of which it tries `CSPC_TEST_MODELS` or else the usual number.
/// Gives that number, so that the test can assert that enough of them were of interest.
pub(crate) fn for_all(usual: u64, property: impl FnMut(&Choices)) -> u64 {
    run(models().unwrap_or(usual), property)
}

/// As `for_all`, for cases that each cost as much as 40 small models.
pub(crate) fn for_all_slow(usual: u64, property: impl FnMut(&Choices)) -> u64 {
    run(models().map_or(usual, |models| usual.max(models / 40)), property)
}

type Property<'a> = RefCell<&'a mut dyn FnMut(&Choices)>;

fn run(cases: u64, mut property: impl FnMut(&Choices)) -> u64 {
    if let Ok(text) = env::var("CSPC_TEST_CHOICES") {
        let given = text.split_terminator(',').map(|it| it.parse().expect("a choice is a number"));
        PHASE.set(Phase::Showing);
        property(&Choices::replaying(&given.collect::<Vec<_>>()));
        return 0;
    }
    let property: Property<'_> = RefCell::new(&mut property);
    let Some(least) = least_failure(cases, &property) else { return cases };
    println!("\nThe shrunk case:");
    PHASE.set(Phase::Showing);
    let is_repeated = failure(&property, &Choices::replaying(&least)).is_some();
    panic!(
        "the case above fails{}. To replay it:\nCSPC_TEST_CHOICES={} cargo test {}",
        if is_repeated { "" } else { ", though not every time" },
        least.iter().map(u64::to_string).collect::<Vec<_>>().join(","),
        thread::current().name().unwrap_or_default(),
    );
}

/// The choices that the property drew, if it panics.
fn failure(property: &Property<'_>, choices: &Choices) -> Option<Vec<u64>> {
    panic::catch_unwind(AssertUnwindSafe(|| property.borrow_mut()(choices))).err()?;
    let mut drawn = choices.0.take().drawn;
    drawn.truncate(drawn.iter().rposition(|&choice| choice > 0).map_or(0, |last| last + 1));
    Some(drawn)
}

/// Lets proptest look for a value that `fails`, and shrink it.
fn search<S: Strategy>(cases: u64, values: S, fails: impl Fn(S::Value) -> bool) -> Option<S::Value> {
    let mut runner = TestRunner::new(Config {
        cases: cases.try_into().expect("the number of cases fits in 32 bits"),
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        max_shrink_iters: 2_000,
        ..Config::default()
    });
    match runner.run(&values, |value| if fails(value) { Err(TestCaseError::fail("")) } else { Ok(()) }) {
        Ok(()) => None,
        Err(TestError::Fail(_, value)) => Some(value),
        Err(TestError::Abort(reason)) => panic!("{reason}"),
    }
}

fn least_failure(cases: u64, property: &Property<'_>) -> Option<Vec<u64>> {
    let first = RefCell::new(None);
    search(cases, proptest::num::u64::ANY.no_shrink(), |seed| {
        first.replace(failure(property, &Choices::with_seed(seed)));
        first.borrow().is_some()
    })?;
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if PHASE.get() != Phase::Shrinking {
                usual(panic);
            }
        }));
    });
    PHASE.set(Phase::Shrinking);
    let least = first.take().map(|first| shrunk(first, property));
    PHASE.set(Phase::Trying);
    least
}

/// A number that starts as given, and shrinks toward 0.
#[derive(Debug)]
struct AtMost(u64);

impl Strategy for AtMost {
    type Tree = BinarySearch;
    type Value = u64;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Self> {
        Ok(BinarySearch::new(self.0))
    }
}

/// Cuts spans out of the choices and lowers them, until neither helps or a minute has passed.
fn shrunk(first: Vec<u64>, property: &Property<'_>) -> Vec<u64> {
    let (least, start) = (RefCell::new(first), std::time::Instant::now());
    let fails = |given: Vec<u64>| {
        let found = (start.elapsed().as_secs() < 60).then(|| failure(property, &Choices::replaying(&given)));
        let Some(found) = found.flatten() else { return false };
        let old = least.take();
        least.replace(std::cmp::min_by_key(old, found, |it| (it.len(), it.clone())));
        true
    };
    loop {
        let before = least.borrow().clone();
        for span in [32, 16, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1] {
            // A flag that shrinks to 0 cuts the span that starts at its place.
            let old = least.borrow().clone();
            search(1, Vec::from_iter(old.iter().map(|_| AtMost(1))), |flags| {
                let is_kept = |&at: &usize| !flags[(at + 1).saturating_sub(span)..=at].contains(&0);
                fails((0..old.len()).filter(is_kept).map(|at| old[at]).collect())
            });
        }
        let old = least.borrow().clone();
        search(1, Vec::from_iter(old.into_iter().map(AtMost)), fails);
        if *least.borrow() == before {
            return before;
        }
    }
}

#[test]
fn a_failure_shrinks_to_its_least_case() {
    let list = |random: &Choices| Vec::from_iter(random.rounds(0, 30).map(|_| random.i64(-999..=999)));
    let mut property = |random: &Choices| assert!(list(random).iter().filter(|&&it| it >= 100).count() < 2);
    let least = least_failure(100, &RefCell::new(&mut property)).unwrap();
    assert_eq!(list(&Choices::replaying(&least)), [100, 100]);
}

#[test]
fn every_value_of_a_range_has_one_choice() {
    let values = [0, 1, 2, 3, 4].map(|choice| Choices::replaying(&[choice]).i64(-2..3));
    assert_eq!(values, [0, 1, 2, -1, -2]);
}
