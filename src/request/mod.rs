//! One job as JSON, and its results as JSON Lines, for a host in another language.
//!
//! The Python package and the playground are such hosts. A [`Job`] has a field for each option of the command line:
//!
//! ```
//! use cspc::Cancel;
//! use cspc::request::Job;
//!
//! let job = r#"{"command": "solve", "model": "m.csp", "files": {"m.csp": "var x: 1..9;"}, "count": true}"#;
//! let mut lines = Vec::new();
//! Job::reply(job, &Cancel::default(), &mut lines)?;
//! assert!(String::from_utf8(lines)?.contains(r#""count": 9"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `solve` gives the lines of `--format jsonl`. These are added, by their `type`:
//!
//! | type | fields |
//! | --- | --- |
//! | `layout` | before a solution, unless it is as before: for its `values` and `output`, the `kind` of each name's elements, and an array's `headings`, `index_kinds` and, if it is dense, `axes` |
//! | `timelines` | before a solution, if the job asks: the `rows` of [`Found::timelines`](crate::Found::timelines) |
//! | `step` | the `text` of one line of `--trace` |
//! | `file` | for each extension in `save`, and `html` for the trace: its `extension`, and its `text` or `bytes` |
//! | `report` | last: the `text` that the command would print, the drawn `warnings`, and for a command other than `solve` its `json` |
//! | `error` | last: the drawn `text`, and the `json` of the diagnostics |

mod job;
mod layout;
mod reply;
mod search;

pub use job::Job;
