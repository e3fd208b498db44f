//! Diagnostics for people, drawn by miette.

use std::fmt::{self, Display};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, Severity, SourceCode};

use super::excerpt::Excerpts;
use super::text::{counted, one_line, with_layout};
use super::{Diagnostic, Location};

/// So many errors are drawn, and so many warnings. The rest are only counted.
const MOST_DRAWN: usize = 50;

/// Whether drawn diagnostics have colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Palette {
    /// None.
    Plain,
    /// A terminal's escapes.
    Colored,
}

/// Draws diagnostics over the lines that they point at, as the `cspc` command does.
pub fn render_diagnostics(diagnostics: &[Diagnostic], palette: Palette) -> String {
    let theme = match palette {
        Palette::Plain => GraphicalTheme::unicode_nocolor(),
        Palette::Colored => GraphicalTheme::unicode(),
    };
    let handler = GraphicalReportHandler::new_themed(theme).with_links(false).with_wrap_lines(false);
    let mut text = String::new();
    let (mut errors, mut warnings) = (0, 0);
    for diagnostic in diagnostics {
        let seen = if diagnostic.is_error { &mut errors } else { &mut warnings };
        *seen += 1;
        if *seen <= MOST_DRAWN {
            let drawable =
                Drawable { diagnostic, excerpts: Excerpts::new(&diagnostic.labels, &diagnostic.texts.0) };
            if handler.render_report(&mut text, &drawable).is_err() {
                text += &format!("{drawable}\n");
            }
            text.push('\n');
        }
    }
    for (seen, noun) in [(errors, "more error"), (warnings, "more warning")] {
        if seen > MOST_DRAWN {
            text += &format!("{} not shown; `--format json` lists all\n", counted(seen - MOST_DRAWN, noun));
        }
    }
    text
}

#[derive(Debug)]
struct Drawable<'a> {
    diagnostic: &'a Diagnostic,
    excerpts: Excerpts,
}

impl Display for Drawable<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A shard's warning has no text to point into, so it names its place.
        if let (Some(Location { file, line, column, .. }), []) =
            (&self.diagnostic.location, &*self.diagnostic.labels)
        {
            write!(out, "{}:{line}:{column}: ", with_layout(file))?;
        }
        out.write_str(&with_layout(&self.diagnostic.message))
    }
}

impl std::error::Error for Drawable<'_> {}

impl miette::Diagnostic for Drawable<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        let severity = if self.diagnostic.is_error { "error" } else { "warning" };
        Some(Box::new(format!("{severity}[{}]", one_line(self.diagnostic.code))))
    }

    fn severity(&self) -> Option<Severity> {
        Some(if self.diagnostic.is_error { Severity::Error } else { Severity::Warning })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(with_layout(self.diagnostic.help.as_ref()?)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts.labels.iter().cloned()))
    }
}

#[cfg(test)]
mod tests {
    use super::{Palette, render_diagnostics};
    use crate::api::error::SharedTexts;
    use crate::base::diagnostic::{Code, Diag, Sources, Span};

    fn render(sources: &Sources, spans: &[Span]) -> String {
        let error = Diag::error(Code("sample"), "a \u{1b}[2J message");
        let error = spans.iter().fold(error, |error, &span| error.label(span, "here"));
        render_diagnostics(&SharedTexts(sources.clone().into()).attach(vec![error]), Palette::Plain)
    }

    #[test]
    fn labels_in_two_files_keep_their_own_places() {
        let mut sources = Sources::default();
        let model = sources.add("model.csp", "\n\nparam é: int;".to_owned());
        let data = sources.add("data.json", format!("{}\u{7}wrong{}", "é".repeat(5000), "x".repeat(5000)));
        let text = render(&sources, &[Span::new(data, 10_001, 10_006), Span::new(model, 12, 15)]);
        assert!(text.find("data.json:1:5002").unwrap() < text.find("model.csp:3:10").unwrap(), "{text}");
        assert!(text.contains("é\\u{7}wrongx") && !text.contains(['\u{7}', '\u{1b}']), "{text}");
        assert!(text.lines().all(|line| line.chars().count() < 200), "{text}");
    }

    #[test]
    fn every_pair_of_spans_is_drawn() {
        let mut sources = Sources::default();
        let source = "a\t語\n\n\u{85}e\u{301}";
        let file = sources.add("model.csp", source.to_owned());
        let cuts = || (0..=source.len()).filter(|&at| source.is_char_boundary(at));
        let from =
            |start| cuts().filter(move |&end| start <= end).map(move |end| Span::new(file, start, end));
        for first in cuts().flat_map(from) {
            for second in cuts().flat_map(from) {
                let text = render(&sources, &[first, second]);
                assert_eq!(text.matches("here").count(), 2, "{text}");
            }
        }
    }
}
