//! Launches that need more than one dispatch, one transfer or the push constants.

use kernel_knobs::launch::Driver;
use kernel_knobs::prelude::*;
use kernel_knobs::vulkan::{Gpu, PhysicalDevice};
use kernel_knobs::{Error, Fault, Outcome};

use crate::{add, message};

validated_tests! {
    /// lavapipe starts at most 65,535 groups in any dimension, and GPUs as many along y and z.
    fn large_launches_are_split(device) {
        fn locate<B: Backend>(group: Group<B, 2>, items: PerItem<B, u32>, groups: PerGroup<B, u32>) {
            let [x, y, z] = group.id();
            group.items(|it| items.set(it, items.at(it) + it.index()));
            group.first(1, |_| groups.set(0, x + y + z));
        }
        let (kernel, n) = (Kernel::new(body!(locate), ()), 2 * 65_535 + 7);
        for size in [[2 * n, 1, 1], [2, n, 1], [2, 1, n]] {
            let (mut items, mut groups) = (vec![1; 2 * n], vec![0; n]);
            device.launch(&kernel, size, (&mut items, &mut groups)).unwrap();
            assert!(items.into_iter().eq(1..=2 * n as u32), "{size:?}");
            assert!(groups.into_iter().eq(0..n as u32), "{size:?}");
        }
    }

    fn large_grids_and_batches_are_split(device) {
        fn double<B: Backend>(_: Task<B>, x: In<B, u32>, y: Out<B, u32>) {
            y.set(0, 2 * x.at(0));
        }
        let x = Vec::from_iter(0..256 * 65_535 + 300);
        let mut y = vec![0; x.len()];
        device.batch(&Kernel::new(body!(double), ()), x.len(), (each(&x), &mut y)).unwrap();
        device.launch(&Kernel::new(body!(add), ()), x.len(), (1, &x, &mut y)).unwrap();
        assert_eq!(x.iter().zip(y).position(|(x, y)| y != 3 * x + 1), None);
    }

    /// The length is odd, so that the last byte is in no whole word of the buffer.
    fn a_barrier_shows_the_bytes_that_others_wrote(device) {
        fn reverse<B: Backend>(group: Group<B, 127>, seen: PerItem<B, u8>, own: PerGroup<B, u8, 127>) {
            group.items(|it| own.set(it.local_x(), own.at(it.local_x()) + it.local_x().cast::<u8>()));
            group.items(|it| seen.set(it, own.at(126 - it.local_x())));
        }
        let (mut seen, mut own) = (vec![0; 127 * 99], vec![1; 127 * 99]);
        device.launch(&Kernel::new(body!(reverse), ()), seen.len(), (&mut seen, &mut own)).unwrap();
        assert!(seen.chunks(127).all(|group| group.iter().copied().eq((1..=127).rev())));
    }

    fn scalars_outgrow_the_push_constants(device) {
        fn echo<B: Backend>(_: Task<B>, wide: [U64<B>; 20], narrow: [U8<B>; 30], out: Out<B, u64>) {
            for (index, value) in wide.into_iter().chain(narrow.map(|it| it.cast())).enumerate() {
                out.set(index, value);
            }
        }
        let wide: [u64; 20] = std::array::from_fn(|index| u64::MAX / (index as u64 + 3));
        let narrow: [u8; 30] = std::array::from_fn(|index| 200 + index as u8);
        let mut out = [0; 50];
        device.run(&Kernel::new(body!(echo), ()), (wide, narrow, &mut out)).unwrap();
        assert!(wide.into_iter().chain(narrow.map(u64::from)).eq(out));
    }

    fn a_window_past_a_short_buffer_is_a_fault(device) {
        fn peek<B: Backend>(_: Task<B>, start: U32<B>, at: U32<B>, x: In<B, u64>, y: Out<B, u64>) {
            y.set(0, x.window(start, 128).at(at));
        }
        let (kernel, x, mut y) = (Kernel::new(body!(peek), ()), Vec::from_iter(0..260), [0; 2]);
        device.batch(&kernel, 2, (2, 127, each(&x), &mut y)).unwrap();
        assert_eq!(y, [129, 259]);
        for (start, at, length) in [(3, 0, 260), (0, 128, 260), (!0, !0, 260), (0, 127, 2), (0, 0, 0)] {
            let result = device.batch(&kernel, 2, (start, at, each(&x[..length]), &mut y));
            assert!(matches!(result, Err(Error::Fault { fault: Fault::OutOfBoundsOnDevice, .. })));
        }
    }

    /// The launch is wider than there is room for at once, so its dispatches reuse the memory.
    fn each_item_has_large_arrays_of_its_own(device) {
        fn poke<B: Backend>(group: Group<B, 4, 2, 2>, out: PerItem<B, u64>) {
            group.items(|it| {
                let (small, first) = (group.array::<[u64; 500]>(()), group.array::<[u64; 1 << 14]>(()));
                let (second, mark) = (group.array::<[u8; 200]>(()), it.index().cast::<u64>());
                small.set(it.index() % 500, mark);
                first.set(it.index(), mark);
                second.set(it.x() % 200, 1);
                let sum = group.fold(0..1 << 14, (), 0, |sum, index| sum + first.at(index));
                let ones = group.fold(0..200, (), 0, |sum, index| sum + second.at(index));
                out.set(it, sum + small.at(it.index() % 500) + ones.cast::<u64>());
            });
        }
        let mut out = vec![0; 259 * 3 * 2];
        device.launch(&Kernel::new(body!(poke), ()), [259, 3, 2], (&mut out,)).unwrap();
        assert_eq!((0..).zip(out).find(|(index, sum)| *sum != 2 * index + 1), None);
    }

    fn a_large_table_is_read(device) {
        static SQUARES: [u16; 1 << 14] = {
            let (mut squares, mut index) = ([0; 1 << 14], 0);
            while index < squares.len() {
                squares[index] = (index * index) as u16;
                index += 1;
            }
            squares
        };
        fn look_up<B: Backend>(grid: Grid<B>, out: PerItem<B, u16>) {
            let table = grid.table(&SQUARES, ());
            grid.items(|it| out.set(it, table.at(it.index())));
        }
        let mut out = vec![0; SQUARES.len()];
        device.launch(&Kernel::new(body!(look_up), ()), out.len(), (&mut out,)).unwrap();
        assert!(out == SQUARES);
    }

    /// Around lavapipe's budget, and with barriers in the loop.
    fn no_loop_is_cut_in_silence(device) {
        fn count<B: Backend>(group: Group<B, 4>, trips: U32<B>, out: PerItem<B, u32>) {
            group.for_(..trips, (), |_| group.items(|it| out.set(it, out.at(it) + 1)));
        }
        let kernel = Kernel::new(body!(count), ());
        for trips in [0, 1, 60_000].into_iter().chain(65_528..65_540).chain([200_000]) {
            let mut out = [0; 6];
            match device.launch(&kernel, 6, (trips, &mut out)) {
                Ok(_) => assert_eq!(out, [trips; 6]),
                Err(error) => {
                    assert!(device.name().contains("llvmpipe") && trips > 60_000, "{error}");
                    assert!(error.to_string().contains("ended a loop early"), "{error}");
                }
            }
        }
    }

    fn unrolling_reaches_the_driver(device) {
        fn sum<B: Backend>(t: Task<B>, n: U32<B>, out: Out<B, u32>) {
            out.set(0, t.fold(..n, props![Unroll<4>, InitiationInterval<1>], 0, |sum, i| sum + i));
        }
        let mut out = [0];
        let report = device.run(&Kernel::new(body!(sum), ()), (10, &mut out)).unwrap();
        let outcomes = ["unroll", "initiation_interval"].map(|it| report.find(it).unwrap().outcome);
        assert_eq!((out, outcomes), ([45], [Outcome::Emitted, Outcome::Ignored]));
    }

    fn a_design_without_pipes_runs(device) {
        fn fill<B: Backend>(_: Task<B>, value: U32<B>, out: Out<B, u32>) {
            out.set(0, value);
        }
        let (kernel, mut first, mut second) = (Kernel::new(body!(fill), ()), [0], [0]);
        let mut design = Design::new();
        design.add(&kernel, (1, &mut first)).unwrap();
        design.add(&kernel, (2, &mut second)).unwrap();
        design.run(&device).unwrap();
        assert_eq!((first, second), ([1], [2]));
    }

    fn a_buffer_outlives_its_device(device) {
        let buffer = device.buffer(&[1_u8, 2, 3]).unwrap();
        drop(device);
        assert_eq!(buffer.to_vec().unwrap(), [1, 2, 3]);
    }

    fn memory_is_copied_on_the_device(device) {
        let gpu = Gpu::new(&PhysicalDevice::find("").unwrap()).unwrap();
        let [from, mut to, mut short] = [&[1, 2, 3][..], &[0; 3], &[]].map(|it| gpu.allocate(it).unwrap());
        gpu.copy(&*from, &mut *to).unwrap();
        let mut bytes = [0; 3];
        to.read(&mut bytes).unwrap();
        assert_eq!(bytes, [1, 2, 3]);
        assert_eq!(message(gpu.copy(&*from, &mut *short)), "a buffer of 0 bytes does not match 3");
        let mut foreign = device.driver().unwrap().allocate(&[0; 3]).unwrap();
        assert_eq!(message(gpu.copy(&*from, &mut *foreign)), "cannot copy a buffer of another device");
    }
}
