//! A matrix product in work-group tiles, for sizes that are no multiple of the tile.

use kernel_knobs::prelude::*;

/// Sets `reqd_work_group_size`, and sizes the local arrays.
const TILE: usize = 16;

/// `c = a * b`, where `a` has `depth` columns. The launch has the size of `c`.
fn matmul<B: Backend>(
    group: Group<B, TILE, TILE>,
    depth: U32<B>,
    a: In<B, f32>,
    b: In<B, f32>,
    c: PerItem<B, f32>,
) {
    let [columns, rows, _] = group.size();
    let [left, top, _] = group.id().map(|id| id * TILE as u32);
    let tile_a = group.local::<[[f32; TILE]; TILE]>(props![PartitionCyclic<16>]);
    let tile_b = group.local::<[[f32; TILE]; TILE]>(props![PartitionBlock<16>]);
    let sums = group.local::<[[f32; TILE]; TILE]>(());

    let element = |matrix: In<B, f32>, [x, y]: [U32<B>; 2], [width, height]: [U32<B>; 2]| {
        if_else(x.lt(width) & y.lt(height), || matrix.at(y * width + x), || F32::new(0.0))
    };
    group.for_((..depth).step(TILE), (), |start| {
        // Every lane helps to load, even one of a partial group that has no element of `c`.
        group.lanes(|[x, y, _]| {
            tile_a.set((y, x), element(a, [start + x, top + y], [depth, rows]));
            tile_b.set((y, x), element(b, [left + x, start + y], [columns, depth]));
        });
        group.lanes(|[x, y, _]| {
            let add = |sum, k| sum + tile_a.at((y, k)) * tile_b.at((k, x));
            sums.set((y, x), group.fold(0..TILE, props![UnrollFull], sums.at((y, x)), add));
        });
    });
    group.items(|it| c.set(it, sums.at((it.local_y(), it.local_x()))));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = pico_args::Arguments::from_env();
    let device: Device = arguments.opt_value_from_str("--device")?.unwrap_or_default();
    let (rows, depth, columns) = (70, 50, 90);
    let a: Vec<f32> = (0..rows * depth).map(|i| (i * 7 % 13) as f32).collect();
    let b: Vec<f32> = (0..depth * columns).map(|i| (i * 5 % 11) as f32 - 4.0).collect();
    let mut c = vec![0.0; rows * columns];

    let kernel = Kernel::new(body!(matmul), props![NumSimdWorkItems<4>, NoGlobalWorkOffset]);
    device.launch(&kernel, [columns, rows], (depth as u32, &a, &b, &mut c))?;
    for (index, &element) in c.iter().enumerate() {
        let (y, x) = (index / columns, index % columns);
        assert_eq!(element, (0..depth).map(|k| a[y * depth + k] * b[k * columns + x]).sum::<f32>());
    }
    println!("On {}, the {rows} x {columns} product in tiles of {TILE} is right.", device.name());

    let (module, report) = kernel.to_spirv(&Target::Fpga)?;
    std::fs::write("matmul.spv", module.to_bytes())?;
    print!("For an FPGA, in matmul.spv:\n{report}");
    Ok(())
}
