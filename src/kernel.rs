//! A body with its properties.

use core::fmt;
use core::marker::PhantomData;

use crate::{Accepts, Key, Properties, Scope, Valid, Validated, With, WithDefaults, Without};

/// A body with a valid list of properties. It is as large as the body.
///
/// The body is any value: a Rust function from [`body!`](crate::body), an entry point of a compiled
/// module, or a type of your own. The properties belong to this kernel alone. If its function is
/// called from another kernel, they stay behind.
///
/// ```
/// use kernel_knobs::prelude::*;
///
/// type StreamingIp = (IpInterfaceStreaming, IpStallFreeReturn, InitiationInterval<2>);
///
/// let kernel = Kernel::new(|x: u32| x + 1, props![StreamingIp, SchedulerTargetFmaxMhz<480>]);
/// let slower = kernel.with(props![SchedulerTargetFmaxMhz<240>]);
/// assert_eq!(slower.properties().number::<key::scheduler_target_fmax_mhz>(), Some(240));
/// assert_eq!(slower.body()(1), 2);
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Kernel<Body, Props = ()> {
    body: Body,
    // The struct has no bound, so that a mistake is reported once, where the list is given.
    properties: PhantomData<Props>,
}

impl<Body> Kernel<Body> {
    /// Puts `properties` on `body`. Write `()` for none.
    pub const fn new<P: Valid>(body: Body, _properties: P) -> Kernel<Body, P> {
        Kernel::checked(body)
    }
}

impl<Body, P: Properties> Kernel<Body, P> {
    /// The properties as data, for a backend to walk and for `const` code to look into.
    pub const PROPERTIES: Validated<'static> = Validated::of::<P>(Scope::Kernel);

    /// Fails the build for a value that no bound could see.
    const fn checked(body: Body) -> Self {
        let _ = Self::PROPERTIES;
        Self { body, properties: PhantomData }
    }

    /// [`Self::PROPERTIES`].
    pub const fn properties(&self) -> Validated<'static> {
        Self::PROPERTIES
    }

    /// The body.
    pub const fn body(&self) -> &Body {
        &self.body
    }

    /// The body, without the properties.
    pub fn into_body(self) -> Body {
        self.body
    }

    /// Wraps or replaces the body, and keeps the properties.
    pub fn map<Wrapped>(self, wrap: impl FnOnce(Body) -> Wrapped) -> Kernel<Wrapped, P> {
        Kernel::checked(wrap(self.body))
    }

    /// Adds properties, and replaces the values of those that are there.
    pub fn with<Over: Properties>(self, _over: Over) -> Kernel<Body, With<P, Over>>
    where
        P: Accepts<Over>,
    {
        Kernel::checked(self.body)
    }

    /// Adds those of the properties that are not there.
    pub fn with_defaults<D: Properties>(self, _defaults: D) -> Kernel<Body, WithDefaults<P, D>>
    where
        WithDefaults<P, D>: Valid,
    {
        Kernel::checked(self.body)
    }

    /// Removes the property that `K` names, if it is there.
    pub fn without<K: Key + Copy>(self) -> Kernel<Body, Without<P, K>>
    where
        Without<P, K>: Valid,
    {
        Kernel::checked(self.body)
    }
}

impl<Body: fmt::Debug, P: Properties> fmt::Debug for Kernel<Body, P> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let properties = format_args!("{}", Self::PROPERTIES);
        formatter.debug_tuple("Kernel").field(&self.body).field(&properties).finish()
    }
}
