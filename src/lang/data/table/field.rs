//! What the model says of a column: the headers that name it, and the cells that fit it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::{boolean, folded, is_same_name, plain_number};
use super::sheet::CsvCell;
use crate::base::calendar::DateOrder;
use crate::base::diagnostic::nearest;
use crate::lang::check::ir::{ParamType, SlotId, Type};
use crate::lang::check::settled;
use crate::lang::data::declarations::{DataRole, Declaration, Declarations};
use crate::lang::data::document::Decimals;
use crate::lang::data::number;

/// The members of each enum that other data has settled, beside those that the model lists.
pub(crate) type KnownMembers<'a> = FxHashMap<SlotId, Vec<&'a str>>;

/// Whether a cell is a value of its field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// Any text would do, or the cell is empty.
    Unknown,
    No,
    /// It is no value, but could be a mistyped or missing one.
    Slip,
    Yes,
}

/// An index, an element or a part of a tuple.
#[derive(Debug)]
pub(super) struct Field {
    /// The name of the index or the parameter itself.
    pub(super) own_name: Option<String>,
    /// The names of its set and its type. There is at least one.
    pub(super) set_names: Vec<String>,
    pub(super) ty: Type,
    pub(super) may_be_empty: bool,
    /// Folded, and all there are if `is_closed`.
    members: FxHashSet<String>,
    is_closed: bool,
}

impl Field {
    fn new(ty: &Type, set: Option<&str>, declarations: &Declarations<'_>, known: &KnownMembers<'_>) -> Self {
        let enumeration = declarations.iter().find(|declared| *ty == Type::Member(declared.slot));
        let found = enumeration.and_then(|declared| known.get(&declared.slot));
        let (listed, open) = match enumeration.map(|declared| declared.role) {
            Some(DataRole::Enum { members, open }) => (members, open),
            _ => (&[][..], true),
        };
        let type_name = enumeration.map_or(ty.keyword(), |declared| &declared.name.text);
        let members = listed.iter().map(String::as_str).chain(found.into_iter().flatten().copied());
        Self {
            own_name: None,
            set_names: set.into_iter().chain([type_name]).map(str::to_owned).collect(),
            ty: ty.clone(),
            may_be_empty: matches!(ty, Type::Bool | Type::Set(_) | Type::Array { .. }),
            members: members.map(folded).collect(),
            is_closed: !open || found.is_some(),
        }
    }

    /// Whether a grid must label it, since a position could not stand for it.
    pub(super) fn needs_labels(&self) -> bool {
        matches!(self.ty, Type::Member(_) | Type::Str | Type::Calendar(_))
    }

    pub(super) fn name(&self) -> &str {
        self.own_name.as_ref().unwrap_or(&self.set_names[0])
    }

    pub(super) fn is_named(&self, cell: CsvCell<'_>) -> bool {
        self.own_name.iter().chain(&self.set_names).any(|name| self.goes_by(name, cell))
    }

    /// A member, or a single letter, is a header only if it is spelt exactly as the name is.
    pub(super) fn goes_by(&self, name: &str, cell: CsvCell<'_>) -> bool {
        cell.text == name
            || (cell.text.len() > 1
                && is_same_name(cell.text, name)
                && !self.members.contains(&folded(cell.text)))
    }

    pub(super) fn fit(&self, cell: CsvCell<'_>) -> Fit {
        let text = cell.text;
        let unless_slip = |is_slip| if is_slip { Fit::Slip } else { Fit::No };
        match &self.ty {
            _ if cell.is_empty() => Fit::Unknown,
            Type::Int | Type::Real => number_fit(text),
            Type::Calendar(calendar) => match calendar.parse(text, Some(DateOrder::DayFirst)) {
                Ok(_) => Fit::Yes,
                Err(_) => {
                    unless_slip(number_fit(text) != Fit::No || text.matches(char::is_numeric).count() > 2)
                }
            },
            Type::Bool if boolean(text).is_some() => Fit::Yes,
            Type::Bool => unless_slip(nearest(text, ["true", "false", "yes", "no"]).is_some()),
            Type::Member(_) if self.members.contains(&folded(text)) => Fit::Yes,
            Type::Member(_) if self.is_closed => {
                unless_slip(nearest(text, self.members.iter().map(String::as_str)).is_some())
            }
            Type::Set(item) | Type::Array { element: item, .. }
                if matches!(**item, Type::Int | Type::Real) =>
            {
                text.split(|it: char| !it.is_alphanumeric())
                    .find(|it| !it.is_empty())
                    .map_or(Fit::Slip, number_fit)
            }
            _ => Fit::Unknown,
        }
    }
}

