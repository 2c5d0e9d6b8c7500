//! Property lists as types. Read in this order:
//!
//! 1. `logic`: booleans, and equality of keys.
//! 2. `verdict`: how a broken rule becomes one compiler error.
//! 3. `list`: the flat list, its operations and its structural rules.
//! 4. `compose`: tuples, overrides, and the bounds that users write.
//! 5. `literal` and `computed`: two ways to make a rule on values a trait bound.
//!
//! Every operation is a generic associated type that is defined for all inputs. Generic code can
//! therefore use them without where-clauses, and only the final verdict can fail a bound.

#![allow(missing_docs, reason = "the plumbing is public only for the macros")]

pub(crate) mod compose;
pub(crate) mod computed;
pub(crate) mod list;
pub(crate) mod literal;
pub(crate) mod logic;
pub(crate) mod verdict;
