//! Tunes, inspects and retargets modules that other compilers made.

/// A `PropertySet`, as in `set![pipelined, initiation_interval(2)]`.
macro_rules! set {
    ($($key:ident $(($($number:expr),*))?),* $(,)?) => {
        <kernel_knobs_properties::PropertySet as FromIterator<_>>::from_iter([$(
            kernel_knobs_properties::Setting::of::<kernel_knobs_properties::key::$key>(&[$($($number),*)?])
        ),*])
    };
}

mod apply;
mod bad_input;
mod conformance;
mod inspect;
mod invariants;
mod random;
mod retarget;
mod seeded;
mod support;
