//! Reads the sheets of a workbook as located cells of text, as a CSV file has them.

use std::io::{self, Cursor, Read};

use calamine::{Data, Dimensions, ExcelDateTime, Ods, Reader, Xls, Xlsx};

use super::table::InputSheet;
use super::table::cell::UNSAVED_FORMULA;
use crate::base::diagnostic::{Code, Diag, Sources, Span, grouped, nearest};
use crate::base::input::Input;

const MOST_UNPACKED: u64 = 512 << 20;
/// In the rectangles from `A1` to the last filled row and column of each sheet.
const MOST_CELLS: u64 = 20_000_000;
/// A count of days below this is a time that has passed midnight, and no date.
const FIRST_DATE: f64 = 32.0;

type WorkbookError = Box<dyn std::error::Error>;
type Place = (u32, u32);

/// The filled cells of one sheet, by row and column from 0.
#[derive(Default)]
struct SheetCells {
    /// Each with the range of its text.
    cells: Vec<(Place, (u32, u32))>,
    text: String,
}

impl SheetCells {
    fn add(&mut self, place: Place, text: &str) -> Result<(), WorkbookError> {
        let start = self.text.len() as u32;
        self.text += text;
        self.cells.extend((!text.is_empty()).then_some((place, (start, self.text.len() as u32))));
        if self.text.len() as u64 > MOST_UNPACKED { Err(too_large()) } else { Ok(()) }
    }

    /// The value of a merged range counts in each of its cells, unless it has its rows to itself, as a title does.
    fn spread(&mut self, merged: &[Dimensions]) -> Result<(), WorkbookError> {
        self.cells.sort_by_key(|cell| cell.0);
        let (mut copies, mut room) = (Vec::new(), MOST_CELLS);
        for &Dimensions { start, end } in merged {
            let from = |place: Place| self.cells.partition_point(|cell| cell.0 < place);
            let is_alone = from((end.0.saturating_add(1), 0)) <= from((start.0, 0)) + 1;
            if let Some(&(_, text)) = self.cells.get(from(start)).filter(|cell| cell.0 == start && !is_alone)
            {
                let size = u64::from(end.0.abs_diff(start.0) + 1) * u64::from(end.1.abs_diff(start.1) + 1);
                room = room.checked_sub(size).ok_or_else(too_many_cells)?;
                copies.extend(
                    (start.0..=end.0)
                        .flat_map(|row| (start.1..=end.1).map(move |column| ((row, column), text))),
                );
            }
        }
        self.cells.splice(..0, copies);
        self.cells.sort_by_key(|cell| cell.0);
        self.cells.dedup_by_key(|cell| cell.0);
        Ok(())
    }

    fn size(&self) -> (u32, u32) {
        self.cells
            .iter()
            .fold((0, 0), |(rows, columns), ((row, column), _)| (rows.max(row + 1), columns.max(column + 1)))
    }

    /// Adds to `sources` the text that messages show.
    fn into_sheet(self, file: String, name: String, sources: &mut Sources) -> InputSheet {
        let (id, (rows, columns)) = (sources.next_file(), self.size());
        let (mut sheet, mut shown, mut cells) =
            (InputSheet::new(id), String::new(), self.cells.iter().peekable());
        sheet.is_typed = true;
        for row in 0..rows {
            for column in 0..columns {
                let filled = cells.next_if(|cell| cell.0 == (row, column));
                let text = filled.map_or("", |&(_, (from, to))| &self.text[from as usize..to as usize]);
                let start = shown.len();
                shown.extend(text.chars().map(|it| if matches!(it, '\t' | '\n' | '\r') { ' ' } else { it }));
                sheet.push(Span::new(id, start, shown.len()), text);
                shown.push(if column + 1 < columns { '\t' } else { '\n' });
            }
            sheet.end_row();
        }
        sources.add_sheet(file, Some(name), shown);
        sheet
    }
}

fn too_large() -> WorkbookError {
    format!("it unpacks to more than the limit of {} MiB", MOST_UNPACKED >> 20).into()
}

fn too_many_cells() -> WorkbookError {
    format!(
        "up to their last filled cells, its sheets have more than the limit of {} cells",
        grouped(MOST_CELLS)
    )
    .into()
}

