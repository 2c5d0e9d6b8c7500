//! What a property is, whatever its value: its name, class, scopes and rules.

use core::fmt;
use core::marker::PhantomData;

use crate::typed::list::{List, ValueRules};
use crate::typed::logic::{Bool, Digits};
use crate::typed::verdict::Verdict;
use crate::{Form, Scope, Settings, Violation, catalogue, scope};

/// What happens to a property on a target that cannot express it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Changes only the hardware. It is ignored, and the report says so.
    Hint,
    /// Results may depend on it. It is enforced, or the kernel is refused.
    Requirement,
    /// A fact that the compiler may rely on. It is ignored; checked emulation tests it.
    Promise,
}

/// Names a property without its value, as in `key::initiation_interval`.
///
/// A key is spelled as the property is in files, so that compiler errors print that name.
/// [`property!`](crate::property) implements this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the key of a property",
    note = "a key is spelled as the property is in files: `key::initiation_interval`"
)]
pub trait Key: Sized + 'static {
    /// The property's name, class, scopes and rules.
    const DEFINITION: &'static Definition = Self::DECLARED.definition();

    #[doc(hidden)]
    const NAME: KeyName;
    #[doc(hidden)]
    const DECLARED: &'static Declared<Self>;
    #[doc(hidden)]
    type Id: Digits;
    #[doc(hidden)]
    type Min;
    #[doc(hidden)]
    type Max;
    #[doc(hidden)]
    type Fits<S: scope::Marker>: Bool;
    /// The first conflict between this property and the list `All`.
    #[doc(hidden)]
    type Conflicts<All: List>: Verdict;
    #[doc(hidden)]
    type ValueRules<All: List>: ValueRules;
    /// The verdict that carries the message of one of this property's value rules.
    #[doc(hidden)]
    type Broken<const RULE: u32, const A: u32, const B: u32, const C: u32>: Verdict;
}

/// A property as other properties' rules refer to it. Two of them may refer to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyName {
    pub(crate) id: u32,
    text: &'static str,
}

impl KeyName {
    #[doc(hidden)]
    pub const fn new(text: &'static str) -> Self {
        Self { id: hash(text), text }
    }

    #[doc(hidden)]
    pub const fn digit(&self, shift: u32) -> u32 {
        self.id >> shift & 0xf
    }

    /// The name in files, messages and reports.
    pub const fn as_str(&self) -> &'static str {
        self.text
    }
}

/// A rule on which properties stand together.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    /// The rule applies when one of these is present. A property that needs another lists itself.
    pub with: &'static [KeyName],
    /// The rule does not apply when one of these is present.
    pub unless: &'static [KeyName],
    /// The message, with `{Name}` for the property and `{Other}` for the one that it met.
    pub message: &'static str,
}

/// The fields of a [`Definition`], as [`property!`](crate::property) gives them.
#[doc(hidden)]
pub struct Declaration {
    pub name: KeyName,
    pub type_name: &'static str,
    pub documentation: &'static str,
    pub class: Class,
    pub scopes: &'static [Scope],
    pub form: Form,
    pub defaults: &'static [Option<u32>],
    pub conflicts: &'static [Conflict],
    pub remarks: &'static [Conflict],
    pub value_rules: fn(Settings<'_>) -> Option<Violation>,
}

/// A definition tied to its key, so that no other key can claim it and skip its rules.
#[doc(hidden)]
pub struct Declared<K> {
    definition: Definition,
    key: PhantomData<fn(K) -> K>,
}

impl<K> Declared<K> {
    /// Backends know properties by name, so a built-in name cannot be given other rules.
    pub const fn new(declaration: Declaration) -> Self {
        assert!(
            !catalogue::has_id(declaration.name.id),
            "this name belongs to a built-in property, or hashes as one does: choose another"
        );
        Self::built_in(declaration)
    }

    pub const fn definition(&self) -> &Definition {
        &self.definition
    }

    pub(crate) const fn built_in(declaration: Declaration) -> Self {
        assert!(declaration.defaults.len() <= 3, "a property has at most three parameters");
        Self { definition: Definition(declaration), key: PhantomData }
    }
}

/// A property's name, class, scopes and rules. Two definitions are equal if their names are.
pub struct Definition(pub(crate) Declaration);

impl Definition {
    /// The name in files, messages and reports, such as `initiation_interval`.
    pub const fn name(&self) -> &'static str {
        self.0.name.text
    }

    /// The name of the type, such as `InitiationInterval`.
    pub const fn type_name(&self) -> &'static str {
        self.0.type_name
    }

    /// The type's documentation, in Markdown. Each line keeps the space that followed `///`.
    pub const fn documentation(&self) -> &'static str {
        self.0.documentation
    }

    /// What happens on a target that cannot express the property.
    pub const fn class(&self) -> Class {
        self.0.class
    }

    /// What the property can be attached to.
    pub const fn scopes(&self) -> &'static [Scope] {
        self.0.scopes
    }

    /// What its parameters mean.
    pub const fn form(&self) -> &Form {
        &self.0.form
    }

    /// One item for each parameter but a label: its default, if it has one.
    pub const fn defaults(&self) -> &'static [Option<u32>] {
        match (&self.0.form, self.0.defaults) {
            (Form::LabelledChoice(_), [_label, rest @ ..]) => rest,
            (_, all) => all,
        }
    }

    /// The rules on which properties stand together that were declared on this property.
    pub const fn conflicts(&self) -> &'static [Conflict] {
        self.0.conflicts
    }

    /// Whether this is the property that `K` names.
    pub const fn is<K: Key>(&self) -> bool {
        self.id() == K::NAME.id
    }

    pub(crate) const fn id(&self) -> u32 {
        self.0.name.id
    }

    pub(crate) const fn fits(&self, scope: Scope) -> bool {
        let mut scopes = self.scopes();
        while let [first, rest @ ..] = scopes {
            if *first as u8 == scope as u8 {
                return true;
            }
            scopes = rest;
        }
        false
    }
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Definition {}

impl fmt::Debug for Definition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// FNV-1a, which identifies properties and rules in any crate without a registry.
pub const fn hash(text: &str) -> u32 {
    let (mut hash, mut bytes) = (0x811c_9dc5_u32, text.as_bytes());
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        bytes = rest;
    }
    hash
}
