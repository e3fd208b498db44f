//! The textbook search, told step by step.
//!
//! The engine takes the values that an assignment rules out from its neighbours at once, under every strategy.
//! The textbook does so only with AC-3, and otherwise meets them later and skips them. The steps are the
//! textbook's: a `Recorder` keeps such values, with their causes, until their variable's turn comes.

mod blame;
mod hooks;
mod recorder;
mod step;
#[cfg(test)]
mod tests;

pub(crate) use recorder::Recorder;
pub(crate) use step::{Aim, Cause, Failure, Listener, Reason, Removal, Step, Target};

/// The search is compiled once for each of these, so with `Untraced` every hook is dead code.
pub(crate) trait Tracing<'a> {
    /// `None` if nobody listens.
    fn recorder(&mut self) -> Option<&mut Recorder<'a>>;
}

#[derive(Debug)]
pub(crate) struct Untraced;

impl<'a> Tracing<'a> for Untraced {
    #[inline(always)]
    fn recorder(&mut self) -> Option<&mut Recorder<'a>> {
        None
    }
}

impl<'a> Tracing<'a> for Recorder<'a> {
    fn recorder(&mut self) -> Option<&mut Recorder<'a>> {
        self.is_heard().then_some(self)
    }
}
