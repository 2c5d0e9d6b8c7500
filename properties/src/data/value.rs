//! A document of any self-describing format, as a tree.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

/// Unlike the formats' own trees, this one keeps a key that is repeated, so that it can be refused.
pub(super) enum Value {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Value>),
    Table(Vec<(String, Value)>),
}

/// What is wrong with a tree, and the position of the entry in each table on the way there.
pub(super) struct Fault {
    pub(super) message: String,
    pub(super) path: Vec<usize>,
}

impl Fault {
    pub(super) fn new(message: String) -> Self {
        Self { message, path: Vec::new() }
    }

    pub(super) fn within(mut self, position: usize) -> Self {
        self.path.insert(0, position);
        self
    }
}

impl Value {
    /// The entries of a table. `contents` says what belongs in it.
    pub(super) fn entries(&self, contents: &str) -> Result<&[(String, Value)], Fault> {
        match self {
            Self::Table(entries) => Ok(entries),
            _ => Err(Fault::new(alloc::format!("expected a table of {contents}, not {self}."))),
        }
    }
}

/// Names the value in a message.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => write!(formatter, "null"),
            Self::Bool(value) => write!(formatter, "{value}"),
            Self::Integer(value) => write!(formatter, "{value}"),
            Self::Float(value) => write!(formatter, "{value:?}"),
            Self::Text(value) => write!(formatter, "the string {value:?}"),
            Self::List(items) => write!(formatter, "a list of {}", items.len()),
            Self::Table(_) => write!(formatter, "a table"),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Integer(value) => match i64::try_from(*value) {
                Ok(narrow) => serializer.serialize_i64(narrow),
                Err(_) => serializer.serialize_i128(*value),
            },
            Self::Float(value) => serializer.serialize_f64(*value),
            Self::Text(value) => serializer.serialize_str(value),
            Self::List(items) => serializer.collect_seq(items),
            Self::Table(entries) => serializer.collect_map(entries.iter().map(|(k, v)| (k, v))),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! leaves {
    ($($visit:ident($type:ty) => $variant:ident,)*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Value, E> {
            Ok(Value::$variant(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a boolean, number, string, list or table")
    }

    leaves! {
        visit_bool(bool) => Bool,
        visit_i64(i64) => Integer,
        visit_u64(u64) => Integer,
        visit_i128(i128) => Integer,
        visit_f64(f64) => Float,
        visit_str(&str) => Text,
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let next = || items.next_element().transpose();
        core::iter::from_fn(next).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let next = || entries.next_entry().transpose();
        core::iter::from_fn(next).collect::<Result<_, _>>().map(Value::Table)
    }
}
