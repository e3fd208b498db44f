//! `cspc check`.

use super::arguments::{Format, ModelArguments};
use super::console::Console;
use super::load::{Loading, load};
use super::{Exit, fail, fail_early};
use crate::base::Control;
use crate::lang::compile::{Incomplete, MissingData};
use crate::report::{JsonLayout, Listing, counted};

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
    let compiled = loaded.problem.as_ref().ok().and_then(|problem| problem.model());
    let listing = compiled.filter(|_| has_data).map(Listing::of);
    console.write(|out| match (&listing, format) {
        (Some(listing), Format::Json) => listing.write_json(out, JsonLayout::Document, notes),
        (Some(listing), Format::Jsonl) => listing.write_json(out, JsonLayout::Lines, notes),
        _ => {
            format.report(false, false).approve(out, &remark, notes)?;
            listing.iter().filter(|_| format == Format::Text).try_for_each(|listing| listing.write_text(out))
        }
    });
    Exit::Done
}
