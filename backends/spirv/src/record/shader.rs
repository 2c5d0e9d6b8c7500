//! What a compute shader needs, so that it means what the same OpenCL kernel means.

use kernel_knobs_core::Error;
use kernel_knobs_core::program::Type;
use rspirv::spirv::{Capability, ExecutionMode, LoopControl, Op};

use super::kernel::Recorder;
use super::memory::Located;
use super::{Input, LOOP_CUT_SHORT};
use crate::encoding::Item;
use crate::encoding::features::{self, Feature};

impl Recorder<'_, '_> {
    /// Unless it is told otherwise, Vulkan may round towards zero, and assume that no value is NaN,
    /// infinite or -0.
    pub(super) fn float_modes(&mut self) -> Vec<Item> {
        let is_used = |kind: &Type| self.program.values().iter().any(|value| value.kind == *kind);
        let widths = Vec::from_iter([Type::F32, Type::F64].into_iter().filter(is_used));
        let mut modes = Vec::new();
        for (capability, mode) in [
            (Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve),
            (Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
        ] {
            let (capability, extension) = (Some(capability as u32), Some("SPV_KHR_float_controls"));
            let feature = Feature { capability, extension, ..features::CORE };
            if self.writer.target.has(&feature) && !widths.is_empty() {
                self.writer.need_feature(&feature, "float controls");
                let item =
                    |kind: &Type| Item { enumerant: mode as u32, operands: vec![kind.bits()] };
                modes.extend(widths.iter().map(item));
            }
        }
        modes
    }

    /// Turns `id`, which counts from the start of this dispatch in steps of which a work-group has
    /// `per_group`, into one that counts from the start of the launch.
    pub(super) fn in_launch(&mut self, id: u32, dimension: u32, per_group: u32) -> u32 {
        let Some(first) = self.input(Input::FirstGroup(dimension as usize)) else { return id };
        let per_group = self.writer.word(per_group);
        let offset = self.compute(Op::IMul, Type::U32, &[first, per_group]);
        self.compute(Op::IAdd, Type::U32, &[id, offset])
    }

    /// lavapipe has one budget of 65,535 iterations for all loops of a work-item. Once that is spent,
    /// each loop ends after one iteration, in silence. So a last loop tries to run two or three times.
    ///
    /// A flag in each loop would not do: the compiler knows that every proper exit sets it.
    pub(super) fn detect_cut_loops(&mut self, fault: u32) -> Result<(), Error> {
        let Some(unknown) = self.input(Input::FirstGroup(0)) else { return Ok(()) };
        if !self.has_loops {
            return Ok(());
        }
        let [one, two, code] = [1, 2, LOOP_CUT_SHORT].map(|word| self.writer.word(word));
        let odd = self.compute(Op::BitwiseAnd, Type::U32, &[unknown, one]);
        let trips = self.compute(Op::IAdd, Type::U32, &[odd, two]);
        let count = self.count_to(trips, |_, _| {});
        let was_cut = self.compute(Op::INotEqual, Type::Bool, &[count, trips]);
        // It replaces any other fault, which may only be its consequence.
        self.when(Some(was_cut), |recorder| {
            recorder.emit(Op::Store, &[fault, code]);
            Ok(())
        })
    }

    /// Sets an array to zeros. Compilers turn the store of a null array into one for each element,
    /// and take minutes over thousands of those.
    pub(super) fn zero_in_loop(&mut self, array: Located, length: u32) {
        let (zero, length) = (self.writer.constant(array.element, 0), self.writer.word(length));
        self.count_to(length, |recorder, mut index| {
            if let Some(start) = array.start {
                index = recorder.compute(Op::IAdd, Type::U32, &[start, index]);
            }
            let pointer = recorder.element_pointer(array, index);
            recorder.emit(Op::Store, &[pointer, zero]);
        });
    }

    /// A loop of `trips` iterations that stays a loop. It gives the counter's value after it.
    fn count_to(&mut self, trips: u32, body: impl FnOnce(&mut Self, u32)) -> u32 {
        self.has_loops = true;
        let (counter, one) = (self.zeroed_variable(Type::U32), self.writer.word(1));
        let [header, start, latch, merge] = [(); 4].map(|()| self.writer.id());
        self.jump(header, header);
        let count = self.compute(Op::Load, Type::U32, &[counter]);
        let goes_on = self.compute(Op::ULessThan, Type::Bool, &[count, trips]);
        self.emit(Op::LoopMerge, &[merge, latch, LoopControl::DONT_UNROLL.bits()]);
        self.emit(Op::BranchConditional, &[goes_on, start, merge]);
        self.body.start_block(start);
        body(self, count);
        self.jump(latch, latch);
        let next = self.compute(Op::IAdd, Type::U32, &[count, one]);
        self.emit(Op::Store, &[counter, next]);
        self.jump(header, merge);
        self.compute(Op::Load, Type::U32, &[counter])
    }
}
