//! Operations, with Rust's results where SPIR-V leaves them undefined.

use kernel_knobs_core::program::{Binary, Id, Maths, Type, Unary};
use kernel_knobs_core::{Entry, Outcome, Site};
use rspirv::spirv::{Decoration, GlslStd450Op as Glsl, Op, OpenclStd100Op as OpenCl};

use super::kernel::Recorder;
use crate::encoding::features::FPGA_REG;

impl Recorder<'_, '_> {
    pub(super) fn both(&mut self, first: u32, second: u32) -> u32 {
        self.compute(Op::LogicalAnd, Type::Bool, &[first, second])
    }

    /// An instruction whose second operand is the constant `bits`, of the type `kind`.
    fn with_constant(&mut self, op: Op, result: Type, operand: u32, kind: Type, bits: u64) -> u32 {
        let constant = self.writer.constant(kind, bits);
        self.compute(op, result, &[operand, constant])
    }

    pub(super) fn unary(&mut self, operation: Unary, operand: Id, result: Type) -> u32 {
        let (kind, operand) = (self.program.value(operand).kind, self.value(operand));
        match operation {
            Unary::Not if kind == Type::Bool => self.compute(Op::LogicalNot, kind, &[operand]),
            Unary::Not => self.compute(Op::Not, kind, &[operand]),
            Unary::Negate if kind.is_float() => self.compute(Op::FNegate, kind, &[operand]),
            Unary::Negate => self.negate(operand, kind),
            Unary::Abs if kind.is_float() => {
                self.library(OpenCl::fabs, Glsl::FAbs, kind, &[operand])
            }
            Unary::Abs => {
                let is_negative = self.with_constant(Op::SLessThan, Type::Bool, operand, kind, 0);
                let negated = self.negate(operand, kind);
                self.compute(Op::Select, kind, &[is_negative, negated, operand])
            }
            Unary::CountOnes => self.count_ones(operand, kind),
            Unary::Cast => self.cast(operand, kind, result),
            Unary::Bitcast if kind.is_float() == result.is_float() => operand,
            Unary::Bitcast => self.compute(Op::Bitcast, result, &[operand]),
            Unary::Register => self.register(operand, kind),
            Unary::Maths(function) => self.maths(function, operand, kind),
        }
    }

    /// Translators take `OpSNegate` as a promise that it does not overflow.
    fn negate(&mut self, operand: u32, kind: Type) -> u32 {
        let zero = self.writer.constant(kind, 0);
        self.compute(Op::ISub, kind, &[zero, operand])
    }

    /// Vulkan counts bits in 32-bit integers only.
    fn count_ones(&mut self, operand: u32, kind: Type) -> u32 {
        let count = |recorder: &mut Self, part| {
            let word = if kind.bits() == 32 {
                part
            } else {
                recorder.compute(Op::UConvert, Type::U32, &[part])
            };
            recorder.compute(Op::BitCount, Type::U32, &[word])
        };
        let low = count(self, operand);
        if kind.bits() <= 32 {
            return low;
        }
        let high = self.with_constant(Op::ShiftRightLogical, kind, operand, kind, 32);
        let high = count(self, high);
        self.compute(Op::IAdd, Type::U32, &[low, high])
    }

    pub(super) fn cast(&mut self, operand: u32, from: Type, to: Type) -> u32 {
        let op = match (from.is_float(), to.is_float()) {
            (true, false) => return self.saturate(operand, from, to),
            (false, true) if from.is_signed_integer() => Op::ConvertSToF,
            (false, true) => Op::ConvertUToF,
            _ if from.bits() == to.bits() => return operand,
            (true, true) => Op::FConvert,
            _ if from.is_signed_integer() && from.bits() < to.bits() => Op::SConvert,
            _ => Op::UConvert,
        };
        self.compute(op, to, &[operand])
    }

