//! Declares an enum and what is known of each variant in one place.

/// An enum whose variants each have the form `Name => row,`, with the type of a row after the enum's name. The enum
/// gets `row`, and `ROWS` with every variant.
macro_rules! tabulated {
    ($(#[$about:meta])* $visibility:vis enum $name:ident: $row_type:ty {
        $($(#[$doc:meta])* $variant:ident => $row:expr,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            $visibility const ROWS: &[(Self, $row_type)] = &[$((Self::$variant, $row)),*];

            $visibility const fn row(self) -> &'static $row_type {
                &Self::ROWS[self as usize].1
            }
        }
    };
}

pub(super) use tabulated;
