//! `cspc example`: the models that are built into the binary.

use std::io::IsTerminal;

use super::console::Console;
use super::exit::Exit;
use crate::api::Error;

/// Each starts with a comment of one line that describes it.
const EXAMPLES: [(&str, &str); 25] = [
    ("queens", include_str!("../../examples/queens.csp")),
    ("map_colouring", include_str!("../../examples/map_colouring.csp")),
    ("sudoku", include_str!("../../examples/sudoku.csp")),
    ("send_more", include_str!("../../examples/send_more.csp")),
    ("zebra", include_str!("../../examples/zebra.csp")),
    ("crossword", include_str!("../../examples/crossword.csp")),
    ("nonogram", include_str!("../../examples/nonogram.csp")),
    ("minesweeper", include_str!("../../examples/minesweeper.csp")),
    ("knights_tour", include_str!("../../examples/knights_tour.csp")),
    ("magic_square", include_str!("../../examples/magic_square.csp")),
    ("pentominoes", include_str!("../../examples/pentominoes.csp")),
    ("golomb", include_str!("../../examples/golomb.csp")),
    ("alarm", include_str!("../../examples/alarm.csp")),
    ("hitori", include_str!("../../examples/hitori.csp")),
    ("courses", include_str!("../../examples/courses.csp")),
    ("knapsack", include_str!("../../examples/knapsack.csp")),
    ("job_shop", include_str!("../../examples/job_shop.csp")),
    ("roster", include_str!("../../examples/roster.csp")),
    ("ward", include_str!("../../examples/ward.csp")),
    ("deliveries", include_str!("../../examples/deliveries.csp")),
    ("pickup_delivery", include_str!("../../examples/pickup_delivery.csp")),
    ("set_ups", include_str!("../../examples/set_ups.csp")),
    ("bin_packing", include_str!("../../examples/bin_packing.csp")),
    ("golfers", include_str!("../../examples/golfers.csp")),
    ("denoise", include_str!("../../examples/denoise.csp")),
];

/// The data of the example `ward`.
const WORKBOOK: (&str, &[u8]) = ("ward.xlsx", include_bytes!("../../examples/ward.xlsx"));

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    EXAMPLES.into_iter().map(|(name, _)| name).chain([WORKBOOK.0])
}

pub(super) fn run(wanted: Option<&str>, console: &Console) -> Result<Exit, Error> {
    if wanted == Some(WORKBOOK.0) && std::io::stdout().is_terminal() {
        return Err(Error::invalid_argument(
            "a workbook is not text",
            "save it, as in `cspc example ward.xlsx > ward.xlsx`",
        ));
    } else if wanted == Some(WORKBOOK.0) {
        console.write(|out| out.write_all(WORKBOOK.1));
    }
    let width = names().map(str::len).max().unwrap_or(0);
    for (name, model) in EXAMPLES {
        if wanted == Some(name) {
            console.write(|out| out.write_all(model.as_bytes()));
        } else if wanted.is_none() {
            let description = model.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
            console.write(|out| writeln!(out, "{name:width$}  {description}"));
        }
    }
    Ok(Exit::Done)
}
