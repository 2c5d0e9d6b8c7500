//! The optional parts of SPIR-V that this crate knows: how a module declares each, what belongs
//! to it, and what becomes of it on a target without it.
//!
//! Numbers stand here as the extensions' texts give them, because the Khronos grammar lacks some.

use std::ops::RangeInclusive;

use super::{Kind, Slot};

/// What becomes of a feature on a target without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    /// Results do not depend on it, so its uses are deleted.
    Dropped,
    /// It has a plain equivalent.
    Lowered,
    /// It has meaning.
    Refused,
}

type Numbers = &'static [RangeInclusive<u32>];

/// A capability with its extension; either may be absent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Feature {
    /// Its place in [`ALL`], if it has one.
    pub(crate) index: Option<u8>,
    /// Its name in reports.
    pub(crate) name: &'static str,
    pub(crate) capability: Option<u32>,
    /// By its `SPV_INTEL_` name, if it also has an `SPV_ALTERA_` one.
    pub(crate) extension: Option<&'static str>,
    /// The reason to report on a target without it.
    pub(crate) lacked: &'static str,
    pub(crate) is_fpga: bool,
    pub(crate) fate: Fate,
    /// Capabilities that a module may leave undeclared because it declares this one.
    pub(crate) implies: &'static [u32],
    pub(crate) modes: Numbers,
    pub(crate) decorations: Numbers,
    pub(crate) opcodes: Numbers,
}

/// What needs no declaration.
pub(crate) const CORE: Feature = Feature {
    index: None,
    name: "",
    capability: None,
    extension: None,
    lacked: "the target lacks its capability or extension",
    is_fpga: false,
    fate: Fate::Dropped,
    implies: &[],
    modes: &[],
    decorations: &[],
    opcodes: &[],
};

macro_rules! features {
    ($($constant:ident = $origin:ident $name:literal $($capability:literal)?, $fate:ident
        { $($field:ident: $value:expr),* };)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($constant),* }

        $(pub(crate) const $constant: Feature = Feature {
            index: Some(Index::$constant as u8),
            name: $name,
            capability: [$(Some($capability),)? None][0],
            extension: features!(@extension $origin $name),
            lacked: concat!("the target lacks ", features!(@prefix $origin), $name),
            is_fpga: matches!(stringify!($origin).as_bytes(), b"fpga"),
            fate: Fate::$fate,
            $($field: $value,)*
            ..CORE
        };)*

        pub(crate) const ALL: &[Feature] = &[$($constant),*];
    };
    (@extension core $name:literal) => { None };
    (@extension $origin:ident $name:literal) => { Some(concat!(features!(@prefix $origin), $name)) };
    (@prefix core) => { "the capability " };
    (@prefix fpga) => { "SPV_INTEL_" };
    (@prefix intel) => { "SPV_INTEL_" };
    (@prefix ext) => { "SPV_EXT_" };
    (@prefix khr) => { "SPV_KHR_" };
}

