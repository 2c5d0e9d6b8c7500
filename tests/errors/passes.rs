//! With a case that passes, trybuild builds the others, and does not just check them.

fn main() {}