/// To the nearest second, in the form that data is read in.
fn moment_text(moment: &ExcelDateTime) -> String {
    let (days, seconds) = (moment.as_f64(), (moment.as_f64() * 86_400.0).round() as i64);
    if moment.is_duration() || days < FIRST_DATE {
        return clock_text(seconds);
    }
    let (year, month, day, hour, ..) = moment.to_ymd_hms_milli();
    let date = jiff::civil::Date::new(year as i16, month as i8, day as i8);
    // The last half second of a day rounds to the next.
    let date = date.and_then(|it| if hour == 23 && seconds % 86_400 == 0 { it.tomorrow() } else { Ok(it) });
    let date = date.map_or_else(|_| format!("{year:04}-{month:02}-{day:02}"), |it| it.to_string());
    match seconds % 86_400 {
        0 => date,
        rest => format!("{date} {}", clock_text(rest)),
    }
}

fn clock_text(seconds: i64) -> String {
    let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.unsigned_abs());
    let clock = format!("{sign}{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
    if seconds % 60 == 0 { clock } else { format!("{clock}:{:02}", seconds % 60) }
}

/// A number is the shortest decimal that gives its double.
fn cell_text(value: Data) -> String {
    match value {
        Data::String(text) => text,
        Data::DateTime(moment) => moment_text(&moment),
        Data::DurationIso(text) => text
            .parse::<jiff::SignedDuration>()
            .map_or(text, |it| clock_text(it.as_secs_f64().round() as i64)),
        Data::Error(calamine::CellErrorType::GettingData) => "#GETTING_DATA".to_owned(),
        other => other.to_string(),
    }
}

/// The sizes in a zip file's directory may be false, so its parts are unpacked and counted too.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), WorkbookError> {
    let (mut archive, mut room) = (zip::ZipArchive::new(Cursor::new(bytes))?, MOST_UNPACKED);
    if archive.decompressed_size().is_some_and(|size| size > MOST_UNPACKED.into()) {
        return Err(too_large());
    }
    for part in 0..archive.len() {
        let size = io::copy(&mut archive.by_index(part)?.take(room + 1), &mut io::sink())?;
        room = room.checked_sub(size).ok_or_else(too_large)?;
    }
    Ok(())
}

type Sheets = Vec<(String, SheetCells)>;

/// Cell by cell, as one stray cell would make the rectangle of a sheet too large to hold.
fn xlsx_sheets(bytes: &[u8]) -> Result<Sheets, WorkbookError> {
    let mut book = Xlsx::new(Cursor::new(bytes))?;
    let is_grid = |sheet: &&calamine::Sheet| sheet.typ == calamine::SheetType::WorkSheet;
    let names: Vec<_> =
        book.sheets_metadata().iter().filter(is_grid).map(|sheet| sheet.name.clone()).collect();
    let read = |name: String| {
        let (mut sheet, mut reader) = (SheetCells::default(), book.worksheet_cells_reader(&name)?);
        while let Some(cell) = reader.next_cell_with_formula_metadata()? {
            match Data::from(cell.value) {
                Data::Empty if cell.formula.is_some() => sheet.add(cell.pos, UNSAVED_FORMULA)?,
                value => sheet.add(cell.pos, &cell_text(value))?,
            }
        }
        drop(reader);
        sheet.spread(&book.merge_cells_by_sheet_name(&name)?)?;
        Ok((name, sheet))
    };
    names.into_iter().map(read).collect()
}

fn ranged_sheets<'a, R: Reader<Cursor<&'a [u8]>, Error: std::error::Error + 'static>>(
    mut book: R,
    merged: impl Fn(&R, &str) -> Vec<Dimensions>,
) -> Result<Sheets, WorkbookError> {
    let sheets = book.worksheets();
    let read = |(name, values): (String, calamine::Range<Data>)| {
        let (mut sheet, formulas) = (SheetCells::default(), book.worksheet_formula(&name)?);
        let place = |start: Option<Place>, row: usize, column: usize| {
            start.map_or((0, 0), |(top, left)| (top + row as u32, left + column as u32))
        };
        for (row, column, value) in values.used_cells() {
            sheet.add(place(values.start(), row, column), &cell_text(value.clone()))?;
        }
        for at in formulas.used_cells().map(|(row, column, _)| place(formulas.start(), row, column)) {
            sheet.add(
                at,
                if values.get_value(at).is_none_or(|it| *it == Data::Empty) { UNSAVED_FORMULA } else { "" },
            )?;
        }
        sheet.spread(&merged(&book, &name))?;
        Ok((name, sheet))
    };
    sheets.into_iter().map(read).collect()
}

