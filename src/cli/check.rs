//! `cspc check`.

use std::mem::ManuallyDrop;

use super::arguments::ModelArguments;
use super::console::Console;
use super::{Exit, fail, fail_early};
use crate::compile::{Incomplete, MissingData};
use crate::model::load;
use crate::report::{Notes, counted};
use crate::search::Control;

pub(super) fn run(arguments: &ModelArguments, console: &Console) -> Exit {
    let format = arguments.format;
    let (model, data) = match arguments.inputs() {
        Ok(inputs) => inputs,
        Err(error) => return fail_early(error, format, console),
    };
    let has_data = !data.defines.is_empty() || !data.files.is_empty();
    let missing = if has_data { MissingData::Error } else { MissingData::Allowed };
    // The process is about to end, which frees a large model faster than dropping it would.
    let loaded = ManuallyDrop::new(load(&model, &data, missing, &Control::default()));
    let notes = Notes { diagnostics: &loaded.diagnostics, sources: &loaded.sources };
    let extent = match &loaded.compiled {
        Ok(compiled) => {
            let (variables, factors) = super::size(&compiled.graph);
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
