//! The reports of `propagate` and `marginals`.

use std::io::{self, Write};

use super::Format;
use super::csv::CsvReport;
use super::json::{JsonFields, JsonReport};
use super::table::{TextCell, write_table};
use super::text::write_named;
use crate::api::text::counted;
use crate::api::{Marginals, Model, Propagation, Status, Value, VariableNode};

/// In characters, for a probability of 1.
const BAR_LENGTH: f64 = 20.0;
/// A bar may end in eighths of a character.
const BAR_ENDS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
/// The text leaves out the values that never occur, of a larger domain or of a variable that is certain.
const MOST_ZEROS: u64 = 12;

fn status_name(status: Status) -> &'static str {
    if status == Status::Satisfiable { "ok" } else { status.name() }
}

fn fields(values: &[(String, Value)]) -> Vec<(&str, &Value)> {
    values.iter().map(|(name, value)| (name.as_str(), value)).collect()
}

/// Writes what is left of each domain.
pub fn write_propagation(
    out: &mut dyn Write,
    format: Format,
    model: &Model,
    found: &Propagation,
) -> io::Result<()> {
    let Propagation { status, domains, texts, codes } = found;
    match (format, status) {
        (Format::Json | Format::Jsonl, _) => {
            JsonReport::new(format).conclude(out, status_name(*status), |object| {
                object.optional(
                    "domains",
                    (*status == Status::Satisfiable).then_some(JsonFields(&fields(domains))),
                )?;
                object.any_diagnostics(model.warnings())
            })
        }
        (Format::Csv, _) => CsvReport::new(false).section(out, |sheet| {
            for (variable, ranges) in model.variables().zip(codes) {
                ranges.iter().try_for_each(|&(low, high)| {
                    sheet.values(&variable.name(), &[variable.value(low), variable.value(high)])
                })?;
            }
            sheet.fact("status", status_name(*status))
        }),
        (_, Status::Satisfiable) => {
            texts.iter().try_for_each(|(name, value)| write_named(out, name, value))?;
            let sizes = codes.iter().map(|ranges| {
                ranges.iter().map(|&(low, high)| u128::from(high.abs_diff(low)) + 1).sum::<u128>()
            });
            let removed =
                model.variables().map(|it| u128::from(it.size())).sum::<u128>() - sizes.clone().sum::<u128>();
            let fixed = sizes.filter(|&size| size == 1).count();
            writeln!(
                out,
                "\nArc consistent: {} removed, and {fixed} of {} settled",
                counted(removed, "value"),
                counted(codes.len(), "variable")
            )
        }
        (_, Status::Unsatisfiable) => {
            writeln!(out, "No solution: a domain is empty, or a constraint cannot be met")
        }
        _ => writeln!(out, "Stopped before any answer"),
    }
}

fn bars(variable: VariableNode<'_>, probabilities: &[f64]) -> Vec<Vec<TextCell>> {
    let is_flag = variable.size() == 2 && variable.values().eq([false, true].map(Value::Bool));
    let shows_zeros = variable.size() <= MOST_ZEROS && !probabilities.contains(&1.0);
    let is_shown = |(value, share): &(Value, &f64)| {
        if is_flag { *value == Value::Bool(true) } else { **share > 0.0 || shows_zeros }
    };
    let rows =
        variable.values().zip(probabilities).filter(is_shown).enumerate().map(|(at, (value, &share))| {
            let eighths = (8.0 * BAR_LENGTH * share).round() as usize;
            // Only what is certain may look so.
            let figure = match share {
                0.0 | 1.0 => format!("{share}"),
                ..0.0001 => format!("{share:.1e}"),
                0.9999.. => ">0.9999".to_owned(),
                _ => format!("{share:.4}"),
            };
            let name = if at == 0 { variable.name() } else { String::new() };
            [name, value.to_string(), figure, "█".repeat(eighths / 8) + BAR_ENDS[eighths % 8]]
                .iter()
                .map(|it| TextCell::text(it))
                .collect()
        });
    rows.collect()
}

/// Writes the probability of each value. The text draws a bar for each, and of a `bool` shows only `true`.
pub fn write_marginals(
    out: &mut dyn Write,
    format: Format,
    model: &Model,
    found: &Marginals,
) -> io::Result<()> {
    let Marginals { status, log10_total, marginals, probabilities } = found;
    match (format, log10_total) {
        (Format::Json | Format::Jsonl, _) => {
            JsonReport::new(format).conclude(out, status_name(*status), |object| {
                object.optional("log10_total", *log10_total)?;
                object.optional("marginals", log10_total.and(Some(JsonFields(&fields(marginals)))))?;
                object.any_diagnostics(model.warnings())
            })
        }
        (Format::Csv, _) => CsvReport::new(false).section(out, |sheet| {
            for (variable, shares) in model.variables().zip(probabilities) {
                variable.values().zip(shares).try_for_each(|(value, &share)| {
                    sheet.values(&variable.name(), &[value, Value::Real(share)])
                })?;
            }
            sheet.fact("status", status_name(*status))?;
            log10_total.iter().try_for_each(|total| sheet.fact("log10_total", total))
        }),
        (_, Some(total)) => {
            let rows =
                model.variables().zip(probabilities).flat_map(|(variable, shares)| bars(variable, shares));
            write_table(out, None, &Vec::from_iter(rows))?;
            let plain =
                format!("{:.8e}", 10_f64.powf(*total)).parse::<f64>().ok().filter(|_| total.abs() < 9.0);
            let figure = plain.map_or_else(|| format!("10^{total:.6}"), |it| it.to_string());
            writeln!(out, "\n{}: {figure}", if model.optimizes() { "Total weight" } else { "Solutions" })
        }
        _ if *status == Status::Unsatisfiable => writeln!(out, "No solution"),
        _ => writeln!(out, "Stopped before any answer"),
    }
}