    /// Float to integer, as `as` does it. NaN fails every ordered comparison, and so becomes 0.
    fn saturate(&mut self, operand: u32, from: Type, to: Type) -> u32 {
        let is_signed = to.is_signed_integer();
        let value_bits = to.bits() - u32::from(is_signed);
        let (max, limit) = (u64::MAX >> (64 - value_bits), (1_u128 << value_bits) as f64);
        let (min, floor, op) =
            if is_signed { (!max, -limit, Op::ConvertFToS) } else { (0, 0.0, Op::ConvertFToU) };
        let mut compare = |op, bound: f64| {
            let bits =
                if from == Type::F32 { (bound as f32).to_bits().into() } else { bound.to_bits() };
            self.with_constant(op, Type::Bool, operand, from, bits)
        };
        let (above_floor, below_limit) =
            (compare(Op::FOrdGreaterThan, floor), compare(Op::FOrdLessThan, limit));
        let (too_low, too_high) =
            (compare(Op::FOrdLessThanEqual, floor), compare(Op::FOrdGreaterThanEqual, limit));
        let (fits, zero) = (self.both(above_floor, below_limit), self.writer.constant(from, 0));
        let safe = self.compute(Op::Select, from, &[fits, operand, zero]);
        let mut result = self.compute(op, to, &[safe]);
        for (is_beyond, end) in [(too_low, min), (too_high, max)] {
            let end = self.writer.constant(to, end);
            result = self.compute(Op::Select, to, &[is_beyond, end, result]);
        }
        result
    }

    /// `fpga_reg`. DPC++ gives the instruction integers only, and so do we.
    fn register(&mut self, operand: u32, kind: Type) -> u32 {
        let is_emitted = self.writer.target.has(&FPGA_REG) && !self.writer.purpose.is_guarded();
        if !std::mem::replace(&mut self.has_reported_register, true) {
            let (outcome, reason) = if is_emitted {
                (Outcome::Emitted, "as OpFPGARegINTEL")
            } else {
                (Outcome::Lowered, "to its operand")
            };
            let (place, name) = (self.place(Site::Kernel), FPGA_REG.name.into());
            self.writer.report.push(Entry {
                place,
                name,
                setting: None,
                outcome,
                reason: reason.into(),
            });
        }
        if !is_emitted {
            return operand;
        }
        self.writer.need_feature(&FPGA_REG, FPGA_REG.name);
        match kind {
            Type::Bool => {
                let [one, zero] = [1, 0].map(|bits| self.writer.constant(Type::U8, bits));
                let byte = self.compute(Op::Select, Type::U8, &[operand, one, zero]);
                let byte = self.register(byte, Type::U8);
                self.compute(Op::INotEqual, kind, &[byte, zero])
            }
            Type::F32 | Type::F64 => {
                let integer = if kind == Type::F32 { Type::U32 } else { Type::U64 };
                let bits = self.compute(Op::Bitcast, integer, &[operand]);
                let bits = self.register(bits, integer);
                self.compute(Op::Bitcast, kind, &[bits])
            }
            _ => self.compute(Op::FPGARegALTERA, kind, &[operand]),
        }
    }

    fn maths(&mut self, function: Maths, operand: u32, kind: Type) -> u32 {
        let (opencl, glsl) = match function {
            Maths::Sqrt => (OpenCl::sqrt, Glsl::Sqrt),
            Maths::Exp => (OpenCl::exp, Glsl::Exp),
            Maths::Exp2 => (OpenCl::exp2, Glsl::Exp2),
            Maths::Ln => (OpenCl::log, Glsl::Log),
            Maths::Log2 => (OpenCl::log2, Glsl::Log2),
            Maths::Sin => (OpenCl::sin, Glsl::Sin),
            Maths::Cos => (OpenCl::cos, Glsl::Cos),
            Maths::Tan => (OpenCl::tan, Glsl::Tan),
            Maths::Tanh => (OpenCl::tanh, Glsl::Tanh),
            Maths::Floor => (OpenCl::floor, Glsl::Floor),
            Maths::Ceil => (OpenCl::ceil, Glsl::Ceil),
            Maths::Trunc => (OpenCl::trunc, Glsl::Trunc),
            Maths::RoundTiesEven => (OpenCl::rint, Glsl::RoundEven),
        };
        self.library(opencl, glsl, kind, &[operand])
    }

    /// A function of the extended instruction set.
    fn library(&mut self, opencl: OpenCl, glsl: Glsl, kind: Type, operands: &[u32]) -> u32 {
        let is_shader = self.writer.purpose.is_shader();
        let has_f64 = matches!(
            glsl,
            Glsl::FAbs | Glsl::Sqrt | Glsl::Floor | Glsl::Ceil | Glsl::Trunc | Glsl::RoundEven
        );
        if is_shader && kind == Type::F64 && !has_f64 {
            self.writer.refuse(|| format!("the function {opencl:?} of an f64"));
        }
        if is_shader {
            return self.glsl(glsl, kind, operands);
        }
        self.compute(Op::ExtInst, kind, &[&[self.writer.maths, opencl as u32], operands].concat())
    }

