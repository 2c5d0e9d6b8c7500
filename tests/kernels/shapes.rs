//! Launches in one to three dimensions, with and without whole work-groups.

use kernel_knobs::prelude::*;

use crate::memory::{reverse, saxpy};
use crate::rig::{Rig, on_every_device};

on_every_device!(
    grids_cover_their_size,
    groups_cover_their_size,
    interiors_and_borders_part_the_items,
    neighbours_are_read_in_each_dimension,
    required_sizes_run,
    wrong_shapes_are_refused
);

const SIZES: [[usize; 3]; 7] =
    [[1, 1, 1], [16, 4, 2], [13, 7, 5], [1, 9, 1], [1, 1, 11], [300, 70, 1], [5, 0, 3]];

fn positions([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..width * height * depth)
        .map(move |i| [i % width, i / width % height, i / width / height].map(|at| at as u32))
}

fn pack<B: Backend>([x, y, z]: [U32<B>; 3]) -> U32<B> {
    x | y << 10 | z << 20
}

fn packed([x, y, z]: [u32; 3]) -> u32 {
    x | y << 10 | z << 20
}

fn locate<B: Backend>(grid: Grid<B>, out: PerItem<B, u32>) {
    grid.items(|it| out.set(it, out.at(it) + pack([it.x(), it.y(), it.z()])));
}

fn grids_cover_their_size(rig: &Rig) {
    let kernel = rig.kernel(body!(locate), ());
    for size in SIZES {
        let mut out = vec![1; size.iter().product()];
        rig.launch(&kernel, size, (&mut out,)).unwrap();
        assert!(positions(size).map(|at| packed(at) + 1).eq(out), "{size:?}");
    }
}

fn groups_cover_their_size(rig: &Rig) {
    fn locate<B: Backend>(
        group: Group<B, 8, 4, 2>,
        locals: PerItem<B, u32>,
        ids: PerGroup<B, u32>,
        lanes: Shared<B, u32>,
    ) {
        group.items(|it| locals.set(it, pack([it.local_x(), it.local_y(), it.local_z()])));
        group.first(1, |_| ids.set(0, pack(group.id())));
        group.lanes(|_| _ = lanes.fetch_add(0, 1));
    }
    let kernel = rig.kernel(body!(locate), ());
    for size @ [width, height, depth] in SIZES {
        let groups = [width.div_ceil(8), height.div_ceil(4), depth.div_ceil(2)];
        let (mut locals, mut ids, mut lanes) =
            (vec![!0; size.iter().product()], vec![!0; groups.iter().product()], [0]);
        rig.launch(&kernel, size, (&mut locals, &mut ids, &mut lanes)).unwrap();
        assert!(
            positions(size).map(|[x, y, z]| packed([x % 8, y % 4, z % 2])).eq(locals),
            "{size:?}"
        );
        assert_eq!(lanes, [64 * ids.len() as u32]);
        assert!(positions(groups).map(packed).eq(ids), "{size:?}");
    }
}

fn interiors_and_borders_part_the_items(rig: &Rig) {
    fn in_grid<B: Backend>(grid: Grid<B>, out: PerItem<B, u8>) {
        grid.items(|it| out.set(it, 1));
        grid.interior([2, 1], |it| out.set(it, out.at(it) + 1));
        grid.border([2, 1], |it| out.set(it, out.at(it) + 10));
    }
    fn in_groups<B: Backend>(group: Group<B, 4, 4>, out: PerItem<B, u8>) {
        group.items(|it| out.set(it, 1));
        group.interior([2, 1], |it| out.set(it, out.at(it) + 1));
        group.border([2, 1], |it| out.set(it, out.at(it) + 10));
    }
    let kernels = (rig.kernel(body!(in_grid), ()), rig.kernel(body!(in_groups), ()));
    for size @ [width, height] in [[3, 3], [5, 3], [19, 10], [1, 1], [9, 300], [300, 1]] {
        let is_inner =
            |[x, y, _]: [u32; 3]| x >= 2 && y >= 1 && x + 2 < width as u32 && y + 1 < height as u32;
        let expected = Vec::from_iter(
            positions([width, height, 1]).map(|at| if is_inner(at) { 2 } else { 11 }),
        );
        let (mut first, mut second) = (vec![0; expected.len()], vec![0; expected.len()]);
        rig.launch(&kernels.0, size, (&mut first,)).unwrap();
        rig.launch(&kernels.1, size, (&mut second,)).unwrap();
        assert_eq!((&first, &second), (&expected, &expected), "{size:?}");
    }
}

