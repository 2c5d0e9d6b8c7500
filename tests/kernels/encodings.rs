//! What recorded kernels hold, against what DPC++ wrote for the same knobs.

use std::collections::BTreeSet;

use kernel_knobs::prelude::*;
use serde_json::{Value, json};

use crate::rig::{DECORATE, DEPENDENCY_ARRAY, LOOP_MERGE, instructions, validate};

const CAPABILITY: u32 = 17;
const FUNCTION_PARAMETER: u32 = 55;
const VARIABLE: u32 = 59;
const NO_ALIAS: [u32; 2] = [38, 4];

fn with_loop<B: Backend, P: Valid<scope::Loop>>(t: Task<B>, n: U32<B>) {
    // DPC++'s probe indexes three memories.
    let arrays = [(); 3].map(|()| t.array::<[i32; 64]>(()));
    t.for_(..n, P::NEW, |i| arrays.iter().for_each(|array| array.set(i, 1)));
}

fn with_array_promises<B: Backend>(t: Task<B>, n: U32<B>) {
    let [a, b] = [(); 2].map(|()| t.array::<[i32; 64]>(()));
    t.for_((..n).ivdep(&b, props![Ivdep]).ivdep(&a, props![Ivdep<4>]), (), |i| a.set(i, b.at(i)));
}

fn with_memory<B: Backend, P: Valid<scope::Memory>>(t: Task<B>) {
    t.array::<[i32; 64]>(P::NEW);
}

fn with_table<B: Backend, P: Valid<scope::Memory>>(t: Task<B>) {
    t.table(&[1, 2, 3, 4], P::NEW);
}

fn with_argument<B: Backend, P: Valid<scope::Pointer>>(t: Task<B>, x: In<B, i32>) {
    t.argument(x, P::NEW);
}

fn with_load<B: Backend, P: Valid<scope::Load>>(_: Task<B>, x: In<B, i32>) {
    x.at_with(0, P::NEW);
}

fn with_store<B: Backend, P: Valid<scope::Store>>(_: Task<B>, y: Out<B, i32>) {
    y.set_with(0, 1, P::NEW);
}

fn with_function<B: Backend, P: Valid<scope::Function>>(t: Task<B>) {
    t.function("helper", P::NEW, || {});
}

/// Each module, with the scope and the knobs of DPC++'s record for it.
fn modules() -> Vec<(&'static str, &'static str, Module<'static>)> {
    let mut modules = Vec::new();
    macro_rules! record {
        ($scope:literal $kernel:ident: $($knobs:literal => [$($property:ty),*];)*) => {$(
            let kernel = Kernel::new(body!($kernel::<_, props![$($property),*]>), ());
            modules.push(($scope, $knobs, kernel.to_spirv(&Target::Fpga).unwrap().0));
        )*};
    }
    record! { "loop" with_loop:
        "unroll" => [UnrollFull];
        "nounroll" => [Nounroll];
        "ivdep" => [Ivdep];
        "disable_loop_pipelining" => [DisableLoopPipelining];
        "enable_loop_pipelining" => [Pipelined];
        "loop_coalesce" => [LoopCoalesce];
        "loop_count_max(100)" => [LoopCountMax<100>];
        "unroll(4),initiation_interval(3)" => [Unroll<4>, InitiationInterval<3>];
        "max_reinvocation_delay(17),loop_count_avg(16),loop_count_max(150),loop_count_min(14),nofusion,\
         speculated_iterations(13),max_interleaving(1),loop_coalesce(11),max_concurrency(9),\
         initiation_interval(7),ivdep(5),unroll(3)" => [
            MaxReinvocationDelay<17>, LoopCountAvg<16>, LoopCountMax<150>, LoopCountMin<14>, Nofusion,
            SpeculatedIterations<13>, MaxInterleaving<1>, LoopCoalesce<11>, MaxConcurrency<9>,
            InitiationInterval<7>, Ivdep<5>, Unroll<3>
        ];
    }
    record! { "memory" with_memory:
        "fpga_register" => [FpgaRegister];
        "fpga_register" => [PartitionComplete];
        "fpga_memory" => [FpgaMemory];
        "bank_bits(4,3)" => [BankBits<4, 3>];
        "singlepump" => [Singlepump];
        "simple_dual_port" => [SimpleDualPort];
        "merge(\"grp\",\"width\")" => [Merge<{ label("grp") }, WIDTH>];
        "fpga_memory(\"BLOCK_RAM\"),numbanks(4),bankwidth(8),doublepump,max_replicates(3),private_copies(2),\
         force_pow2_depth(0)" => [
            FpgaMemory<BLOCK_RAM>, Numbanks<4>, Bankwidth<8>, Doublepump, MaxReplicates<3>, PrivateCopies<2>,
            ForcePow2Depth<false>
        ];
    }
    record! { "memory" with_table: "fpga_memory(\"MLAB\")" => [FpgaMemory<MLAB>]; }
    record! { "argument" with_argument:
        "register_map" => [RegisterMap];
        "conduit,stable,buffer_location<2>,awidth<20>,dwidth<128>,latency<0>,read_write_mode_readwrite,\
         maxburst<4>,wait_request_requested,alignment<16>" => [
            Conduit, Stable, BufferLocation<2>, Awidth<20>, Dwidth<128>, Latency<0>, ReadWriteMode<READ_WRITE>,
            Maxburst<4>, WaitRequest, Alignment<16>
        ];
    }
    record! { "access" with_load:
        "burst_coalesce<true>,cache<1024>" => [BurstCoalesce, Cache<1024>];
        "prefetch<true>" => [Prefetch];
    }
    record! { "access" with_store:
        "burst_coalesce<true>,statically_coalesce<false>" => [BurstCoalesce, DontStaticallyCoalesce];
    }
    record! { "function" with_function:
        "use_stall_enable_clusters" => [UseStallEnableClusters];
        "loop_fuse_independent(3)" => [LoopFuseIndependent<3>];
        "prefer_dsp,propagate_dsp_preference" => [PreferDsp, PropagateDspPreference];
    }
    let promised = Kernel::new(body!(with_array_promises), ()).to_spirv(&Target::Fpga).unwrap().0;
    modules.push(("loop", "ivdep(a,4),ivdep(b)", promised));
    modules
}

