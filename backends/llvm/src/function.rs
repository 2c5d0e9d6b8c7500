//! Applies lists to a function and its arguments.

use std::sync::Arc;

use kernel_knobs_core::{Outcome, Place, Report, Site};
use kernel_knobs_properties::{Form, OnConflict, PropertySet, Scope, Setting};

use crate::carriers::{Header, Parameter};
use crate::metadata::{spell_attachment, spell_attribute};
use crate::{Error, Metadata, Options};

/// The properties of a function: one of a [`Module`](crate::Module), or one that you are writing.
///
/// ```
/// use kernel_knobs_llvm::{Function, Options};
/// use kernel_knobs_properties::{catalogue::*, props, scope, Scope};
///
/// let (mut fir, options) = (Function::kernel("fir", &[Scope::Pointer]), Options::default());
/// fir.apply(scope::Kernel::list(props![SchedulerTargetFmaxMhz<480>]), &options)?;
/// fir.apply_to_argument(0, scope::Pointer::list(props![Alignment<64>]), &options)?;
/// assert_eq!(fir.attachments_text(), "!scheduler_target_fmax_mhz !{i32 480}");
/// assert_eq!(fir.attributes_text(0)?, "align 64");
/// # Ok::<(), kernel_knobs_llvm::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) name: Arc<str>,
    pub(crate) scope: Scope,
    pub(crate) header: Header,
}

impl Function {
    /// A kernel without metadata. Each of its arguments is [`Scope::Pointer`] or [`Scope::Scalar`].
    pub fn kernel(name: &str, arguments: &[Scope]) -> Self {
        let parameter = |&scope| Parameter { scope, attributes: Default::default() };
        let parameters = arguments.iter().map(parameter).collect();
        let header = Header { parameters, ..Header::default() };
        Self { name: name.into(), scope: Scope::Kernel, header }
    }

    /// A function without metadata, which kernels call.
    pub fn called(name: &str) -> Self {
        Self { scope: Scope::Function, ..Self::kernel(name, &[]) }
    }

    /// The name, without `@`, quotes or escapes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// [`Scope::Kernel`] if it has the calling convention of a kernel, else [`Scope::Function`].
    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// [`Scope::Pointer`] or [`Scope::Scalar`] for each argument.
    pub fn arguments(&self) -> impl Iterator<Item = Scope> {
        self.header.parameters.iter().map(|parameter| parameter.scope)
    }

    /// Adds the properties of `list`, or gives them their new values. An error changes nothing.
    ///
    /// The list is validated together with the properties that the function has.
    pub fn apply(
        &mut self,
        list: impl Into<PropertySet>,
        options: &Options<'_>,
    ) -> Result<Report, Error> {
        self.join(&list.into(), self.scope, 0, self.place(), options)
    }

    /// [`Function::apply`] for an argument of a kernel. Arguments are numbered from 0.
    pub fn apply_to_argument(
        &mut self,
        number: u32,
        list: impl Into<PropertySet>,
        options: &Options<'_>,
    ) -> Result<Report, Error> {
        let scope = self.parameter(number)?.scope;
        let place = Place::new(self.name.clone(), Site::Argument(number));
        self.join(&list.into(), scope, number as usize, place, options)
    }

    /// The properties that the metadata stands for. Another compiler's may break rules.
    pub fn properties(&self, options: &Options<'_>) -> PropertySet {
        self.read(self.scope, 0, options)
    }

    /// [`Function::properties`] for an argument of a kernel.
    pub fn argument_properties(
        &self,
        number: u32,
        options: &Options<'_>,
    ) -> Result<PropertySet, Error> {
        Ok(self.read(self.parameter(number)?.scope, number as usize, options))
    }

    /// The name and node of each attachment, for a program that builds IR through LLVM's interface.
    pub fn attachments(&self) -> impl Iterator<Item = (&str, &Metadata)> {
        self.header.attachments.iter().map(|(name, node)| (name.as_str(), node))
    }

    /// The attachments as they stand before the `{` of a definition.
    pub fn attachments_text(&self) -> String {
        let spelled = self.attachments().map(|(name, node)| spell_attachment(name, node));
        spelled.collect::<Vec<_>>().join(" ")
    }