fn number_fit(text: &str) -> Fit {
    const STAND_INS: &str = "n/a #n/a na nan null none inf infinity tbd tba unknown o l zero one two three four five \
        six seven eight nine ten eleven twelve twenty thirty forty fifty sixty seventy eighty ninety hundred";
    let count = |test: fn(char) -> bool| text.chars().filter(|&it| test(it)).count();
    if plain_number(text, Decimals::Either, false).is_ok_and(|plain| number::real(&plain).is_ok()) {
        Fit::Yes
    } else if text.starts_with(char::is_numeric)
        || count(char::is_numeric) >= count(char::is_alphabetic)
        || STAND_INS.split(' ').any(|word| word.eq_ignore_ascii_case(text))
    {
        Fit::Slip
    } else {
        Fit::No
    }
}

/// A parameter or an enum, as the fields of a table.
#[derive(Debug)]
pub(in crate::lang::data) struct Schema {
    pub(super) name: String,
    /// None unless it is an array.
    pub(super) indexes: Vec<Field>,
    /// An element of an array, an item of a set or a list, or else the whole value.
    pub(super) value: Field,
    /// The parts of `value`, if that is a tuple.
    pub(super) parts: Vec<Field>,
    /// The type of the whole, or of an array's element.
    pub(super) ty: Type,
    pub(super) is_sparse: bool,
    pub(super) is_of_records: bool,
    /// The members that the model lists, folded. None of them is a line of totals.
    pub(super) listed: Arc<FxHashSet<String>>,
}

impl Schema {
    pub(in crate::lang::data) fn of(
        declared: &Declaration<'_>,
        declarations: &Declarations<'_>,
        known: &KnownMembers<'_>,
    ) -> Self {
        let field = |ty: &Type, set| Field::new(ty, set, declarations, known);
        let (index_types, ty) = declared.layout();
        let ty = &settled(ty);
        let indexes = index_types.iter().zip(declarations.index_names(declared));
        let (written, has_default) = match declared.role {
            DataRole::Parameter { ty, has_default, .. } => (Some(ty), has_default),
            _ => (None, false),
        };
        let (item, written) = match (ty, written) {
            _ if !index_types.is_empty() => (ty, written),
            (
                Type::Set(item) | Type::Array { element: item, .. },
                Some(ParamType::Set(it) | ParamType::List(it)),
            ) => (&**item, Some(&**it)),
            (Type::Set(item) | Type::Array { element: item, .. }, _) => (&**item, None),
            _ => (ty, written),
        };
        let set_of = |written: Option<&ParamType>| match written {
            Some(ParamType::Within(set)) => declarations.name_of(set),
            _ => None,
        };
        let part_sets = if let Some(ParamType::Tuple(parts)) = written { &parts[..] } else { &[] };
        let (parts, names) =
            if let Type::Tuple(parts) = item { (&parts[..], parts.names.as_ref()) } else { (&[][..], None) };
        let part = |(at, ty): (usize, _)| Field {
            own_name: names.map(|it| it[at].clone()),
            ..field(ty, set_of(part_sets.get(at)))
        };
        let mut listed = declarations.listed_members();
        if matches!(declared.role, DataRole::Variable { .. }) {
            Arc::make_mut(&mut listed).extend(known.values().flatten().map(|member| folded(member)));
        }
        let mut value = Field { own_name: Some(declared.name.text.clone()), ..field(item, set_of(written)) };
        value.may_be_empty |= has_default && !index_types.is_empty();
        Self {
            name: declared.name.text.clone(),
            indexes: indexes
                .map(|(ty, (own, set))| Field { own_name: own.map(str::to_owned), ..field(ty, set) })
                .collect(),
            value,
            parts: parts.iter().enumerate().map(part).collect(),
            is_of_records: names.is_some(),
            ty: ty.clone(),
            is_sparse: declared.is_sparse(),
            listed,
        }
    }

    pub(in crate::lang::data) fn is_array(&self) -> bool {
        !self.indexes.is_empty()
    }

    /// The fields of a row of indexes and a value.
    pub(super) fn row_fields(&self) -> Vec<&Field> {
        self.indexes.iter().chain([&self.value]).collect()
    }
}