    pub(super) fn binary(&mut self, operation: Binary, left: Id, right: Id, result: Type) -> u32 {
        let (kind, constant) = (self.program.value(left).kind, self.program.value(right).constant);
        let (left, mut right) = (self.value(left), self.value(right));
        match operation {
            Binary::Power => return self.library(OpenCl::pow, Glsl::Pow, kind, &[left, right]),
            Binary::Atan2 => return self.library(OpenCl::atan2, Glsl::Atan2, kind, &[left, right]),
            Binary::Shl | Binary::Shr
                if constant.is_none_or(|count| count >= u64::from(kind.bits())) =>
            {
                right =
                    self.with_constant(Op::BitwiseAnd, kind, right, kind, (kind.bits() - 1).into());
            }
            Binary::Div | Binary::Rem if !kind.is_float() => {
                right = self.defined_divisor(left, right, constant, kind)
            }
            _ => {}
        }
        let op = opcode(operation, kind);
        if op == Op::SRem && self.writer.purpose.is_shader() {
            // Vulkan leaves it undefined for negative operands.
            let quotient = self.compute(Op::SDiv, kind, &[left, right]);
            let whole = self.compute(Op::IMul, kind, &[quotient, right]);
            return self.compute(Op::ISub, kind, &[left, whole]);
        }
        let id = self.compute(op, result, &[left, right]);
        if self.writer.purpose.is_shader() && result.is_float() {
            self.writer.decorate(id, Decoration::NoContraction, &[]);
        }
        id
    }

    /// The divisor, or 1 where dividing by it is undefined. `MIN / 1` and `MIN % 1` are what
    /// `MIN / -1` and `MIN % -1` wrap to, and a divisor of 0 has been noted as a fault.
    fn defined_divisor(
        &mut self,
        dividend: u32,
        mut divisor: u32,
        constant: Option<u64>,
        kind: Type,
    ) -> u32 {
        let (minus_one, one) = (u64::MAX >> (64 - kind.bits()), self.writer.constant(kind, 1));
        let may_be = |bits| constant.is_none_or(|constant| constant == bits);
        if self.writer.purpose.is_guarded() && may_be(0) {
            let is_zero = self.with_constant(Op::IEqual, Type::Bool, divisor, kind, 0);
            divisor = self.compute(Op::Select, kind, &[is_zero, one, divisor]);
        }
        if kind.is_signed_integer() && may_be(minus_one) {
            let is_min =
                self.with_constant(Op::IEqual, Type::Bool, dividend, kind, 1 << (kind.bits() - 1));
            let is_minus_one = self.with_constant(Op::IEqual, Type::Bool, divisor, kind, minus_one);
            let overflows = self.both(is_min, is_minus_one);
            divisor = self.compute(Op::Select, kind, &[overflows, one, divisor]);
        }
        divisor
    }
}

fn opcode(operation: Binary, kind: Type) -> Op {
    use Op::*;
    // For a `bool` or float, a signed integer and an unsigned one.
    let [other, signed, unsigned] = match operation {
        Binary::Add => [FAdd, IAdd, IAdd],
        Binary::Sub => [FSub, ISub, ISub],
        Binary::Mul => [FMul, IMul, IMul],
        Binary::Div => [FDiv, SDiv, UDiv],
        Binary::Rem => [FRem, SRem, UMod],
        Binary::Shl => [ShiftLeftLogical; 3],
        Binary::Shr => [ShiftRightLogical, ShiftRightArithmetic, ShiftRightLogical],
        Binary::BitAnd => [LogicalAnd, BitwiseAnd, BitwiseAnd],
        Binary::BitOr => [LogicalOr, BitwiseOr, BitwiseOr],
        Binary::BitXor => [LogicalNotEqual, BitwiseXor, BitwiseXor],
        Binary::Equal if kind == Type::Bool => [LogicalEqual; 3],
        Binary::NotEqual if kind == Type::Bool => [LogicalNotEqual; 3],
        Binary::Equal => [FOrdEqual, IEqual, IEqual],
        Binary::NotEqual => [FUnordNotEqual, INotEqual, INotEqual],
        Binary::Less => [FOrdLessThan, SLessThan, ULessThan],
        Binary::LessOrEqual => [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual],
        Binary::Greater => [FOrdGreaterThan, SGreaterThan, UGreaterThan],
        Binary::GreaterOrEqual => [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual],
        Binary::Power | Binary::Atan2 => unreachable!("they are library functions"),
    };
    match kind {
        Type::Bool | Type::F32 | Type::F64 => other,
        _ if kind.is_signed_integer() => signed,
        _ => unsigned,
    }
}
