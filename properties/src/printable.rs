//! Keeps names from outside harmless on a terminal.

use core::fmt::{self, Display, Formatter, Write};

/// Displays a name from a module or a file with its control characters escaped, so that it stays
/// text on a terminal.
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '"' | '\'' | '\\' => formatter.write_char(character),
            _ => write!(formatter, "{}", character.escape_debug()),
        })
    }
}
