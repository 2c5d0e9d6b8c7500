//! How the value of each [`Form`] is spelled as data.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::value::Value;
use crate::{Definition, Form, Label, Setting};

/// A run is written out in full, so its length needs a bound. No address has more bits.
const LONGEST_RUN: u32 = 64;

/// Checks the kind of the value. Its range is left to validation, which has the compiler's message.
pub(super) fn read(property: &'static Definition, value: &Value) -> Result<Setting, String> {
    let (form, defaults) = (property.form(), property.defaults());
    let wrong =
        |found: &Value| format!("{} takes {}, not {found}.", property.name(), property.takes());
    let number = |item: &Value| match item {
        Value::Integer(number) => u32::try_from(*number).map_err(|_| wrong(item)),
        _ => Err(wrong(item)),
    };
    let word = |item: &Value| {
        let spelled = |spelling| matches!(item, Value::Text(text) if text == spelling);
        form.words()
            .iter()
            .find(|word| spelled(word.0))
            .map(|word| word.1)
            .ok_or_else(|| wrong(item))
    };
    let items = match value {
        Value::List(items) => items.as_slice(),
        one => core::slice::from_ref(one),
    };
    let setting = |numbers: &[u32]| Setting::new(property, numbers);

    match (form, value, items) {
        (Form::Switch, Value::Bool(on), _) => Ok(setting(&[u32::from(*on)])),
        (_, Value::Bool(true), _) if defaults.iter().all(Option::is_some) => Ok(setting(&[])),
        (Form::Numbers(_), _, [_, ..]) => {
            let given = setting(&items.iter().map(number).collect::<Result<Vec<_>, _>>()?);
            let fits = items.len() <= defaults.len() && given.numbers().len() == defaults.len();
            if fits { Ok(given) } else { Err(wrong(value)) }
        }
        (Form::Choice(_), ..) => Ok(setting(&[word(value)?])),
        (Form::Choices(_), ..) => {
            let chosen = items.iter().try_fold(0, |bits, item| word(item).map(|bit| bits | bit))?;
            Ok(setting(&[chosen]))
        }
        (Form::LabelledChoice(_), _, [name @ Value::Text(text), choice]) => {
            Ok(setting(&[word(choice)?]).labelled(Label::new(text).ok_or_else(|| wrong(name))?))
        }
        (Form::Run(_), _, [first, ..]) => {
            let ends = [number(first)?, number(&items[items.len() - 1])?];
            let given = items.iter().map(number).collect::<Result<Vec<_>, _>>()?;
            let name = property.name();
            let gap = || format!("the numbers of {name} must be consecutive, rising or falling.");
            if run(ends).eq(given) { Ok(setting(&ends)) } else { Err(gap()) }
        }
        _ => Err(wrong(value)),
    }
}

/// A value out of range is written as it is, since a compiled module may have one.
pub(super) fn write(setting: &Setting) -> Result<Value, String> {
    if let Some(violation) = setting.shape_violation() {
        return Err(violation.to_string());
    }
    let (form, first) = (setting.definition().form(), setting.number());
    let number = |number: u32| Value::Integer(number.into());
    let text = |text: &str| Value::Text(text.into());
    Ok(match (form, form.spelling(first), setting.numbers()) {
        _ if setting.is_bare() => Value::Bool(true),
        (Form::Switch, ..) if first <= 1 => Value::Bool(first == 1),
        (Form::Choice(_), Some(word), _) => text(word),
        (Form::LabelledChoice(_), Some(word), _) => {
            Value::List([text(setting.label()), text(word)].into())
        }
        (Form::Choices(words), ..) if form.has_words_for(first) => {
            let chosen = words.iter().filter(|(_, bit)| first & bit != 0);
            Value::List(chosen.map(|(word, _)| text(word)).collect())
        }
        (Form::Run(_), _, &[_, last]) if first.abs_diff(last) >= LONGEST_RUN => {
            return Err(format!("{} has more than {LONGEST_RUN} numbers.", setting.name()));
        }
        (Form::Run(_), _, &[_, last]) => Value::List(run([first, last]).map(number).collect()),
        (_, _, [_]) => number(first),
        (_, _, numbers) => Value::List(numbers.iter().copied().map(number).collect()),
    })
}

fn run([first, last]: [u32; 2]) -> impl Iterator<Item = u32> {
    (0..=first.abs_diff(last))
        .map(move |step| if first < last { first + step } else { first - step })
}

impl Definition {
    /// The values that a file may give this property, in words: `a whole number from 0 to 3`.
    pub fn takes(&self) -> String {
        let ((min, max), defaults) = (self.form().range(), self.defaults());
        let words: Vec<_> =
            self.form().words().iter().map(|(word, _)| format!("{word:?}")).collect();
        let words = words.join(", ");
        let (needed, most) = (defaults.iter().filter(|it| it.is_none()).count(), defaults.len());
        let range = format!("from {min} to {max}");
        let values = match self.form() {
            Form::Flag => return "only true (leave it out to turn it off)".into(),
            Form::Switch => return "true or false".into(),
            Form::Numbers(_) if most == 1 => format!("a whole number {range}"),
            Form::Numbers(_) if needed == most => format!("a list of {most} whole numbers {range}"),
            Form::Numbers(_) => format!("a list of {needed} to {most} whole numbers {range}"),
            Form::Choice(_) => format!("one of {words}"),
            Form::Choices(_) => format!("a list of any of {words}"),
            Form::LabelledChoice(_) => format!(
                "a list of a name (printable, at most {} bytes) and one of {words}",
                Label::CAPACITY
            ),
            Form::Run(_) => "a list of consecutive whole numbers".into(),
        };
        if needed == 0 { format!("true or {values}") } else { values }
    }
}