    /// The attributes that stand between an argument's type and its name: `align 64 noalias`.
    pub fn attributes_text(&self, number: u32) -> Result<String, Error> {
        let attributes = self.parameter(number)?.attributes.iter();
        Ok(attributes.map(|(name, it)| spell_attribute(name, it)).collect::<Vec<_>>().join(" "))
    }

    /// Removes the properties that the target ignores, and reports on those.
    pub(crate) fn strip(
        &mut self,
        options: &Options<'_>,
        report: &mut Report,
    ) -> Result<(), Error> {
        let mut parts = vec![(self.scope, 0, self.place())];
        if self.scope == Scope::Kernel {
            parts.extend(self.arguments().enumerate().map(|(index, scope)| {
                (scope, index, Place::new(self.name.clone(), Site::Argument(index as u32)))
            }));
        }
        for (scope, index, place) in parts {
            for setting in &self.read(scope, index, options) {
                let (entry, _) = options.plan(setting, scope, &place)?;
                if entry.outcome == Outcome::Ignored {
                    self.erase(setting, scope, index, options);
                    report.push(entry);
                }
            }
        }
        Ok(())
    }

    fn place(&self) -> Place {
        let site = match self.scope {
            Scope::Kernel => Site::Kernel,
            _ => Site::Function(self.name.clone()),
        };
        Place::new(self.name.clone(), site)
    }

    fn parameter(&self, number: u32) -> Result<&Parameter, Error> {
        let (function, parameters) = (|| self.name.to_string(), &self.header.parameters);
        if self.scope != Scope::Kernel {
            return Err(Error::NotAKernel { function: function() });
        }
        let missing =
            || Error::NoSuchArgument { function: function(), number, count: parameters.len() };
        parameters.get(number as usize).ok_or_else(missing)
    }

    fn read(&self, scope: Scope, index: usize, options: &Options<'_>) -> PropertySet {
        let mut set = PropertySet::new();
        for found in options.rows(scope).filter_map(|row| self.header.read(row, index)) {
            let property = found.definition();
            match (set.find(property), property.form()) {
                (None, _) => set.push(found),
                (Some(more), Form::Choices(_)) => {
                    set.set(Setting::new(property, &[more.number() | found.number()]));
                }
                (Some(_), _) => {}
            }
        }
        set
    }

    fn join(
        &mut self,
        new: &PropertySet,
        scope: Scope,
        index: usize,
        place: Place,
        options: &Options<'_>,
    ) -> Result<Report, Error> {
        let invalid = |it| Error::Invalid { place: place.clone(), violation: Box::new(it) };
        let existing = self.read(scope, index, options);
        let joined = existing.joined(new, scope).map_err(invalid)?;
        if let ([(old, violation), ..], OnConflict::Refuse) =
            (&joined.displaced[..], options.on_conflict)
        {
            let (existing, violation) = (Box::new(*old), Box::new(*violation));
            return Err(Error::Conflict { place, existing, violation });
        }
        let list = joined.set.validate(scope).map_err(invalid)?;
        let plans = list.iter().filter(|setting| new.find(setting.definition()).is_some());
        let plans = plans.map(|setting| Ok((setting, options.plan(setting, scope, &place)?)));
        let plans = plans.collect::<Result<Vec<_>, Error>>()?;

        let mut report = Report::default();
        for (old, _) in &joined.displaced {
            self.erase(old, scope, index, options);
            report.note(&place, format_args!("removed {old}, which the new list overrides"));
        }
        for (setting, (entry, rows)) in plans {
            let old = existing.find(setting.definition());
            // An old value goes even if the target ignores the new one.
            if old != Some(setting) || entry.outcome == Outcome::Ignored {
                self.erase(setting, scope, index, options);
                rows.iter().for_each(|row| self.header.write(row, setting, index));
            }
            report.push(entry);
        }
        report.note_remarks(&place, list);
        Ok(report)
    }

    /// Takes out the property of `setting`, whatever its value and spelling.
    fn erase(&mut self, setting: &Setting, scope: Scope, index: usize, options: &Options<'_>) {
        for row in options.rows(scope).filter(|row| row.property == setting.definition()) {
            self.header.erase(row, index);
        }
    }
}
