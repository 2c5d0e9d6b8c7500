//! One body as two IP components: one behind control registers, and one that streams.

use kernel_knobs::prelude::*;

/// `y = gain * x + offset`. `Control` says how each argument reaches the component.
fn scale<B: Backend, Control>(
    t: Task<B>,
    n: U32<B>,
    gain: I32<B>,
    offset: I32<B>,
    x: In<B, i32>,
    y: Out<B, i32>,
) where
    Control: Valid<scope::Scalar> + Valid<scope::Pointer>,
{
    t.argument(n, Control::NEW);
    t.argument(gain, Control::NEW);
    t.argument(offset, Control::NEW);
    t.argument(x, Control::NEW);
    t.argument(y, Control::NEW);
    t.argument(x, props![BufferLocation<0>, Dwidth<256>, ReadWriteMode<READ>]);
    t.argument(y, props![BufferLocation<1>, Dwidth<256>, ReadWriteMode<WRITE>]);

    t.for_(..n, props![InitiationInterval<1>], |i| {
        let sample = x.at_with(i, props![BurstCoalesce]);
        y.set(i, t.function("multiply", props![PreferDsp], || gain * sample) + offset);
    });
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = pico_args::Arguments::from_env();
    let device: Device = arguments.opt_value_from_str("--device")?.unwrap_or_default();

    let csr =
        Kernel::new(body!(scale::<_, RegisterMap>), props![IpInterfaceCsr, IpWaitForDoneWrite]);
    let streaming = Kernel::new(
        body!(scale::<_, Conduit>),
        props![IpInterfaceStreaming, IpStallFreeReturn, Pipelined],
    );

    let x: Vec<i32> = (-500..500).collect();
    let (mut from_csr, mut from_streaming) = (vec![0; x.len()], vec![0; x.len()]);
    device.run(&csr, (x.len() as u32, 3, -7, &x, &mut from_csr))?;
    device.run(&streaming, (x.len() as u32, 3, -7, &x, &mut from_streaming))?;
    let expected: Vec<i32> = x.iter().map(|x| 3 * x - 7).collect();
    assert!(from_csr == expected && from_streaming == expected);
    println!("On {}, both components are right.", device.name());

    for (file, exported) in [
        ("scale_csr.spv", csr.to_spirv(&Target::Fpga)),
        ("scale_streaming.spv", streaming.to_spirv(&Target::Fpga)),
    ] {
        let (module, report) = exported?;
        std::fs::write(file, module.to_bytes())?;
        print!("\nFor an FPGA, in {file}:\n{report}");
    }
    Ok(())
}
