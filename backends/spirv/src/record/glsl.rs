//! Float functions in a shader, with Rust's results where `GLSL.std.450` leaves them undefined.

use kernel_knobs_core::program::Type::{self, F32};
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::kernel::Recorder;

impl Recorder<'_, '_> {
    /// `function` of one float, or of two `f32`.
    pub(super) fn glsl(&mut self, function: Glsl, kind: Type, operands: &[u32]) -> u32 {
        let x = operands[0];
        match function {
            Glsl::Pow => self.power(x, operands[1]),
            Glsl::Atan2 => self.angle(x, operands[1]),
            Glsl::Sqrt | Glsl::Log | Glsl::Log2 => {
                let at_zero =
                    if function == Glsl::Sqrt { x } else { self.float(kind, f64::NEG_INFINITY) };
                let result = self.extended(function, kind, operands);
                let is_zero = self.compare(Op::FOrdEqual, x, kind, 0.0);
                let result = self.compute(Op::Select, kind, &[is_zero, at_zero, result]);
                let is_outside = self.compare(Op::FUnordLessThan, x, kind, 0.0);
                self.replace(is_outside, f64::NAN, kind, result)
            }
            // It is defined as a quotient of exponentials, which overflow. It is 1 from 10 on.
            Glsl::Tanh => {
                let mut result = self.extended(function, kind, operands);
                for (op, sign) in [(Op::FOrdGreaterThan, 1.0), (Op::FOrdLessThan, -1.0)] {
                    let is_beyond = self.compare(op, x, kind, 10.0 * sign);
                    result = self.replace(is_beyond, sign, kind, result);
                }
                let is_nan = self.compute(Op::IsNan, Type::Bool, &[x]);
                self.replace(is_nan, f64::NAN, kind, result)
            }
            // For these two, lavapipe 22.3 leaves the fraction of some `f64` in place.
            Glsl::RoundEven if kind == Type::F64 => self.round_ties_even(x, kind),
            Glsl::Trunc if kind == Type::F64 => {
                let is_negative = self.compare(Op::FOrdLessThan, x, kind, 0.0);
                let [up, down] = [Glsl::Ceil, Glsl::Floor].map(|it| self.extended(it, kind, &[x]));
                self.compute(Op::Select, kind, &[is_negative, up, down])
            }
            _ => self.extended(function, kind, operands),
        }
    }

    /// `Pow` takes only a positive base.
    fn power(&mut self, base: u32, exponent: u32) -> u32 {
        let size = self.extended(Glsl::FAbs, F32, &[base]);
        let logarithm = self.glsl(Glsl::Log2, F32, &[size]);
        let product = self.compute(Op::FMul, F32, &[logarithm, exponent]);
        let result = self.extended(Glsl::Exp2, F32, &[product]);

        let is_whole = self.is_whole(exponent, F32);
        let is_unit = self.compare(Op::FOrdEqual, size, F32, 1.0);
        let is_zero = self.compare(Op::FOrdEqual, exponent, F32, 0.0);
        let is_one = self.compute(Op::LogicalOr, Type::Bool, &[is_unit, is_zero]);
        let result = self.replace(is_one, 1.0, F32, result);

        let is_even = self.is_even(exponent, F32);
        let is_odd = self.compute(Op::LogicalNotEqual, Type::Bool, &[is_whole, is_even]);
        let signed = self.with_sign_of(result, base);
        let result = self.compute(Op::Select, F32, &[is_odd, signed, result]);

        let is_negative = self.compare(Op::FOrdLessThan, base, F32, 0.0);
        let is_finite = self.compare(Op::FOrdLessThan, size, F32, f64::INFINITY);
        let is_fraction = self.compute(Op::LogicalNot, Type::Bool, &[is_whole]);
        let has_no_root = self.both(is_negative, is_finite);
        let is_undefined = self.both(has_no_root, is_fraction);
        self.replace(is_undefined, f64::NAN, F32, result)
    }