fn neighbours_are_read_in_each_dimension(rig: &Rig) {
    fn mix<B: Backend>(x: In<B, u32>, it: Item<B>) -> U32<B> {
        x.near(it, [-2]) + 100 * x.near(it, [1, -1]) + 10_000 * x.near(it, [0, 1, -1])
    }
    fn in_grid<B: Backend>(grid: Grid<B>, x: In<B, u32>, out: PerItem<B, u32>) {
        grid.interior([2, 1, 1], |it| out.set(it, mix(x, it)));
    }
    fn in_groups<B: Backend>(group: Group<B, 4, 2>, x: In<B, u32>, out: PerItem<B, u32>) {
        group.interior([2, 1, 1], |it| out.set(it, mix(x, it)));
    }
    let kernels = (rig.kernel(body!(in_grid), ()), rig.kernel(body!(in_groups), ()));
    let (size @ [width, height, depth], index) = ([75, 5, 4], |x, y, z| (z * 5 + y) * 75 + x);
    let expected = Vec::from_iter(positions(size).map(|[x, y, z]| {
        match (2..73).contains(&x) && (1..4).contains(&y) && (1..3).contains(&z) {
            true => {
                index(x - 2, y, z) + 100 * index(x + 1, y - 1, z) + 10_000 * index(x, y + 1, z - 1)
            }
            false => 0,
        }
    }));
    let x = Vec::from_iter(0..(width * height * depth) as u32);
    let (mut first, mut second) = (vec![0; x.len()], vec![0; x.len()]);
    rig.launch(&kernels.0, size, (&x, &mut first)).unwrap();
    rig.launch(&kernels.1, size, (&x, &mut second)).unwrap();
    assert_eq!((&first, &second), (&expected, &expected));

    // No item reads the last element, but the rule is the same on every device.
    let error = rig.launch(&kernels.0, size, (&x[1..], &mut first)).unwrap_err();
    assert!(error.to_string().contains("out of bounds"), "{error}");
}

/// Unequal sizes, so that a reversed order of dimensions would show.
fn required_sizes_run(rig: &Rig) {
    let (mut line, mut plane) = (vec![0; 40], vec![0; 24 * 6]);
    let report = rig
        .launch(&rig.kernel(body!(locate), props![ReqdWorkGroupSize<16>]), 40, (&mut line,))
        .unwrap();
    rig.launch(&rig.kernel(body!(locate), props![ReqdWorkGroupSize<8, 2>]), [24, 6], (&mut plane,))
        .unwrap();
    assert!(
        positions([40, 1, 1]).map(packed).eq(line) && positions([24, 6, 1]).map(packed).eq(plane)
    );
    report.strict().unwrap();
    assert_eq!(report.find("reqd_work_group_size").unwrap().setting.unwrap().numbers(), [16, 1, 1]);
}

fn wrong_shapes_are_refused(rig: &Rig) {
    fn per_group<B: Backend>(_: Group<B, 8>, _: PerGroup<B, u32, 2>) {}
    fn task<B: Backend>(_: Task<B>, _: In<B, u32>, _: Out<B, u32>) {}
    let message =
        |result: Result<kernel_knobs::Report, kernel_knobs::Error>| result.unwrap_err().to_string();
    let (saxpy, task) = (rig.kernel(body!(saxpy), ()), rig.kernel(body!(task), ()));
    assert_eq!(
        message(rig.launch(&saxpy, [2, 3], (1.0, &[0.0; 6], &mut [0.0; 5]))),
        "cannot launch saxpy: argument 2 has 5 elements, but a launch of [2, 3, 1] needs one for each of its 6 items"
    );
    assert_eq!(
        message(rig.launch(&rig.kernel(body!(per_group), ()), 17, (&mut [0; 4],))),
        "cannot launch per_group: argument 0 has 4 elements, but a launch of [17, 1, 1] needs 2 for each of its 3 work-groups"
    );
    assert_eq!(
        message(rig.batch(&task, 3, (each(&[0; 7]), &mut [0; 6]))),
        "cannot launch task: argument 0 has 7 elements, but a batch of 3 cuts it into that many equal parts"
    );
    assert_eq!(
        message(rig.launch(&saxpy, [1 << 16, 1 << 16], (1.0, &[0.0], &mut [0.0]))),
        "cannot launch saxpy: a launch of [65536, 65536, 1] is above the limit of 2^32 - 1 work-items"
    );
}

#[test]
fn an_array_larger_than_the_stack_runs_on_the_host() {
    let mut out = [0];
    Device::host().run(&Kernel::new(body!(reverse::<_, { 1 << 22 }>), ()), (&mut out,)).unwrap();
    assert_eq!(out, [(1 << 22) - 1]);
}

#[test]
fn threads_launch_side_by_side() {
    let (kernel, x) = (Kernel::new(body!(saxpy), ()), vec![1.0; 50_000]);
    std::thread::scope(|scope| {
        for (a, device) in [(1.0, Device::host()), (2.0, Device::checked()), (3.0, Device::host())]
        {
            let (kernel, x) = (&kernel, &x);
            scope.spawn(move || {
                let mut y = vec![0.0; x.len()];
                (0..4).for_each(|_| drop(device.launch(kernel, x.len(), (a, x, &mut y)).unwrap()));
                assert!(y.iter().all(|&y| y == 4.0 * a));
            });
        }
    });
}
