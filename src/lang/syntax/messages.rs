//! Declares a kind of mistake and its message in one place, for each stage from the parser on.

/// An enum whose variants each have the form `Name { fields } => error(code, message, help) at span: caption;`.
/// `warning` may stand for `error`. The expressions see the fields by reference, and each `at` adds a label at a
/// field that is a span. The enum gets `describe`, which takes the arguments that follow the enum's name. Without
/// any, the enum also converts to a `Diag`.
macro_rules! messages {
    (
        $(#[$about:meta])* $visibility:vis enum $name:ident $(($($argument:ident: $argument_type:ty),*))? {$(
            $(#[$doc:meta])* $variant:ident $(($($part:ident: $part_type:ty),*))? $({$($field:ident: $field_type:ty),*})?
                => $severity:ident($code:expr, $message:expr, $help:expr) $(at $span:ident $(: $caption:expr)?),*;
        )*}
    ) => {
        $(#[$about])*
        $visibility enum $name {
            $($(#[$doc])* $variant $(($($part_type),*))? $({$($field: $field_type),*})?,)*
        }

        impl $name {
            $visibility fn describe(&self $($(, $argument: $argument_type)*)?) -> Diag {
                match self {$(
                    Self::$variant $(($($part),*))? $({$($field),*})? => {
                        Diag::$severity($code, $message)
                            .help($help)
                            $(.label(*$span, String::new() $(+ $caption)?))*
                    }
                )*}
            }
        }

        messages!(@convert $name $($($argument)*)?);
    };
    (@convert $name:ident $($argument:ident)+) => {};
    (@convert $name:ident) => {
        impl From<$name> for Diag {
            fn from(error: $name) -> Self {
                error.describe()
            }
        }
    };
}

pub(crate) use messages;