features! {
    KERNEL_ATTRIBUTES = fpga "kernel_attributes" 5892, Dropped { modes: &[5893..=5895] };
    FPGA_KERNEL_ATTRIBUTES = fpga "kernel_attributes" 5897, Dropped
        { modes: &[5896..=5896, 5903..=5903, 6154..=6154] };
    REGISTER_MAP = fpga "kernel_attributes" 6161, Dropped { modes: &[6160..=6160], implies: &[5897] };
    PIPELINING = fpga "fpga_invocation_pipelining_attributes" 5916, Dropped
        { decorations: &[5917..=5919] };
    STALL_ENABLE = fpga "fpga_cluster_attributes" 5904, Dropped { decorations: &[5905..=5905] };
    STALL_FREE = fpga "fpga_cluster_attributes" 6150, Dropped
        { decorations: &[6151..=6151], implies: &[5904] };
    LOOP_FUSE = fpga "loop_fuse" 5906, Dropped { decorations: &[5907..=5907] };
    DSP_CONTROL = fpga "fpga_dsp_control" 5908, Dropped { decorations: &[5909..=5909] };
    BUFFER_LOCATION = fpga "fpga_buffer_location" 5920, Dropped { decorations: &[5921..=5921] };
    ARGUMENT_INTERFACES = fpga "fpga_argument_interfaces" 6174, Dropped
        { decorations: &[6175..=6183] };
    RUNTIME_ALIGNED = fpga "runtime_aligned" 5939, Dropped { decorations: &[5940..=5940] };
    LOOP_CONTROLS = fpga "fpga_loop_controls" 5888, Dropped {};
    UNSTRUCTURED_LOOPS = fpga "unstructured_loop_controls" 5886, Dropped { opcodes: &[5887..=5887] };
    MEMORY_ATTRIBUTES = fpga "fpga_memory_attributes" 5824, Dropped
        { decorations: &[5825..=5836, 5883..=5885] };
    MEMORY_ACCESSES = fpga "fpga_memory_accesses" 5898, Dropped { decorations: &[5899..=5902] };
    LATENCY_CONTROL = fpga "fpga_latency_control" 6171, Dropped { decorations: &[6172..=6173] };
    GLOBAL_HINTS = fpga "global_variable_fpga_decorations" 6189, Dropped
        { decorations: &[6190..=6191] };
    FPGA_REG = fpga "fpga_reg" 5948, Lowered { opcodes: &[5949..=5949] };
    USM_STORAGE = fpga "usm_storage_classes" 5935, Lowered { opcodes: &[5934..=5934, 5938..=5938] };
    ARBITRARY_INTEGERS = fpga "arbitrary_precision_integers" 5844, Refused { implies: &[22, 39] };
    ARBITRARY_FIXED_POINT = fpga "arbitrary_precision_fixed_point" 5922, Refused
        { opcodes: &[5923..=5933] };
    ARBITRARY_FLOATING_POINT = fpga "arbitrary_precision_floating_point" 5845, Refused
        { opcodes: &[5840..=5843, 5846..=5882] };
    BLOCKING_PIPES = fpga "blocking_pipes" 5945, Refused { opcodes: &[5946..=5947], implies: &[17] };
    IO_PIPES = fpga "io_pipes" 5943, Refused { decorations: &[5944..=5944] };
    TASK_SEQUENCE = fpga "task_sequence" 6162, Refused { opcodes: &[6163..=6166, 6199..=6199] };
    // DPC++ 2024's unregistered form of the two `global_variable_*` extensions.
    DEVICE_GLOBALS = fpga "global_variable_decorations" 6146, Refused { decorations: &[6147..=6149] };
    HOST_ACCESS = intel "global_variable_host_access" 6187, Refused { decorations: &[6188..=6188] };
    MAXIMUM_REGISTERS = intel "maximum_registers" 6460, Dropped { modes: &[6461..=6463] };
    CACHE_CONTROLS = intel "cache_controls" 6441, Dropped { decorations: &[6442..=6443] };
    ALIASING = intel "memory_access_aliasing" 5910, Dropped
        { decorations: &[5914..=5915], opcodes: &[5911..=5913] };
    OPT_NONE = intel "optnone" 6094, Dropped {};
    OPT_NONE_EXT = ext "optnone" 6094, Dropped {};
    EXPECT_ASSUME = khr "expect_assume" 5629, Dropped { opcodes: &[5630..=5631] };
    NO_INTEGER_WRAP = khr "no_integer_wrap_decoration", Dropped {};
    NON_SEMANTIC = khr "non_semantic_info", Dropped {};
    LINK_ONCE = khr "linkonce_odr", Lowered {};
    SUB_GROUPS = core "SubgroupDispatch" 58, Refused { modes: &[35..=37], opcodes: &[325..=326] };
    PIPES = core "Pipes" 17, Refused { opcodes: &[36..=36, 38..=38, 274..=288] };
    PIPE_STORAGE = core "PipeStorage" 60, Refused { opcodes: &[322..=324], implies: &[17] };
    FLOAT16 = core "Float16" 9, Refused {};
    FLOAT64 = core "Float64" 10, Refused {};
    INT64_ATOMICS = core "Int64Atomics" 12, Refused {};
}

/// For each enumerant or opcode up to the last one above, its feature's place in [`ALL`].
type Lookup = [u8; 6464];

macro_rules! lookup {
    ($field:ident) => {{
        let (mut table, mut index): (Lookup, _) = ([u8::MAX; _], 0);
        while index < ALL.len() {
            let mut ranges = ALL[index].$field;
            while let [range, rest @ ..] = ranges {
                let mut number = *range.start() as usize;
                while number <= *range.end() as usize {
                    table[number] = index as u8;
                    number += 1;
                }
                ranges = rest;
            }
            index += 1;
        }
        table
    }};
}

static MODES: Lookup = lookup!(modes);
static DECORATIONS: Lookup = lookup!(decorations);
static OPCODES: Lookup = lookup!(opcodes);

const fn look_up(table: &Lookup, number: u32) -> &'static Feature {
    match number as usize {
        number if number < table.len() && table[number] != u8::MAX => &ALL[table[number] as usize],
        _ => &CORE,
    }
}

/// The bits that `fpga_loop_controls` adds to a loop control.
const FPGA_LOOP_BITS: u32 = 0x03ff_0000;

impl Feature {
    /// The feature that a mode, decoration or loop control belongs to.
    pub(crate) const fn of(slot: Slot) -> &'static Self {
        match slot.kind {
            Kind::Mode => look_up(&MODES, slot.enumerant),
            Kind::Decoration => look_up(&DECORATIONS, slot.enumerant),
            Kind::LoopBit if slot.enumerant & FPGA_LOOP_BITS != 0 => &LOOP_CONTROLS,
            Kind::LoopBit => &CORE,
        }
    }

    pub(crate) const fn of_opcode(opcode: u32) -> &'static Self {
        look_up(&OPCODES, opcode)
    }

    /// Whether a module needs no declaration for it.
    pub(crate) const fn is_core(&self) -> bool {
        self.capability.is_none() && self.extension.is_none()
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.index == other.index && (self.index.is_some() || self.capability == other.capability)
    }

    /// Whether `name` is the feature's extension, by either of its names.
    pub(crate) fn is_extension(&self, name: &str) -> bool {
        self.extension.is_some_and(|own| is_same_extension(own, name))
    }
}

/// Whether two names are of one extension, which may have moved from `SPV_INTEL_` to `SPV_ALTERA_`.
pub(crate) fn is_same_extension(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|name| {
        name.strip_prefix("SPV_INTEL_").or_else(|| name.strip_prefix("SPV_ALTERA_")).ok_or(name)
    });
    first == second
}

/// The name of a capability as compilers and drivers have it, or else its number.
pub fn capability_name(number: u32) -> String {
    match rspirv::spirv::Capability::from_u32(number) {
        Some(known) => format!("{known:?}").replace("ALTERA", "INTEL"),
        None => number.to_string(),
    }
}
