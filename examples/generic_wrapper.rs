//! The properties alone: a wrapper type, a property and a backend of one's own.
//!
//! This needs none of the crate's features, and runs no kernel, so it has no use for a device.

use std::marker::PhantomData;

use kernel_knobs::prelude::*;
use kernel_knobs::{Form, Scope, Validated, key, property};

property! {
    /// The most power that the block may draw, in milliwatts.
    pub struct AcmePower<const MILLIWATTS: u32> as acme_power {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(1..=900),
        check |list| {
            match list.number::<key::scheduler_target_fmax_mhz>() {
                Some(mhz) if mhz > MILLIWATTS => Some([MILLIWATTS, mhz]),
                _ => None,
            }
        } => "{Name} allows {A} mW, which is too little for {B} MHz.";
    }
}

/// A block of a design, with its properties in its type.
struct Block<P> {
    name: &'static str,
    properties: PhantomData<P>,
}

fn block<P: Valid>(name: &'static str, _: P) -> Block<P> {
    Block { name, properties: PhantomData }
}

/// Replaces a block's clock. One bound keeps the list valid, whatever the caller's list is.
fn clocked<const MHZ: u32, P>(block: Block<P>) -> Block<With<P, SchedulerTargetFmaxMhz<MHZ>>>
where
    P: Accepts<SchedulerTargetFmaxMhz<MHZ>>,
{
    Block { name: block.name, properties: PhantomData }
}

/// Gives a block the house limit on power, unless it has a limit.
fn budgeted<P: Properties>(block: Block<P>) -> Block<WithDefaults<P, AcmePower<500>>> {
    Block { name: block.name, properties: PhantomData }
}

/// A backend: writes a list as a script for some tool.
fn script(name: &str, list: Validated<'_>) -> String {
    assert_eq!(list.scope(), Scope::Kernel);
    let line = |setting: &kernel_knobs::Setting| {
        let value = if setting.is_bare() { "on".into() } else { setting.number().to_string() };
        format!("set_option {name} {} {value}\n", setting.name())
    };
    list.iter().map(line).collect()
}

impl<P: Valid> Block<P> {
    fn script(&self) -> String {
        script(self.name, P::LIST)
    }
}

fn main() {
    let filter = block("filter", props![Pipelined, SchedulerTargetFmaxMhz<200>]);
    let script = budgeted(clocked::<480, _>(filter)).script();
    print!("{script}");
    assert_eq!(
        script,
        "set_option filter acme_power 500\n\
         set_option filter pipelined on\n\
         set_option filter scheduler_target_fmax_mhz 480\n"
    );
}
