//! Properties with their values, as data.

use core::fmt;

use crate::text::Text;
use crate::typed::verdict::{in_range, known_word};
use crate::{Definition, Form, Key, Label, Violation};

/// One property with its value. It displays as in a property file: `initiation_interval = 2`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Setting {
    definition: &'static Definition,
    numbers: [u32; 3],
    /// How many numbers there are after defaults. Validation compares it with the definition.
    count: u32,
    label: Label,
}

impl Setting {
    /// A property with `numbers` as its parameters; those left out take their defaults.
    ///
    /// A `bool` is 0 or 1. The value is checked when a list that holds it is validated.
    pub const fn new(definition: &'static Definition, numbers: &[u32]) -> Self {
        let defaults = definition.defaults();
        let (mut filled, mut count) = ([0; 3], 0);
        while count < filled.len() {
            filled[count] = if count < numbers.len() {
                numbers[count]
            } else if count < defaults.len()
                && let Some(default) = defaults[count]
            {
                default
            } else {
                break;
            };
            count += 1;
        }
        let count = if numbers.len() > count { numbers.len() } else { count };
        Self { definition, numbers: filled, count: count as u32, label: Label::EMPTY }
    }

    /// [`Setting::new`] for the property that `K` names.
    pub const fn of<K: Key>(numbers: &[u32]) -> Self {
        Self::new(K::DEFINITION, numbers)
    }

    /// Gives a property of the form [`Form::LabelledChoice`] its label.
    pub const fn labelled(self, label: Label) -> Self {
        Self { label, ..self }
    }

    /// From the const generic parameters of a type.
    pub(crate) const fn from_parameters(
        definition: &'static Definition,
        mut parameters: &[u128],
    ) -> Self {
        let mut label = Label::EMPTY;
        if let (Form::LabelledChoice(_), [packed, rest @ ..]) = (definition.form(), parameters) {
            (label, parameters) = (Label::unpack(*packed), rest);
        }
        let (mut numbers, mut count) = ([0; 3], 0);
        while count < parameters.len() {
            assert!(parameters[count] <= u32::MAX as u128, "a parameter has at most 32 bits");
            numbers[count] = parameters[count] as u32;
            count += 1;
        }
        Self::new(definition, numbers.split_at(count).0).labelled(label)
    }

    /// The property's name, class, scopes and rules.
    pub const fn definition(&self) -> &'static Definition {
        self.definition
    }

    /// The name in files, messages and reports.
    pub const fn name(&self) -> &'static str {
        self.definition.name()
    }

    /// Whether this is the property that `K` names.
    pub const fn is<K: Key>(&self) -> bool {
        self.definition.is::<K>()
    }

    /// The first parameter, or 0 for a flag.
    pub const fn number(&self) -> u32 {
        self.numbers[0]
    }

    /// Every parameter but a label.
    pub const fn numbers(&self) -> &[u32] {
        if self.count < 3 { self.numbers.split_at(self.count as usize).0 } else { &self.numbers }
    }

    /// The label, which is empty for a property that has none.
    pub const fn label(&self) -> &str {
        self.label.as_str()
    }

    /// Whether a file gives this setting as `true`: a flag, or a lone parameter at its default.
    pub const fn is_bare(&self) -> bool {
        match (self.definition.form(), self.definition.defaults()) {
            (Form::Switch, _) => false,
            (_, [Some(default)]) => *default == self.number(),
            (_, defaults) => defaults.is_empty(),
        }
    }

    /// Checks that the setting has the parameters that the property has.
    pub(crate) const fn shape_violation(&self) -> Option<Violation> {
        let (form, expected) = (self.definition.form(), self.definition.defaults().len() as u32);
        if self.count != expected {
            let message = "{Name} is given {A} values, but has {B}.";
            return Some(Violation::of(self.definition, message, &[self.count, expected]));
        }
        if !self.label().is_empty() && !matches!(form, Form::LabelledChoice(_)) {
            return Some(Violation::of(self.definition, "{Name} takes no label.", &[]));
        }
        None
    }

    /// Checks the value against the property's [`Form`].
    pub(crate) const fn form_violation(&self) -> Option<Violation> {
        if let Some(violation) = self.shape_violation() {
            return Some(violation);
        }
        let form = self.definition.form();
        let ((min, max), mut numbers) = (form.range(), self.numbers());
        while let [number, rest @ ..] = numbers {
            if *number < min || *number > max {
                let facts = [*number, min, max];
                return Some(Violation::of(self.definition, in_range::MESSAGE, &facts));
            }
            if !form.has_words_for(*number) {
                return Some(Violation::of(self.definition, known_word::MESSAGE, &[*number]));
            }
            numbers = rest;
        }
        None
    }

    pub(crate) const fn describe<const N: usize>(&self, text: &mut Text<N>) {
        let (form, [first, second, _]) = (self.definition.form(), self.numbers);
        text.push(self.name()).push(" = ");
        match (form, form.spelling(first)) {
            _ if self.is_bare() => text.push("true"),
            (Form::Switch, _) if first <= 1 => text.push(["false", "true"][first as usize]),
            (Form::Choice(_), Some(word)) => text.push_quoted(word),
            (Form::LabelledChoice(_), Some(word)) => {
                text.push("[").push_quoted(self.label()).push(", ").push_quoted(word).push("]")
            }
            (Form::Choices(words), _) if form.has_words_for(first) => {
                describe_words(words, first, text.push("[")).push("]")
            }
            (Form::Run(_), _) => describe_run(first, second, text.push("[")).push("]"),
            _ if self.count == 1 => text.push_number(first),
            _ => describe_numbers(self.numbers(), text.push("[")).push("]"),
        };
    }
}

