//! Tunes a kernel as a whole, and its arguments.

use kernel_knobs_core::{Place, Site};
use kernel_knobs_properties::{Scope, Setting, key};

use super::attach::Holder;
use super::{Job, Pass};
use crate::Error;
use crate::encoding::{self, Plan, Subject};

impl Job<'_> {
    pub(super) fn place(&self, site: Site) -> Place {
        Place::new(self.tuning.name.as_str(), site)
    }

    fn argument(&self, index: usize) -> Holder {
        let [outer, inner] = &self.parameters;
        Holder {
            outer: outer[index].id,
            inner: inner.get(index).map(|it| it.id),
            is_parameter: true,
        }
    }
}

impl Pass<'_> {
    /// A later version changes the rules of a shader in ways that only its compiler can follow.
    pub(super) fn subject(&self, job: &Job<'_>) -> Subject {
        let shader = job.kernel.is_shader();
        Subject {
            shader,
            fixed_version: shader.then(|| self.module.version()),
            ..Subject::default()
        }
    }

    pub(super) fn tune_kernel(&mut self, job: &Job<'_>) -> Result<(), Error> {
        let (place, new) = (job.place(Site::Kernel), &job.tuning.properties);
        if new.is_empty() {
            return Ok(());
        }
        let holder =
            Holder { outer: job.kernel.id(), inner: job.kernel.inner, is_parameter: false };
        let mut plan = self.existing(holder)?;
        if let Some(size) = new.get::<key::reqd_work_group_size>() {
            self.check_resizable(job, size, &plan, &place)?;
        }
        let touched = self.merge(&mut plan, new, Scope::Kernel, &place, &self.subject(job))?;
        self.attach(holder, &touched, &mut plan, &place)?;
        if plan.pointer_decorations.is_empty() {
            return Ok(());
        }
        let restrict = encoding::row_for(&Setting::of::<key::restrict>(&[]), false, self.target);
        let mut pointer = Plan { decorations: plan.pointer_decorations, ..Plan::default() };
        for (index, parameter) in job.parameters[0].iter().enumerate() {
            let own = job.tuning.arguments.get(&(index as u32));
            if self.module.pointer_class(parameter.type_id)?.is_some()
                && own.is_none_or(|own| own.get::<key::restrict>().is_none())
            {
                self.attach(job.argument(index), restrict.as_slice(), &mut pointer, &place)?;
            }
        }
        Ok(())
    }

    pub(super) fn tune_arguments(&mut self, job: &Job<'_>) -> Result<(), Error> {
        for (&number, new) in &job.tuning.arguments {
            let (place, parameters) = (job.place(Site::Argument(number)), &job.parameters[0]);
            let Some(parameter) = parameters.get(number as usize) else {
                return Err(Error::NoSuchPart { place, count: parameters.len() });
            };
            let class = self.module.pointer_class(parameter.type_id)?;
            let scope = if class.is_some() { Scope::Pointer } else { Scope::Scalar };
            let holder = job.argument(number as usize);
            let mut plan = self.existing(holder)?;
            let touched = self.merge(&mut plan, new, scope, &place, &self.subject(job))?;
            self.attach(holder, &touched, &mut plan, &place)?;
        }
        Ok(())
    }
}