/// The words of an instruction of the oracle, with 0 for each id.
fn oracle_words(instruction: &Value) -> Vec<u32> {
    let operands =
        [&instruction["value"]].into_iter().chain(instruction["operands"].as_array().unwrap());
    let words = operands.flat_map(|operand| match operand.as_str() {
        Some(text) if text.starts_with("<id of OpVariable") => vec![0],
        Some(text) => {
            let mut bytes = text.as_bytes().to_vec();
            bytes.resize(text.len() / 4 * 4 + 4, 0);
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
        }
        None => vec![operand.as_u64().unwrap() as u32],
    });
    words.collect()
}

/// The decorations and loop controls of a module, with 0 for each id of a dependency array.
fn recorded_words(module: &Module<'_>) -> BTreeSet<Vec<u32>> {
    let is_variable =
        |id| instructions(module).any(|(opcode, operands)| opcode == VARIABLE && operands[1] == id);
    let words = instructions(module).filter_map(|(opcode, operands)| match (opcode, operands) {
        (DECORATE, [_, rest @ ..]) if rest != NO_ALIAS => Some(rest.to_vec()),
        (LOOP_MERGE, [_, _, mask, ..]) => {
            let mut words = operands[2..].to_vec();
            if mask & DEPENDENCY_ARRAY != 0 {
                let count_at = 1 + (mask & (DEPENDENCY_ARRAY - 1) & !0b111).count_ones() as usize;
                for pair in 0..words[count_at] as usize {
                    assert!(is_variable(std::mem::take(&mut words[count_at + 1 + 2 * pair])));
                }
            }
            Some(words)
        }
        _ => None,
    });
    words.collect()
}

#[test]
fn properties_are_encoded_as_dpcpp_encodes_them() {
    let oracle: Vec<Value> =
        serde_json::from_slice(&std::fs::read("tests/fixtures/dpcpp/encodings.json").unwrap())
            .unwrap();
    let knobs_of = |record: &Value| {
        Vec::from_iter(record["knobs"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()))
            .join(",")
    };
    for (scope, knobs, module) in modules() {
        // The last such record: for a memory kind, that is the one for a table.
        let is_table = knobs.contains("MLAB");
        let mut records =
            oracle.iter().filter(|record| record["scope"] == scope && knobs_of(record) == knobs);
        let record = if is_table { records.next_back() } else { records.next() }
            .unwrap_or_else(|| panic!("no record of {knobs}"));
        let expected: BTreeSet<_> =
            record["spirv"].as_array().unwrap().iter().map(oracle_words).collect();
        assert_eq!(recorded_words(&module), expected, "{knobs}");
        for capability in record["capabilities"].as_array().unwrap() {
            let is_declared = |(opcode, operands): (u32, &[u32])| {
                opcode == CAPABILITY && json!(operands[0]) == capability["value"]
            };
            assert!(instructions(&module).any(is_declared), "{knobs} lacks {capability}");
        }
    }
}

#[test]
#[ignore = "needs spirv-val; run scripts/conformance"]
fn tuned_modules_are_valid() {
    modules().iter().for_each(|(_, _, module)| validate(module, false));
}

#[test]
fn an_export_has_the_declared_ports_and_no_guards() {
    fn gather<B: Backend>(t: Task<B>, n: U32<B>, at: In<B, u32>, x: In<B, u32>, y: Out<B, u32>) {
        t.for_(..n, (), |i| y.set(i, x.window(at.at(i), 2).at(1) / n));
    }
    const SELECT: u32 = 169;
    const BRANCH_CONDITIONAL: u32 = 250;
    let (module, _) = Kernel::new(body!(gather), ()).to_spirv(&Target::Fpga).unwrap();
    let count = |wanted| instructions(&module).filter(|(opcode, _)| *opcode == wanted).count();
    assert_eq!([FUNCTION_PARAMETER, SELECT, BRANCH_CONDITIONAL].map(count), [4, 0, 1]);
    let restricted = instructions(&module)
        .filter(|(opcode, operands)| *opcode == DECORATE && operands[1..] == NO_ALIAS);
    assert_eq!(restricted.count(), 3);
}
