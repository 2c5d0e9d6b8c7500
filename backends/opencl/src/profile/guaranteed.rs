//! What the OpenCL SPIR-V environment specification promises of a device that cannot be asked.

use cl3::ext::*;
use kernel_knobs_core::Error;
use kernel_knobs_spirv::rspirv::spirv::Capability::{self, *};
use kernel_knobs_spirv::{Profile, SpirvVersion};

use crate::api::DeviceId;

/// Each OpenCL extension, with the SPIR-V extension and the capabilities that it brings.
const EXTENSIONS: &[(&str, Option<&str>, &[Capability])] = &[
    ("cles_khr_int64", None, &[Int64]),
    ("cl_khr_fp16", None, &[Float16]),
    ("cl_khr_fp64", None, &[Float64]),
    ("cl_khr_int64_base_atomics", None, &[Int64Atomics]),
    ("cl_khr_int64_extended_atomics", None, &[Int64Atomics]),
    ("cl_khr_subgroup_named_barrier", None, &[NamedBarrier]),
    ("cl_khr_subgroup_non_uniform_vote", None, &[GroupNonUniform, GroupNonUniformVote]),
    ("cl_khr_subgroup_ballot", None, &[GroupNonUniformBallot]),
    ("cl_khr_subgroup_non_uniform_arithmetic", None, &[GroupNonUniformArithmetic]),
    ("cl_khr_subgroup_shuffle", None, &[GroupNonUniformShuffle]),
    ("cl_khr_subgroup_shuffle_relative", None, &[GroupNonUniformShuffleRelative]),
    ("cl_khr_subgroup_clustered_reduce", None, &[GroupNonUniformClustered]),
    ("cl_khr_subgroup_rotate", Some("SPV_KHR_subgroup_rotate"), &[GroupNonUniformRotateKHR]),
    ("cl_khr_spirv_no_integer_wrap_decoration", Some("SPV_KHR_no_integer_wrap_decoration"), &[]),
    ("cl_khr_spirv_linkonce_odr", Some("SPV_KHR_linkonce_odr"), &[]),
    ("cl_khr_extended_bit_ops", Some("SPV_KHR_bit_instructions"), &[BitInstructions]),
    ("cl_khr_expect_assume", Some("SPV_KHR_expect_assume"), &[ExpectAssumeKHR]),
    ("cl_khr_kernel_clock", Some("SPV_KHR_shader_clock"), &[ShaderClockKHR]),
    (
        "cl_khr_integer_dot_product",
        Some("SPV_KHR_integer_dot_product"),
        &[DotProduct, DotProductInput4x8BitPacked],
    ),
    (
        "cl_khr_work_group_uniform_arithmetic",
        Some("SPV_KHR_uniform_group_instructions"),
        &[GroupUniformArithmeticKHR],
    ),
];

/// Adds the guarantees to the profile of a device that takes SPIR-V.
pub(super) fn add(mut profile: Profile, id: DeviceId) -> Result<Profile, Error> {
    let (version, extensions) = (id.version()?, id.extensions()?);
    let has = |name: &str| extensions.contains(name);
    let is_set = |query| id.number(query).map(|number| number != 0);
    // What OpenCL 2 required became optional in 3.0, with a query for each part.
    let optional = |query| if version.0 >= 3 { is_set(query) } else { Ok(version.0 == 2) };
    let sub_groups = optional(CL_DEVICE_MAX_NUM_SUB_GROUPS)?;
    let images = is_set(CL_DEVICE_IMAGE_SUPPORT)?;
    let since_1_1 = profile.versions().last() >= Some(&SpirvVersion::V1_1);
    let dot_products = id.number(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES)?;

    let rules: [(bool, &[Capability]); _] = [
        (true, &[Addresses, Float16Buffer, Int8, Int16, Kernel, Linkage, Vector16]),
        (id.text(CL_DEVICE_PROFILE)? == "FULL_PROFILE", &[Int64]),
        (is_set(CL_DEVICE_DOUBLE_FP_CONFIG)?, &[Float64]),
        (optional(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)?, &[GenericPointer]),
        (optional(CL_DEVICE_PIPE_SUPPORT)?, &[Pipes]),
        (optional(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES)?, &[DeviceEnqueue]),
        (sub_groups || optional(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT)?, &[Groups]),
        (images, &[ImageBasic, LiteralSampler, Sampled1D, Image1D, SampledBuffer, ImageBuffer]),
        (images && optional(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS)?, &[ImageReadWrite]),
        (since_1_1 && version >= (2, 2) && sub_groups, &[SubgroupDispatch]),
        (since_1_1 && version == (2, 2), &[PipeStorage]),
        (dot_products & CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT != 0, &[DotProductInput4x8Bit]),
    ];
    let brought = EXTENSIONS.iter().filter(|(name, ..)| has(name));
    profile = profile.with_extensions(brought.clone().filter_map(|(_, extension, _)| *extension));
    let capabilities = (rules.iter().filter(|(holds, _)| *holds).flat_map(|(_, list)| *list))
        .chain(brought.flat_map(|(.., list)| *list));
    let debug_info = has("cl_khr_spirv_extended_debug_info").then_some("OpenCL.DebugInfo.100");
    Ok(profile
        .with_capabilities(capabilities.map(|&capability| capability as u32))
        .with_instruction_sets(["OpenCL.std"].into_iter().chain(debug_info)))
}