const fn describe_numbers<'a, const N: usize>(
    mut numbers: &[u32],
    text: &'a mut Text<N>,
) -> &'a mut Text<N> {
    while let [number, rest @ ..] = numbers {
        text.push_number(*number).push(if rest.is_empty() { "" } else { ", " });
        numbers = rest;
    }
    text
}

const fn describe_run<const N: usize>(mut at: u32, last: u32, text: &mut Text<N>) -> &mut Text<N> {
    while at != last && text.is_whole() {
        text.push_number(at).push(", ");
        at = if at < last { at + 1 } else { at - 1 };
    }
    text.push_number(last)
}

const fn describe_words<'a, const N: usize>(
    mut words: &[crate::Word],
    chosen: u32,
    text: &'a mut Text<N>,
) -> &'a mut Text<N> {
    let mut separator = "";
    while let [(word, bit), rest @ ..] = words {
        if chosen & *bit != 0 {
            text.push(separator).push_quoted(word);
            separator = ", ";
        }
        words = rest;
    }
    text
}

impl fmt::Debug for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Text::<512>::new();
        self.describe(&mut text);
        formatter.pad(text.as_str())
    }
}

/// The settings of a list, valid or not. Value rules look other properties up in it.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a>(Storage<'a>);

/// Typed lists are chains, because the length of an array cannot depend on a type parameter.
#[derive(Clone, Copy, Debug)]
enum Storage<'a> {
    Slice(&'a [Setting]),
    /// One pointer and not two: the compiler follows each anew, which takes 2^n steps.
    Chain(&'a (Setting, Settings<'a>)),
}

impl<'a> Settings<'a> {
    pub(crate) const fn slice(settings: &'a [Setting]) -> Self {
        Self(Storage::Slice(settings))
    }

    pub(crate) const fn chain(link: &'a (Setting, Settings<'a>)) -> Self {
        Self(Storage::Chain(link))
    }

    /// `Iterator::next`, for const evaluation.
    pub(crate) const fn pop(&mut self) -> Option<&'a Setting> {
        let (first, rest) = match self.0 {
            Storage::Slice([]) => return None,
            Storage::Slice([first, rest @ ..]) => (first, Self::slice(rest)),
            Storage::Chain((first, rest)) => (first, *rest),
        };
        *self = rest;
        Some(first)
    }

    pub(crate) const fn find(mut self, id: u32) -> Option<&'a Setting> {
        while let Some(setting) = self.pop() {
            if setting.definition.0.name.id == id {
                return Some(setting);
            }
        }
        None
    }

    /// The property that `K` names, if it is there.
    pub const fn get<K: Key>(self) -> Option<&'a Setting> {
        self.find(K::NAME.id)
    }

    /// The first parameter of the property that `K` names, if it is there.
    pub const fn number<K: Key>(self) -> Option<u32> {
        if let Some(setting) = self.get::<K>() { Some(setting.number()) } else { None }
    }

    /// Like [`Settings::numbers`], but a label keeps its place, as 0.
    #[doc(hidden)]
    pub const fn parameters<K: Key>(self) -> Option<[u32; 3]> {
        let Some(setting) = self.get::<K>() else { return None };
        match (setting.definition.form(), setting.numbers) {
            (Form::LabelledChoice(_), [first, second, _]) => Some([0, first, second]),
            (_, numbers) => Some(numbers),
        }
    }

    /// The parameters of the property that `K` names, padded with 0, if it is there.
    pub const fn numbers<K: Key>(self) -> Option<[u32; 3]> {
        if let Some(setting) = self.get::<K>() { Some(setting.numbers) } else { None }
    }
}
