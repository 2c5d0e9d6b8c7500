use kernel_knobs_properties::{Valid, catalogue::*, props, scope};

fn scalar_argument(_: impl Valid<scope::Scalar>) {}

fn main() {
    scalar_argument(props![BufferLocation<1>]);
}