fn sheets_of(bytes: &[u8], extension: &str) -> Result<Sheets, WorkbookError> {
    let sheets = match extension {
        "xls" => ranged_sheets(Xls::new(Cursor::new(bytes))?, |book, name| {
            book.merge_cells_by_sheet_name(name).unwrap_or_default()
        }),
        "ods" => check_unpacked_size(bytes)
            .and_then(|()| ranged_sheets(Ods::new(Cursor::new(bytes))?, |_, _| Vec::new())),
        _ => check_unpacked_size(bytes).and_then(|()| xlsx_sheets(bytes)),
    }?;
    let area = |sheet: &SheetCells| u64::from(sheet.size().0) * u64::from(sheet.size().1);
    if sheets.iter().map(|it| area(&it.1)).sum::<u64>() > MOST_CELLS {
        Err(too_many_cells())
    } else {
        Ok(sheets)
    }
}

/// Each sheet with its name, empty ones too.
pub(super) fn read(input: &Input, sources: &mut Sources) -> Result<Vec<(String, InputSheet)>, Diag> {
    let (bytes, extension) = (input.read_bytes(sources)?, input.extension());
    // The readers trust some offsets that a damaged file gives.
    let read = std::panic::catch_unwind(|| sheets_of(&bytes, &extension).map_err(|error| error.to_string()));
    let sheets = read.unwrap_or_else(|_| Err("it is damaged".to_owned())).map_err(|cause| {
        let message = format!("cannot read `{}` as a `.{extension}` workbook: {cause}", input.name());
        Diag::error(Code("broken-workbook"), message)
            .help("open it in a spreadsheet, delete what the model does not need, and save it again with no password")
    })?;
    let located =
        |(name, cells): (String, SheetCells)| (name.clone(), cells.into_sheet(input.name(), name, sources));
    Ok(sheets.into_iter().map(located).collect())
}

/// The sheet of this name, whatever its case.
pub(super) fn choose(
    mut sheets: Vec<(String, InputSheet)>,
    name: &str,
    input: &Input,
) -> Result<InputSheet, Diag> {
    if let Some(at) = sheets.iter().position(|it| it.0.trim().to_lowercase() == name.trim().to_lowercase()) {
        return Ok(sheets.swap_remove(at).1);
    }
    let names: Vec<_> = sheets.iter().map(|it| it.0.as_str()).collect();
    let example = nearest(name, names.iter().copied()).or(names.first().copied()).unwrap_or_default();
    let message = format!("`{}` has no sheet `{name}`; it has `{}`", input.name(), names.join("`, `"));
    Err(Diag::error(Code("unknown-sheet"), message)
        .help(format!("name one after `#`, as in `@{}#{example}`", input.name())))
}

/// The names that a result's sheets get, in order: each is short enough, and differs from those before it in more than case.
pub(crate) fn sheet_names<'a>(wanted: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    const LONGEST: usize = 31;
    // Excel keeps this name for itself.
    let mut taken = rustc_hash::FxHashSet::from_iter(["history".to_owned()]);
    let name = |wanted: &str| {
        let numbered = (1..).map(|number| {
            let suffix = if number == 1 { String::new() } else { format!(" ({number})") };
            let mut room = LONGEST - suffix.len();
            let fits = |it: &char| room.checked_sub(it.len_utf16()).map(|left| room = left).is_some();
            wanted.chars().take_while(fits).collect::<String>() + &suffix
        });
        numbered.into_iter().find(|it| taken.insert(it.to_lowercase())).unwrap_or_default()
    };
    wanted.into_iter().map(name).collect()
}
