//! Loops.

use super::{UNLIMITED, key};
use crate::Form;

catalogue! {
    /// Copies the loop body `N` times.
    pub struct Unroll<const N: u32> as unroll {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(0..=u32::MAX),
        conflicts [key::unroll_full, key::nounroll]
            => "a loop takes one unroll directive, but this one has {Name} and {Other}.";
    }

    /// Copies the loop body once for every iteration.
    pub struct UnrollFull as unroll_full {
        class: Hint,
        scopes: [Loop],
        form: Form::Flag,
        conflicts [key::nounroll]
            => "a loop takes one unroll directive, but this one has {Name} and {Other}.";
    }

    /// Keeps the loop rolled.
    pub struct Nounroll as nounroll {
        class: Hint,
        scopes: [Loop],
        form: Form::Flag,
    }

    /// Promises that iterations closer than `SAFE_LENGTH` do not depend on each other through memory.
    pub struct Ivdep<const SAFE_LENGTH: u32 = UNLIMITED> as ivdep {
        class: Promise,
        scopes: [Loop],
        form: Form::Numbers(2..=u32::MAX),
    }

    /// Turns a nest of loops into one loop.
    pub struct LoopCoalesce<const LEVELS: u32 = UNLIMITED> as loop_coalesce {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// Whether runs of an inner loop may interleave: 0 allows it, 1 does not.
    pub struct MaxInterleaving<const N: u32> as max_interleaving {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(0..=1),
    }

    /// How many iterations start before the exit condition is known.
    pub struct SpeculatedIterations<const N: u32> as speculated_iterations {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// Keeps the loop apart from its neighbours.
    pub struct Nofusion as nofusion {
        class: Hint,
        scopes: [Loop],
        form: Form::Flag,
    }

    /// Promises at least `N` iterations.
    pub struct LoopCountMin<const N: u32> as loop_count_min {
        class: Promise,
        scopes: [Loop],
        form: Form::Numbers(0..=u32::MAX),
        check |list| {
            match list.number::<key::loop_count_max>() {
                Some(limit) if N > limit => Some([N, limit]),
                _ => None,
            }
        } => "{Name} is {A}, above the loop_count_max of {B}.";
    }

    /// The expected number of iterations.
    pub struct LoopCountAvg<const N: u32> as loop_count_avg {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(0..=u32::MAX),
        check |list| {
            match list.number::<key::loop_count_min>() {
                Some(limit) if N < limit => Some([N, limit]),
                _ => None,
            }
        } => "{Name} is {A}, below the loop_count_min of {B}.";
        check |list| {
            match list.number::<key::loop_count_max>() {
                Some(limit) if N > limit => Some([N, limit]),
                _ => None,
            }
        } => "{Name} is {A}, above the loop_count_max of {B}.";
    }

    /// Promises at most `N` iterations.
    pub struct LoopCountMax<const N: u32> as loop_count_max {
        class: Promise,
        scopes: [Loop],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// The most cycles between two runs of the loop.
    pub struct MaxReinvocationDelay<const N: u32> as max_reinvocation_delay {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(1..=u32::MAX),
    }
}
