//! Holds the race detector against the definition of a race, on random patterns of access.

use kernel_knobs::prelude::*;
use kernel_knobs::{Error, Fault};

const GROUP: usize = 2;
const ITEMS: usize = 2 * GROUP;
const PHASES: usize = 2;
/// The accesses of one item between two barriers.
const STEPS: usize = 2;
const ELEMENTS: usize = 3;

const READ: u32 = 0;
const WRITE: u32 = 1;
const UPDATE: u32 = 2;
const IDLE: u32 = 3;

/// Makes each access of `script`: pairs of a kind and an index, by phase, item and step.
fn play<B: Backend, const LOCAL: bool>(
    group: Group<B, GROUP>,
    script: In<B, u32>,
    buffer: Shared<B, u32>,
) {
    let local = group.local::<[u32; ELEMENTS]>(());
    for phase in 0..PHASES {
        group.items(|it| {
            for step in 0..STEPS as u32 {
                let at = ((it.x() + (phase * ITEMS) as u32) * STEPS as u32 + step) * 2;
                let (kind, index) = (script.at(at), script.at(at + 1));
                if_(kind.eq(READ), || _ = if LOCAL { local.at(index) } else { buffer.at(index) });
                if_(
                    kind.eq(WRITE),
                    || if LOCAL { local.set(index, 1) } else { buffer.set(index, 1) },
                );
                if_(kind.eq(UPDATE), || _ = buffer.fetch_add(index, 1));
            }
        });
    }
}

fn has_race(script: &[[u32; 2]], is_local: bool) -> bool {
    let place = |position: usize| (position / STEPS / ITEMS, position / STEPS % ITEMS);
    let pairs = (0..script.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    pairs.into_iter().any(|pair| {
        let [[kind, index], [other_kind, other_index]] = pair.map(|position| script[position]);
        let [(phase, item), (other_phase, other_item)] = pair.map(place);
        let is_unordered = match item / GROUP == other_item / GROUP {
            true => phase == other_phase && item != other_item,
            false => !is_local,
        };
        let clashes = kind != other_kind || kind == WRITE;
        is_unordered && clashes && index == other_index && kind != IDLE && other_kind != IDLE
    })
}

fn agrees_with_the_definition<const LOCAL: bool>(kinds: &[u32]) {
    let (kernel, mut random) =
        (Kernel::new(body!(play::<_, LOCAL>), ()), fastrand::Rng::with_seed(1));
    let mut verdicts = [0; 2];
    for _ in 0..3000 {
        let script = [(); PHASES * ITEMS * STEPS]
            .map(|()| [*random.choice(kinds).unwrap(), random.u32(..ELEMENTS as u32)]);
        let arguments = (script.as_flattened(), &mut [0; ELEMENTS]);
        let found = match Device::checked().launch(&kernel, ITEMS, arguments) {
            Err(Error::Fault { fault: Fault::Race { .. }, .. }) => true,
            other => other.map(|_| false).unwrap(),
        };
        assert_eq!(found, has_race(&script, LOCAL), "{script:?}");
        verdicts[usize::from(found)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn in_local_arrays() {
    agrees_with_the_definition::<true>(&[READ, READ, WRITE, IDLE, IDLE]);
}

#[test]
fn in_shared_buffers() {
    agrees_with_the_definition::<false>(
        &[[READ, READ, WRITE, UPDATE], [IDLE; 4], [IDLE; 4]].concat(),
    );
}
