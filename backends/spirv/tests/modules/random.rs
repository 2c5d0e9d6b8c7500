//! Random lists that keep the rules. The fuzz targets use this file too.

use fastrand::Rng;
use kernel_knobs_properties::{Definition, Form, PropertySet, Scope, Setting};

/// A valid list of up to a dozen built-in properties.
pub(crate) fn list(rng: &mut Rng, scope: Scope) -> PropertySet {
    let known: Vec<_> = Definition::built_ins().filter(|it| it.scopes().contains(&scope)).collect();
    let mut list = PropertySet::new();
    for _ in 0..rng.usize(..=12) {
        let mut longer = list.clone();
        longer.push(setting(known[rng.usize(..known.len())], rng));
        if longer.validate(scope).is_ok() {
            list = longer;
        }
    }
    list
}

fn setting(property: &'static Definition, rng: &mut Rng) -> Setting {
    let number = |_| match property.form() {
        Form::Numbers(range) if rng.u8(..4) == 0 => rng.u32(range.clone()),
        Form::Numbers(_) | Form::Run(_) => 1 << rng.u32(..6),
        form => rng.choice(form.words()).map_or(rng.u32(..2), |&(_, word)| word),
    };
    let numbers: Vec<_> = property.defaults().iter().map(number).collect();
    let with_defaults = rng.u8(..4) == 0;
    Setting::new(property, &numbers[..numbers.len().saturating_sub(with_defaults.into())])
}
