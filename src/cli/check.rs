//! `cspc check`.

use super::arguments::ModelArguments;
use super::console::Console;
use super::load::{Loading, load};
use super::{Exit, fail, fail_early};
use crate::compile::{Incomplete, MissingData};
use crate::report::counted;
use crate::search::Control;

pub(super) fn run(arguments: &ModelArguments, console: &Console) -> Exit {
    let format = arguments.format;
    let (model, data) = match arguments.inputs() {
        Ok(inputs) => inputs,
        Err(error) => return fail_early(error, format, console),
    };
    let has_data = !data.defines.is_empty() || !data.files.is_empty();
    let missing = if has_data { MissingData::Error } else { MissingData::Allowed };
    let evidence = arguments.evidence();
    let loaded = load(
        &model,
        &data,
        Loading { missing, free_search: false, hint: None, evidence: evidence.as_ref() },
        &Control::default(),
    );
    let notes = loaded.notes();
    let extent = match &loaded.problem {
        Ok(problem) => {
            let (variables, factors) = super::size(problem.as_ref());
            format!("{}, {}", counted(variables, "variable"), counted(factors, "factor"))
        }
        Err(Incomplete::NeedsData) => "as far as it can be checked without its data".to_owned(),
        Err(Incomplete::Faulty | Incomplete::Stopped) => return fail(notes, format, console),
    };
    console.tell(format, notes);
    let remark = format!("{}: ok, {extent}", model.name());
    console.write(|out| format.report(false, false).approve(out, &remark, notes));
    Exit::Done
}
