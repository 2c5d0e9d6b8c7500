//! What the emulator does with each property.

use std::sync::Arc;

use kernel_knobs_core::launch::{Data, Launch, Prepared};
use kernel_knobs_core::{Entry, Error, Outcome, Place, Report, Site};
use kernel_knobs_properties::catalogue::FP16;
use kernel_knobs_properties::{Class, Setting, key};

use crate::Emulator;

impl Emulator {
    /// The report on a launch, if it may run. `name` is the kernel's, or its stage's in a design.
    pub(crate) fn admit(self, launch: &Launch<'_>, name: &Arc<str>) -> Result<Report, Error> {
        let kernel = launch.kernel();
        let cached = &kernel.emulation_reports[usize::from(self.checked)];
        let report = match cached.get() {
            _ if name != kernel.program().name() => self.report(kernel, name)?,
            Some(report) => report.clone(),
            None => {
                let report = self.report(kernel, name)?;
                cached.get_or_init(|| report).clone()
            }
        };
        if self.strict {
            report.strict()?;
        }
        if self.checked {
            check_alignment(launch, name)?;
        }
        Ok(report)
    }

    fn report(self, kernel: &Prepared, name: &Arc<str>) -> Result<Report, Error> {
        let mut report = Report::default();
        let own = [(Site::Kernel, kernel.properties())];
        for (site, list) in own.into_iter().chain(kernel.program().attachments()) {
            let place = Place::new(name.clone(), site);
            for setting in list.iter() {
                let (outcome, reason) = self.outcome(setting).ok_or_else(|| Error::Launch {
                    kernel: name.clone(),
                    problem: format!("the host cannot meet the requirement {setting}"),
                })?;
                report.push(Entry::new(&place, setting, outcome, reason));
            }
            report.note_remarks(&place, list);
        }
        Ok(report)
    }

    fn outcome(self, setting: &Setting) -> Option<(Outcome, &'static str)> {
        let is_tested = setting.is::<key::ivdep>()
            || setting.is::<key::loop_count_min>()
            || setting.is::<key::loop_count_max>()
            || setting.is::<key::loop_fuse_independent>()
            || setting.is::<key::alignment>();
        let holds_anyway = setting.is::<key::restrict>()
            || setting.is::<key::kernel_args_restrict>()
            || setting.is::<key::stable>();
        Some(match setting.definition().class() {
            Class::Hint => (Outcome::Ignored, "a hint, which emulation has no use for"),
            Class::Promise if self.checked && is_tested => (Outcome::Enforced, "tested"),
            Class::Promise if self.checked && holds_anyway => {
                (Outcome::Enforced, "follows from how the arguments are borrowed")
            }
            Class::Promise if is_tested => (Outcome::Ignored, "checked emulation tests it"),
            Class::Promise => (Outcome::Ignored, "a promise, which emulation does not rely on"),
            Class::Requirement if setting.is::<key::reqd_work_group_size>() => {
                (Outcome::Enforced, "the launch has this shape")
            }
            Class::Requirement if setting.is::<key::reqd_sub_group_size>() => {
                (Outcome::Enforced, "the kernel has no sub-group operation, so any size holds")
            }
            Class::Requirement
                if setting.is::<key::device_has>() && setting.number() & FP16 == 0 =>
            {
                (Outcome::Enforced, "the host has these")
            }
            Class::Requirement => return None,
        })
    }
}

fn check_alignment(launch: &Launch<'_>, name: &Arc<str>) -> Result<(), Error> {
    let parameters = launch.kernel().program().parameters().iter().zip(launch.arguments());
    for (index, (parameter, argument)) in parameters.enumerate() {
        let Some((promised, location)) = parameter.alignment() else { continue };
        let Some(Data::Host(bytes)) = argument.data() else { continue };
        let part =
            if launch.splits(index) { bytes.len() / launch.size()[0].max(1) as usize } else { 0 };
        let step = if part == bytes.len() { 0 } else { part };
        let actual = 1_u64 << (bytes.as_ptr().addr() | step).trailing_zeros();
        if !bytes.is_empty() && actual < u64::from(promised) {
            let evidence = format!("argument {index} is aligned to {actual} bytes, not {promised}");
            let fault = kernel_knobs_core::Fault::BrokenPromise { property: "alignment", evidence };
            return Err(Error::Fault { kernel: name.clone(), location, fault });
        }
    }
    Ok(())
}
