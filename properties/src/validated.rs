//! The one input of every backend: a list that has passed every rule.

use core::{fmt, iter};

use crate::text::Text;
use crate::typed::compose::{Flat, Properties};
use crate::typed::list::{List, ValueRules};
use crate::typed::verdict::unique;
use crate::{Conflict, Definition, Key, KeyName, Scope, Setting, Settings, Violation};

/// A list that has passed every rule for its scope.
///
/// It comes from [`Valid::LIST`](crate::Valid::LIST), or from [`Validated::new`] at run time.
/// Nothing that it tells depends on the order in which the properties were written.
#[derive(Clone, Copy)]
pub struct Validated<'a> {
    scope: Scope,
    settings: Settings<'a>,
}

impl<'a> Validated<'a> {
    /// Checks `settings` at run time, in the order in which the compiler checks types.
    pub fn new(scope: Scope, settings: &'a [Setting]) -> Result<Self, Violation> {
        let all = Settings::slice(settings);
        let value_rules = |setting: &Setting| (setting.definition().0.value_rules)(all);
        let violation = structure_violation(scope, all)
            .or_else(|| settings.iter().find_map(Setting::form_violation))
            .or_else(|| settings.iter().find_map(value_rules));
        violation.map_or(Ok(Self { scope, settings: all }), Err)
    }

    /// Checks a typed list in const evaluation. This catches what the trait bounds cannot see,
    /// such as a value that comes from a generic parameter.
    #[doc(hidden)]
    pub const fn of<P: Properties>(scope: Scope) -> Validated<'static> {
        let settings = <Flat<P>>::SETTINGS;
        let violation = match (structure_violation(scope, settings), value_violation::<Flat<P>>()) {
            (Some(violation), _) | (None, Some(violation)) => violation,
            (None, None) => return Validated { scope, settings },
        };
        panic!("{}", violation.message().as_str())
    }

    /// A list without properties.
    pub const fn empty(scope: Scope) -> Self {
        Self { scope, settings: Settings::slice(&[]) }
    }

    /// What the list was validated for.
    pub const fn scope(self) -> Scope {
        self.scope
    }

    /// The number of properties.
    pub const fn len(mut self) -> usize {
        let mut count = 0;
        while self.settings.pop().is_some() {
            count += 1;
        }
        count
    }

    /// Whether the list has no properties.
    pub const fn is_empty(mut self) -> bool {
        self.settings.pop().is_none()
    }

    /// Whether the property that `K` names is there.
    pub const fn has<K: Key>(self) -> bool {
        self.get::<K>().is_some()
    }

    /// The property that `K` names, if it is there.
    pub const fn get<K: Key>(self) -> Option<&'a Setting> {
        self.settings.get::<K>()
    }

    /// The first parameter of the property that `K` names, if it is there.
    pub const fn number<K: Key>(self) -> Option<u32> {
        self.settings.number::<K>()
    }

    /// The parameters of the property that `K` names, padded with 0, if it is there.
    pub const fn numbers<K: Key>(self) -> Option<[u32; 3]> {
        self.settings.numbers::<K>()
    }

    /// The properties, in the order of their names.
    pub fn iter(self) -> impl Iterator<Item = &'a Setting> + Clone {
        iter::successors(self.after(""), move |previous| self.after(previous.name()))
    }

    /// Advice on combinations that are allowed but doubtful, for a report to pass on.
    pub fn remarks(self) -> impl Iterator<Item = Violation> {
        self.iter().filter_map(move |setting| {
            let definition = setting.definition();
            first_conflict(definition, definition.0.remarks, self.settings)
        })
    }

    /// The property whose name is the first after `name`.
    const fn after(mut self, name: &str) -> Option<&'a Setting> {
        let mut next: Option<&Setting> = None;
        while let Some(setting) = self.settings.pop() {
            if precedes(name, setting.name())
                && !matches!(next, Some(next) if precedes(next.name(), setting.name()))
            {
                next = Some(setting);
            }
        }
        next
    }

    pub(crate) const fn describe(self) -> Text<4096> {
        let (mut text, mut name) = (Text::new(), "");
        while let Some(setting) = self.after(name) {
            setting.describe(text.push(if name.is_empty() { "" } else { ", " }));
            name = setting.name();
        }
        text
    }
}

const fn precedes(first: &str, second: &str) -> bool {
    let (mut first, mut second) = (first.as_bytes(), second.as_bytes());
    while let ([a, first_rest @ ..], [b, second_rest @ ..]) = (first, second) {
        if *a != *b {
            return *a < *b;
        }
        (first, second) = (first_rest, second_rest);
    }
    !second.is_empty()
}

/// Scopes, duplicates and conflicts: the twin, for values, of `List::Structure`.
const fn structure_violation(scope: Scope, all: Settings<'_>) -> Option<Violation> {
    let mut rest = all;
    while let Some(setting) = rest.pop() {
        let definition = setting.definition();
        if !definition.fits(scope) {
            return Some(Violation::of(definition, scope.misplaced_message(), &[]));
        }
        if rest.find(definition.id()).is_some() {
            return Some(Violation::of(definition, unique::MESSAGE, &[]));
        }
        if let Some(violation) = first_conflict(definition, definition.conflicts(), all) {
            return Some(violation);
        }
    }
    None
}

/// Forms come first, so that a value rule may rely on the range of any property.
pub(crate) const fn value_violation<L: List>() -> Option<Violation> {
    match L::FORM_VIOLATION {
        None => <L::ValueRules<L>>::VIOLATION,
        violation => violation,
    }
}

const fn first_conflict(
    definition: &Definition,
    mut conflicts: &[Conflict],
    all: Settings<'_>,
) -> Option<Violation> {
    while let [conflict, rest @ ..] = conflicts {
        if let Some(other) = first_present(conflict.with, all)
            && first_present(conflict.unless, all).is_none()
        {
            let violation = Violation::of(definition, conflict.message, &[]);
            let is_need = other.id == definition.id();
            return Some(if is_need { violation } else { violation.against(other) });
        }
        conflicts = rest;
    }
    None
}

const fn first_present(mut keys: &[KeyName], all: Settings<'_>) -> Option<KeyName> {
    while let [key, rest @ ..] = keys {
        if all.find(key.id).is_some() {
            return Some(*key);
        }
        keys = rest;
    }
    None
}

impl PartialEq for Validated<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.scope == other.scope && self.iter().eq(other.iter())
    }
}

impl Eq for Validated<'_> {}

impl fmt::Display for Validated<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.describe().as_str())
    }
}

impl fmt::Debug for Validated<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}({self})", self.scope.noun())
    }
}
