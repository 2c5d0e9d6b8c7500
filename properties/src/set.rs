//! Lists that are built at run time.

use alloc::vec::Vec;

use crate::{Definition, Key, Scope, Setting, Validated, Violation};

/// Properties as data: for files, for modules read from disk, and for sweeps.
///
/// A set may break rules until it is validated. Sets are equal whatever their order.
///
/// ```
/// use kernel_knobs_properties::{key, PropertySet, Scope};
///
/// let accepted = (0..4).filter(|&interval| {
///     let set = PropertySet::new().with::<key::initiation_interval>(&[interval]);
///     set.validate(Scope::Loop).is_ok()
/// });
/// assert!(accepted.eq([1, 2, 3]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct PropertySet(Vec<Setting>);

impl PropertySet {
    /// An empty set.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Runs every rule, with the messages that the compiler gives for types.
    pub fn validate(&self, scope: Scope) -> Result<Validated<'_>, Violation> {
        Validated::new(scope, &self.0)
    }

    /// Adds a property, as a tuple does. If it is there already, validation reports that.
    pub fn push(&mut self, setting: Setting) {
        self.0.push(setting);
    }

    /// Adds a property, or replaces its value.
    pub fn set(&mut self, setting: Setting) {
        self.remove(setting.definition());
        self.push(setting);
    }

    /// Takes a property out, if it is there.
    pub fn remove(&mut self, property: &Definition) {
        self.0.retain(|setting| setting.definition() != property);
    }

    /// This set with the property that `K` names added or replaced.
    #[must_use]
    pub fn with<K: Key>(mut self, numbers: &[u32]) -> Self {
        self.set(Setting::of::<K>(numbers));
        self
    }

    /// This set without the property that `K` names, like [`Without`](crate::Without).
    #[must_use]
    pub fn without<K: Key>(mut self) -> Self {
        self.remove(K::DEFINITION);
        self
    }

    /// The properties of both sets, like a tuple of two lists.
    #[must_use]
    pub fn merged(mut self, other: &Self) -> Self {
        self.0.extend(&other.0);
        self
    }

    /// This set with the properties of `over` added or replaced, like [`With`](crate::With).
    #[must_use]
    pub fn overridden(mut self, over: &Self) -> Self {
        self.0.retain(|setting| over.find(setting.definition()).is_none());
        self.merged(over)
    }

    /// The settings of this set that `other` lacks or gives another value.
    pub fn difference<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Setting> {
        self.iter().filter(|setting| !other.0.contains(setting))
    }

    /// The property that `K` names, if it is there.
    pub fn get<K: Key>(&self) -> Option<&Setting> {
        self.find(K::DEFINITION)
    }

    /// The property with this definition, if it is there.
    pub fn find(&self, property: &Definition) -> Option<&Setting> {
        self.iter().find(|setting| setting.definition() == property)
    }

    /// The settings, in the order in which they were added.
    pub fn iter(&self) -> core::slice::Iter<'_, Setting> {
        self.0.iter()
    }

    /// The number of settings.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the set has no properties.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl PartialEq for PropertySet {
    fn eq(&self, other: &Self) -> bool {
        let count = |set: &Self, wanted| set.iter().filter(|&setting| setting == wanted).count();
        self.len() == other.len()
            && self.iter().all(|setting| count(self, setting) == count(other, setting))
    }
}

impl Eq for PropertySet {}

impl From<Validated<'_>> for PropertySet {
    fn from(list: Validated<'_>) -> Self {
        list.iter().copied().collect()
    }
}

impl FromIterator<Setting> for PropertySet {
    fn from_iter<I: IntoIterator<Item = Setting>>(settings: I) -> Self {
        Self(settings.into_iter().collect())
    }
}

impl Extend<Setting> for PropertySet {
    fn extend<I: IntoIterator<Item = Setting>>(&mut self, settings: I) {
        self.0.extend(settings);
    }
}

impl<'a> IntoIterator for &'a PropertySet {
    type Item = &'a Setting;
    type IntoIter = core::slice::Iter<'a, Setting>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
