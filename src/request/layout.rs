//! What JSON leaves out of a solution's values: their kinds, and what their indexes are.

use serde_json::{Map, Value as Json, json};

use crate::api::{Found, Value};

pub(super) fn layout(found: &Found<'_>) -> Json {
    let describe = |values: &[(&str, Value)], is_output| {
        let each = values.iter().map(|(name, value)| {
            let Value::Array(array) = value else {
                return ((*name).to_owned(), json!({"kind": kind(value)}));
            };
            let first = if array.elements().is_empty() { Vec::new() } else { array.indexes_at(0) };
            let axes: Vec<Vec<_>> = array.axes().into_iter().map(|axis| axis.indexes().collect()).collect();
            let described = json!({
                "kind": array.elements().iter().find(|it| **it != Value::Undefined).map(kind),
                "headings": found.model().index_names(name, is_output),
                "index_kinds": Vec::from_iter(first.iter().map(kind)),
                "axes": (!axes.is_empty()).then_some(axes),
            });
            ((*name).to_owned(), described)
        });
        each.collect::<Map<_, _>>()
    };
    json!({
        "type": "layout",
        "values": describe(&found.values(), false),
        "output": describe(found.outputs().unwrap_or_default(), true),
    })
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Bool(_) => "bool",
        Value::Int(_) => "int",
        Value::Real(_) => "real",
        Value::Moment(moment) => moment.calendar.name(),
        Value::String(_) => "string",
        Value::Member(_) => "member",
        Value::Record(_) => "record",
        Value::Tuple(_) => "tuple",
        Value::Set(_) => "set",
        _ => "list",
    }
}
