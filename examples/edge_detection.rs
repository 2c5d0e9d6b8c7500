//! A Sobel filter from one PNG file to another, as one pipelined task.
//!
//! `cargo run --example edge_detection -- [--device DEVICE] [INPUT.png [OUTPUT.png]]`. Without an
//! input it draws one.

use std::error::Error;
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};

use kernel_knobs::prelude::*;

const GX: [[i32; 3]; 3] = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]];
const GY: [[i32; 3]; 3] = [[1, 2, 1], [0, 0, 0], [-1, -2, -1]];

/// Leaves the border of `edges` as it is.
fn sobel<B: Backend>(
    t: Task<B>,
    width: U32<B>,
    height: U32<B>,
    image: In<B, u8>,
    edges: Out<B, u8>,
) {
    // With a register for each coefficient, all nine can be read in one cycle.
    let gx = t.table(&GX, props![PartitionComplete]);
    let gy = t.table(&GY, props![PartitionComplete]);
    t.for_((1, height - 1), (), |y| {
        t.for_((1, width - 1), props![Pipelined, InitiationInterval<1>], |x| {
            let (mut across, mut down) = (I32::new(0), I32::new(0));
            for row in 0..3 {
                let pixels = image.window((y + row - 1) * width + x - 1, 3);
                for column in 0..3 {
                    let pixel = pixels.at(column).cast::<i32>();
                    across += gx.at((row, column)) * pixel;
                    down += gy.at((row, column)) * pixel;
                }
            }
            edges.set(y * width + x, (across.abs() + down.abs()).min(255).cast::<u8>());
        });
    });
}

struct Grey {
    width: usize,
    pixels: Vec<u8>,
}

impl Grey {
    fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Small enough for lavapipe, which gives a task 65,535 iterations.
    fn rings() -> Self {
        let ring = |i: i32| ((i % 256 - 128).pow(2) + (i / 256 - 96).pow(2)).isqrt() / 24;
        Self { width: 256, pixels: (0..256 * 192).map(|i| (ring(i) * 28) as u8).collect() }
    }

    fn read(path: &Path) -> Result<Self, Box<dyn Error>> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().ok_or("the image is too large")?];
        let frame = reader.next_frame(&mut bytes)?;
        let grey = |pixel: &[u8]| match *pixel {
            [r, g, b, ..] => {
                ((54 * u32::from(r) + 183 * u32::from(g) + 19 * u32::from(b)) >> 8) as u8
            }
            _ => pixel[0],
        };
        let pixels = bytes[..frame.buffer_size()].chunks(frame.color_type.samples()).map(grey);
        Ok(Self { width: frame.width as usize, pixels: pixels.collect() })
    }

    fn write(&self, path: &Path) -> Result<(), Box<dyn Error>> {
        let file = BufWriter::new(File::create(path)?);
        let mut writer =
            png::Encoder::new(file, self.width as u32, self.height() as u32).write_header()?;
        writer.write_image_data(&self.pixels)?;
        Ok(writer.finish()?)
    }

    /// What the kernel should give, in plain Rust.
    fn edge_at(&self, index: usize) -> u8 {
        let (x, y) = (index % self.width, index / self.width);
        if x == 0 || y == 0 || x == self.width - 1 || y == self.height() - 1 {
            return 0;
        }
        let pixel = |k: usize| i32::from(self.pixels[(y + k / 3 - 1) * self.width + x + k % 3 - 1]);
        let gradient =
            |mask: [[i32; 3]; 3]| (0..9).map(|k| mask[k / 3][k % 3] * pixel(k)).sum::<i32>();
        (gradient(GX).abs() + gradient(GY).abs()).min(255) as u8
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = pico_args::Arguments::from_env();
    let device: Device = arguments.opt_value_from_str("--device")?.unwrap_or_default();
    let input: Option<PathBuf> = arguments.opt_free_from_str()?;
    let output: PathBuf = arguments.opt_free_from_str()?.unwrap_or("edges.png".into());
    let image = input.map_or(Ok(Grey::rings()), |path| Grey::read(&path))?;

    let kernel = Kernel::new(body!(sobel), props![ReqdWorkGroupSize<1, 1, 1>]);
    let mut edges = Grey { width: image.width, pixels: vec![0; image.pixels.len()] };
    let (width, height) = (image.width as u32, image.height() as u32);
    device.run(&kernel, (width, height, &image.pixels, &mut edges.pixels))?;
    assert!(edges.pixels.iter().enumerate().all(|(index, &edge)| edge == image.edge_at(index)));
    edges.write(&output)?;
    println!(
        "On {}, the {width} x {height} pixels of {} are right.",
        device.name(),
        output.display()
    );

    let (module, report) = kernel.to_spirv(&Target::Fpga)?;
    std::fs::write("sobel.spv", module.to_bytes())?;
    print!("For an FPGA, in sobel.spv:\n{report}");
    Ok(())
}
