//! [`property!`](crate::property), which writes each rule once for types, const code and run time.

/// Defines properties, in any crate: for each a zero-sized type, its [`Key`](crate::Key) and its rules.
///
/// ```
/// use kernel_knobs_properties::{key, property, props, Form, Valid};
///
/// property! {
///     /// Caps the power of the kernel, in milliwatts.
///     pub struct AcmePower<const MILLIWATTS: u32> as acme_power {
///         class: Hint,
///         scopes: [Kernel],
///         form: Form::Numbers(1..=900),
///         conflicts [key::ip_interface_csr] => "{Name} cannot be used with {Other}.";
///         check |list| {
///             match list.number::<key::scheduler_target_fmax_mhz>() {
///                 Some(mhz) if mhz > MILLIWATTS => Some([MILLIWATTS, mhz]),
///                 _ => None,
///             }
///         } => "{A} mW are too few for {B} MHz.";
///     }
/// }
///
/// assert_eq!(<props![AcmePower<500>] as Valid>::DESCRIPTION, "acme_power = 500");
/// ```
///
/// A property has up to three parameters, `u32` or `bool`, which its [`Form`](crate::Form)
/// describes. The name after `as` is its key and its name in files; give it a prefix of your own.
/// The rules follow in this order, any number of each:
///
/// | Rule | Broken when |
/// |---|---|
/// | `conflicts [a, b] unless [c] => "..";` | `a` or `b` is in the list and `c` is not; `unless` is optional |
/// | `needs [a, b] => "..";` | neither `a` nor `b` is in the list |
/// | `check \|list\| { .. } => "..";` | the `const` block gives `Some` of up to three numbers |
/// | `remark [a, b] => "..";` | never, but reports pass the message on when `a` or `b` is there |
///
/// A `check` sees the parameters by name, as `u32`, and the [`Settings`](crate::Settings) of the
/// list, whose values are all within their forms. In a message, `{Name}` is this property,
/// `{Other}` the one that it conflicts with, and `{A}`, `{B}` and `{C}` the numbers of a `check`.
/// No two rules of one property may have the same message.
#[macro_export]
macro_rules! property {
    ($($(#[doc = $doc:literal])* $visibility:vis struct $name:ident
        $(<$(const $parameter:ident: $type:ty $(= $default:tt)?),+>)? as $key:ident $body:tt
    )*) => {$(
        $crate::__property! {
            new [$($doc)*] $visibility $name [$($($parameter: $type $(= $default)?),+)?] $key $body
        }
    )*};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __property {
    ($constructor:ident [$($doc:literal)*] $visibility:vis $name:ident
        [$($parameter:ident: $type:ty $(= $default:tt)?),*] $key:ident {
            class: $class:ident,
            scopes: [$($scope:ident),+],
            form: $form:expr,
            $(conflicts [$($with:ty),+ $(,)?] $(unless [$($unless:ty),+])? => $conflict:tt;)*
            $(needs [$($needed:ty),+] => $need:tt;)*
            $(check |$list:pat_param| $test:block => $check:tt;)*
            $(remark [$($beside:ty),+] => $remark:tt;)*
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, Default)]
        $visibility struct $name<$(const $parameter: $type $(= $default)?),*>;

        #[doc = concat!("The key of [`", stringify!($name), "`].")]
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, Default)]
        $visibility struct $key {}

        impl<$(const $parameter: $type),*> $crate::Property for $name<$({ $parameter }),*> {
            type Key = $key;
            const PARAMETERS: &'static [u128] = &[$($parameter as u128),*];
            const UNIT: Self = Self;
            type Range = $crate::private::Fine;
        }

        #[allow(non_snake_case, unused, unreachable_pub, non_local_definitions)]
        const _: () = {
            use $crate::private::*;
            use $crate::{Conflict, Key, KeyName, Settings, Violation, scope};

            const FORM: $crate::Form = $form;

            // One verdict type serves all rules of the property; a rule is its message's hash.
            $crate::__verdict!(
                Broken[Other, const RULE: u32, const A: u32, const B: u32, const C: u32]
                [Other, RULE, { A }, { B }, { C }]
            );
            $crate::__property!(@fails $key, in_range::MESSAGE, in_range::Rule<$key, { A }, { B }, { C }>);
            $crate::__property!(@fails $key, known_word::MESSAGE, known_word::Rule<$key, { A }, { B }, { C }>);
            $($crate::__property!(@rule $key $conflict);)*
            $($crate::__property!(@rule $key $need);)*
            $($crate::__property!(@rule $key $check);)*

            const fn value_rules(list: Settings<'_>) -> Option<Violation> {
                let Some([$($parameter,)* ..]) = list.parameters::<$key>() else { return None };
                $(
                    let $list = list;
                    if let Some(numbers) = $test {
                        return Some(Violation::new(<$key>::NAME, $check, &numbers));
                    }
                )*
                None
            }

            pub struct Checks<All>(All);

            impl<All: List> ValueRules for Checks<All> {
                const VIOLATION: Option<Violation> =
                    if All::FORM_VIOLATION.is_none() { value_rules(All::SETTINGS) } else { None };
            }

            impl Key for $key {
                const NAME: KeyName = KeyName::new(stringify!($key));
                const DECLARED: &'static Declared<Self> = &Declared::$constructor(Declaration {
                    name: Self::NAME,
                    type_name: stringify!($name),
                    documentation: concat!($($doc, "\n"),*),
                    class: $crate::Class::$class,
                    scopes: &[$($crate::Scope::$scope),+],
                    form: FORM,
                    defaults: &[$([$(Some($default as u32),)? None][0]),*],
                    conflicts: &[
                        $(Conflict {
                            with: &[$(<$with>::NAME),+],
                            unless: &[$($(<$unless>::NAME),+)?],
                            message: $conflict,
                        },)*
                        $(Conflict {
                            with: &[Self::NAME],
                            unless: &[$(<$needed>::NAME),+],
                            message: $need,
                        },)*
                    ],
                    remarks: &[
                        $(Conflict { with: &[$(<$beside>::NAME),+], unless: &[], message: $remark },)*
                    ],
                    value_rules,
                });

                type Id = $crate::__property!(@digits $key 0 4 8 12 16 20 24 28);
                type Min = $crate::typenum::Const<{ FORM.range().0 as usize }>;
                type Max = $crate::typenum::Const<{ FORM.range().1 as usize }>;
                type Fits<S: scope::Marker> = $crate::__property!(@or Bool False;
                    $(<S::Tag as Hex>::Equals<<scope::$scope as scope::Marker>::Tag>,)+
                );
                type Conflicts<All: List> = $crate::__property!(@or Verdict Fine;
                    $($crate::__property!(@unless All [$($($unless),+)?] $crate::__property!(
                        @or Verdict Fine; $(
                            <All::Has<$with> as Bool>::Then<Broken<$with, { hash($conflict) }, 0, 0, 0>>,
                        )+
                    )),)*
                    $($crate::__property!(
                        @unless All [$($needed),+] Broken<$key, { hash($need) }, 0, 0, 0>
                    ),)*
                );
                type ValueRules<All: List> = $crate::__property!(@checks All $($check)*);
                type Broken<const RULE: u32, const A: u32, const B: u32, const C: u32> =
                    Broken<$key, RULE, { A }, { B }, { C }>;
            }
        };
    };

    // Gives a rule of this property the trait that carries its message.
    (@rule $key:ident $message:tt) => {
        const _: () = {
            $crate::__rule!(
                Rule[Name, Other, const A: u32, const B: u32, const C: u32][Name, Other, { A }, { B }, { C }]
                $message
            );
            $crate::__property!(@fails $key, $message, Rule<$key, Other, { A }, { B }, { C }>);
        };
    };
    (@fails $key:ident, $message:expr, $rule:path) => {
        impl<Other, const A: u32, const B: u32, const C: u32> Pass
            for Broken<Other, { hash($message) }, { A }, { B }, { C }>
        where
            (): $rule,
        {
        }
    };

    // Most properties have no checks, and then cost the compiler no evaluation for each list.
    (@checks $all:ident) => { Nil };
    (@checks $all:ident $($check:tt)+) => { Checks<$all> };

    (@digits $key:ident) => { () };
    (@digits $key:ident $shift:literal $($rest:literal)*) => {
        (Digit<{ <$key>::NAME.digit($shift) }>, $crate::__property!(@digits $key $($rest)*))
    };

    // `first.Or<second.Or<.. last>>`, for booleans and for verdicts.
    (@or $kind:ident $last:ty;) => { $last };
    (@or $kind:ident $last:ty; $first:ty, $($rest:ty,)*) => {
        <$first as $kind>::Or<$crate::__property!(@or $kind $last; $($rest,)*)>
    };

    // The verdict, unless the list has one of the keys.
    (@unless $all:ident [] $verdict:ty) => { $verdict };
    (@unless $all:ident [$($key:ty),+] $verdict:ty) => {
        <<$crate::__property!(@or Bool False; $($all::Has<$key>,)+) as Bool>::Not as Bool>::Then<$verdict>
    };
}
