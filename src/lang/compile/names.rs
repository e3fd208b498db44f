//! What the model calls a variable of the graph, and its values.

use super::Compiled;
use super::declarations::Variables;
use crate::graph::VarId;
use crate::lang::value::Sort;

impl Compiled {
    /// Such as `queen[3]` or `works[ann, sat]`.
    pub(crate) fn variable_name(&self, variable: VarId) -> String {
        let (declared, position) = self.declaration(variable);
        let name = &self.program.name(declared.slot).text;
        declared.shape.as_ref().map_or_else(|| name.clone(), |shape| shape.element_name(name, position))
    }

    /// A value within the bounds of the variable's domain, as the model would write it.
    pub(crate) fn value_name(&self, variable: VarId, value: i64) -> String {
        self.sort(variable).decode(value).quoted()
    }

    /// What the variable's values stand for.
    pub(crate) fn sort(&self, variable: VarId) -> &Sort {
        let (declared, position) = self.declaration(variable);
        &declared.sorts[position % declared.sorts.len()]
    }

    /// The statement that declares a variable, and its position among that statement's variables.
    fn declaration(&self, variable: VarId) -> (&Variables, usize) {
        let index = variable.index();
        let declared = &self.variables[self.variables.partition_point(|declared| declared.ids.end <= index)];
        (declared, index - declared.ids.start)
    }
}
