//! CRC-32 with a table in ROM, over a batch of test vectors in one launch.

use kernel_knobs::prelude::*;

const fn shift_byte_out(mut crc: u32) -> u32 {
    let mut bit = 0;
    while bit < 8 {
        crc = (crc >> 1) ^ if crc & 1 == 1 { 0xedb8_8320 } else { 0 };
        bit += 1;
    }
    crc
}

static TABLE: [u32; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        table[byte] = shift_byte_out(byte as u32);
        byte += 1;
    }
    table
};

fn crc32<B: Backend>(t: Task<B>, length: U32<B>, message: In<B, u8>, result: Out<B, u32>) {
    let table = t.table(&TABLE, props![FpgaMemory<MLAB>]);
    let crc = t.fold(..length, props![SpeculatedIterations<0>], u32::MAX, |crc, i| {
        let byte = message.at_with(i, props![Prefetch]).cast::<u32>();
        table.at((crc ^ byte) & 0xff) ^ (crc >> 8)
    });
    result.set(0, !crc);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = pico_args::Arguments::from_env();
    let device: Device = arguments.opt_value_from_str("--device")?.unwrap_or_default();
    let kernel = Kernel::new(body!(crc32), props![SchedulerTargetFmaxMhz<300>]);

    let mut check = [0];
    device.run(&kernel, (9, b"123456789", &mut check))?;
    assert_eq!(check, [0xcbf4_3926], "the standard's check value");

    let (count, length) = (1000, 61);
    let messages: Vec<u8> = (0..count * length).map(|i| (i * i / 7) as u8).collect();
    let mut results = vec![0; count];
    device.batch(&kernel, count, (length as u32, each(&messages), &mut results))?;
    for (message, &result) in messages.chunks(length).zip(&results) {
        assert_eq!(
            result,
            !message.iter().fold(u32::MAX, |crc, &byte| shift_byte_out(crc ^ u32::from(byte)))
        );
    }
    println!("On {}, the check value and {count} test vectors are right.", device.name());

    let (module, report) = kernel.to_spirv(&Target::Fpga)?;
    std::fs::write("crc32.spv", module.to_bytes())?;
    print!("For an FPGA, in crc32.spv:\n{report}");
    Ok(())
}
