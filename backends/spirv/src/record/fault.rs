//! The checks of a guarded kernel, and how its first fault reaches the driver.

use kernel_knobs_core::program::{Check, Length, Type};
use kernel_knobs_core::{Error, Fault, Location};
use rspirv::spirv::Op;

use super::Input;
use super::kernel::Recorder;

impl Recorder<'_, '_> {
    /// Whether `start + count <= length`, without overflow.
    pub(super) fn fits(&mut self, start: u32, count: u32, length: u32) -> u32 {
        let count_fits = self.compute(Op::ULessThanEqual, Type::Bool, &[count, length]);
        let last_start = self.compute(Op::ISub, Type::U32, &[length, count]);
        let start_fits = self.compute(Op::ULessThanEqual, Type::Bool, &[start, last_start]);
        self.both(count_fits, start_fits)
    }

    pub(super) fn check(&mut self, check: Check, location: Location) {
        if !self.writer.purpose.is_guarded() {
            return;
        }
        match check {
            Check::Divisor(divisor) => {
                let zero = self.writer.constant(self.program.value(divisor).kind, 0);
                let operands = [self.value(divisor), zero];
                let holds = self.compute(Op::INotEqual, Type::Bool, &operands);
                self.fault_unless(holds, Fault::DivideByZero, location);
            }
            Check::Bounds { start, count, length } => {
                let length = match length {
                    Length::Value(length) => self.value(length),
                    Length::Of(memory) => {
                        self.located(memory).length.expect("the kernel is guarded")
                    }
                };
                let (start, count) = (self.value(start), self.value(count));
                let holds = self.fits(start, count, length);
                self.fault_unless(holds, Fault::OutOfBoundsOnDevice, location);
            }
        }
    }

    /// Whether the work-item has had no fault, and the code of its first one.
    pub(super) fn fault_state(&mut self, variable: u32) -> (u32, u32) {
        let (code, zero) = (self.compute(Op::Load, Type::U32, &[variable]), self.writer.word(0));
        (self.compute(Op::IEqual, Type::Bool, &[code, zero]), code)
    }

    /// Notes a fault without a branch. The work-item goes on, so that it meets its barriers.
    pub(super) fn fault_unless(&mut self, holds: u32, fault: Fault, location: Location) {
        let Some(variable) = self.fault else { return };
        let site = (fault, location);
        if self.faults.last() != Some(&site) {
            self.faults.push(site);
        }
        let (code, (is_first, earlier)) =
            (self.writer.word(self.faults.len() as u32), self.fault_state(variable));
        let first = self.compute(Op::Select, Type::U32, &[is_first, code, earlier]);
        let now = self.compute(Op::Select, Type::U32, &[holds, earlier, first]);
        self.emit(Op::Store, &[variable, now]);
    }

    /// Gives the driver the work-item's fault, unless another has given one.
    pub(super) fn publish_fault(&mut self, variable: u32) -> Result<(), Error> {
        let (is_fine, code) = self.fault_state(variable);
        let has_fault = self.compute(Op::LogicalNot, Type::Bool, &[is_fine]);
        self.when(Some(has_fault), |recorder| {
            let (buffer, zero) =
                (recorder.buffer(Input::Fault, Type::U32), recorder.writer.word(0));
            let pointer = recorder.element_pointer(buffer, zero);
            recorder.atomic(Op::AtomicCompareExchange, pointer, &[code, zero]);
            Ok(())
        })
    }
}