    /// `Atan2` takes no pair of zeros, and need not heed infinities or the sign of a zero.
    fn angle(&mut self, y: u32, x: u32) -> u32 {
        let [height, width] = [y, x].map(|it| self.extended(Glsl::FAbs, F32, &[it]));
        let [is_tall, is_wide] =
            [height, width].map(|it| self.compare(Op::FOrdEqual, it, F32, f64::INFINITY));
        let is_flat = self.compare(Op::FOrdEqual, height, F32, 0.0);
        let is_far = self.compute(Op::LogicalOr, Type::Bool, &[is_tall, is_wide]);
        let has_unit_width = self.compute(Op::LogicalOr, Type::Bool, &[is_wide, is_flat]);
        let [height, width] =
            [(height, is_tall), (width, has_unit_width)].map(|(side, is_unit)| {
                let side = self.replace(is_far, 0.0, F32, side);
                self.replace(is_unit, 1.0, F32, side)
            });
        let across = self.with_sign_of(width, x);
        let angle = self.extended(Glsl::Atan2, F32, &[height, across]);
        let angle = self.with_sign_of(angle, y);
        let [y_is_nan, x_is_nan] = [y, x].map(|it| self.compute(Op::IsNan, Type::Bool, &[it]));
        let is_nan = self.compute(Op::LogicalOr, Type::Bool, &[y_is_nan, x_is_nan]);
        self.replace(is_nan, f64::NAN, F32, angle)
    }

    fn round_ties_even(&mut self, x: u32, kind: Type) -> u32 {
        let [up, down] = [Glsl::Ceil, Glsl::Floor].map(|it| self.extended(it, kind, &[x]));
        let fraction = self.compute(Op::FSub, kind, &[x, down]);
        let [is_above, is_tie] =
            [Op::FOrdGreaterThan, Op::FOrdEqual].map(|op| self.compare(op, fraction, kind, 0.5));
        let is_even = self.is_even(up, kind);
        let goes_up = self.compute(Op::Select, Type::Bool, &[is_tie, is_even, is_above]);
        self.compute(Op::Select, kind, &[goes_up, up, down])
    }

    fn is_even(&mut self, value: u32, kind: Type) -> u32 {
        let one_half = self.float(kind, 0.5);
        let half = self.compute(Op::FMul, kind, &[value, one_half]);
        self.is_whole(half, kind)
    }

    fn is_whole(&mut self, value: u32, kind: Type) -> u32 {
        let floor = self.extended(Glsl::Floor, kind, &[value]);
        self.compute(Op::FOrdEqual, Type::Bool, &[floor, value])
    }

    fn with_sign_of(&mut self, value: u32, sign: u32) -> u32 {
        let parts = [(value, !(1 << 31)), (sign, 1 << 31)].map(|(float, mask)| {
            let operands = [self.compute(Op::Bitcast, Type::U32, &[float]), self.writer.word(mask)];
            self.compute(Op::BitwiseAnd, Type::U32, &operands)
        });
        let bits = self.compute(Op::BitwiseOr, Type::U32, &parts);
        self.compute(Op::Bitcast, F32, &[bits])
    }

    /// `constant` if `condition` holds, else `value`.
    fn replace(&mut self, condition: u32, constant: f64, kind: Type, value: u32) -> u32 {
        let constant = self.float(kind, constant);
        self.compute(Op::Select, kind, &[condition, constant, value])
    }

    fn compare(&mut self, op: Op, value: u32, kind: Type, constant: f64) -> u32 {
        let constant = self.float(kind, constant);
        self.compute(op, Type::Bool, &[value, constant])
    }

    fn float(&mut self, kind: Type, value: f64) -> u32 {
        let bits = if kind == F32 { (value as f32).to_bits().into() } else { value.to_bits() };
        self.writer.constant(kind, bits)
    }

    fn extended(&mut self, function: Glsl, kind: Type, operands: &[u32]) -> u32 {
        self.compute(Op::ExtInst, kind, &[&[self.writer.maths, function as u32], operands].concat())
    }
}
