//! The SPIR-V that a compute shader may use, by the appendix "Vulkan Environment for SPIR-V".
//!
//! What only graphics and ray tracing can use is left out.

use ash::{amd, ext, google, intel, khr, nv, vk};
use kernel_knobs_spirv::rspirv::spirv::Capability;
use kernel_knobs_spirv::{Profile, SpirvVersion};

use crate::physical::Answers;
use crate::physical::Source::{self, Core, Either, Extension};

const FLOAT_CONTROLS: Source = Either(2, khr::shader_float_controls::NAME);
const STORAGE_8: Source = Either(2, khr::_8bit_storage::NAME);
const INDEXING: Source = Either(2, ext::descriptor_indexing::NAME);
const MEMORY_MODEL: Source = Either(2, khr::vulkan_memory_model::NAME);
const ADDRESSES: Source = Either(2, khr::buffer_device_address::NAME);
const DOT_PRODUCT: Source = Either(3, khr::shader_integer_dot_product::NAME);
const NON_SEMANTIC: Source = Either(3, khr::shader_non_semantic_info::NAME);
const ATOMIC_FLOAT: Source = Extension(ext::shader_atomic_float::NAME);
const ATOMIC_FLOAT_2: Source = Extension(ext::shader_atomic_float2::NAME);
const IMAGE_INT64: Source = Extension(ext::shader_image_atomic_int64::NAME);
const EXPLICIT_LAYOUT: Source = Extension(khr::workgroup_memory_explicit_layout::NAME);
const MATRIX: Source = Extension(khr::cooperative_matrix::NAME);
const MATRIX_NV: Source = Extension(nv::cooperative_matrix::NAME);
const SM_BUILTINS: Source = Extension(nv::shader_sm_builtins::NAME);
const INTEGER_FUNCTIONS: Source = Extension(intel::shader_integer_functions2::NAME);
const CLOCK: Source = Extension(khr::shader_clock::NAME);
const BALLOT: Source = Extension(ext::shader_subgroup_ballot::NAME);
const VOTE: Source = Extension(ext::shader_subgroup_vote::NAME);

const EXTENSIONS: &[(&str, Source)] = &[
    ("SPV_AMD_gcn_shader", Extension(amd::gcn_shader::NAME)),
    ("SPV_AMD_gpu_shader_half_float", Extension(amd::gpu_shader_half_float::NAME)),
    ("SPV_AMD_gpu_shader_int16", Extension(amd::gpu_shader_int16::NAME)),
    ("SPV_AMD_shader_ballot", Extension(amd::shader_ballot::NAME)),
    ("SPV_AMD_shader_trinary_minmax", Extension(amd::shader_trinary_minmax::NAME)),
    ("SPV_EXT_descriptor_indexing", INDEXING),
    ("SPV_EXT_physical_storage_buffer", Extension(ext::buffer_device_address::NAME)),
    ("SPV_EXT_shader_atomic_float16_add", ATOMIC_FLOAT_2),
    ("SPV_EXT_shader_atomic_float_add", ATOMIC_FLOAT),
    ("SPV_EXT_shader_atomic_float_min_max", ATOMIC_FLOAT_2),
    ("SPV_EXT_shader_image_int64", IMAGE_INT64),
    ("SPV_GOOGLE_decorate_string", Extension(google::decorate_string::NAME)),
    ("SPV_GOOGLE_hlsl_functionality1", Extension(google::hlsl_functionality1::NAME)),
    ("SPV_GOOGLE_user_type", Extension(google::user_type::NAME)),
    ("SPV_INTEL_shader_integer_functions2", INTEGER_FUNCTIONS),
    ("SPV_KHR_16bit_storage", Either(1, khr::_16bit_storage::NAME)),
    ("SPV_KHR_8bit_storage", STORAGE_8),
    ("SPV_KHR_cooperative_matrix", MATRIX),
    ("SPV_KHR_device_group", Either(1, khr::device_group::NAME)),
    ("SPV_KHR_float_controls", FLOAT_CONTROLS),
    ("SPV_KHR_integer_dot_product", DOT_PRODUCT),
    ("SPV_KHR_non_semantic_info", NON_SEMANTIC),
    ("SPV_KHR_physical_storage_buffer", ADDRESSES),
    ("SPV_KHR_shader_ballot", BALLOT),
    ("SPV_KHR_shader_clock", CLOCK),
    ("SPV_KHR_storage_buffer_storage_class", Either(1, khr::storage_buffer_storage_class::NAME)),
    (
        "SPV_KHR_subgroup_uniform_control_flow",
        Extension(khr::shader_subgroup_uniform_control_flow::NAME),
    ),
    ("SPV_KHR_subgroup_vote", VOTE),
    ("SPV_KHR_variable_pointers", Either(1, khr::variable_pointers::NAME)),
    ("SPV_KHR_vulkan_memory_model", MEMORY_MODEL),
    ("SPV_KHR_workgroup_memory_explicit_layout", EXPLICIT_LAYOUT),
    ("SPV_NV_cooperative_matrix", MATRIX_NV),
    ("SPV_NV_shader_sm_builtins", SM_BUILTINS),
    ("SPV_NV_shader_subgroup_partitioned", Extension(nv::shader_subgroup_partitioned::NAME)),
];

/// What allows SPIR-V 1.0, 1.1 and so on.
const VERSIONS: [Source; 7] =
    [Core(0), Core(1), Core(1), Core(1), Either(2, khr::spirv_1_4::NAME), Core(2), Core(3)];

pub(crate) fn profile(device: &Answers) -> Profile {
    let name = device.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
    let versions = (0..).zip(VERSIONS).filter(|(_, source)| device.has(*source));
    let extensions = EXTENSIONS.iter().filter(|(_, source)| device.has(*source));
    let subgroups: vk::PhysicalDeviceSubgroupProperties<'_> = device.properties(Core(1));
    let capabilities = [by_source(device), by_subgroups(&subgroups), by_feature(device)].concat();
    Profile::new(name, versions.map(|(minor, _)| SpirvVersion::new(1, minor)))
        .with_instruction_sets(["GLSL.std.450"])
        .with_extensions(extensions.map(|(name, _)| *name))
        .with_capabilities(capabilities.into_iter().map(|capability| capability as u32))
        // A module before SPIR-V 1.6 gets this size, even where the device has others.
        .with_sub_group_sizes(Some(subgroups.subgroup_size).filter(|&size| size > 0))
        .complete()
}

fn by_source(device: &Answers) -> Vec<Capability> {
    use Capability::*;
    let always =
        [Matrix, Shader, Sampled1D, Image1D, SampledBuffer, ImageBuffer, ImageQuery].into_iter();
    let rows = [
        (StorageImageExtendedFormats, Core(0)),
        (DeviceGroup, Either(1, khr::device_group::NAME)),
        (ShaderNonUniform, INDEXING),
        (StorageImageReadWithoutFormat, Either(3, khr::format_feature_flags2::NAME)),
        (StorageImageWriteWithoutFormat, Either(3, khr::format_feature_flags2::NAME)),
        (Float16, Extension(amd::gpu_shader_half_float::NAME)),
        (ShaderClockKHR, CLOCK),
        (SubgroupBallotKHR, BALLOT),
        (SubgroupVoteKHR, VOTE),
    ];
    always.chain(rows.into_iter().filter(|row| device.has(row.1)).map(|row| row.0)).collect()
}

fn by_subgroups(subgroups: &vk::PhysicalDeviceSubgroupProperties<'_>) -> Vec<Capability> {
    use Capability::*;
    use vk::SubgroupFeatureFlags as Flags;
    let rows = [
        (GroupNonUniform, Flags::BASIC),
        (GroupNonUniformVote, Flags::VOTE),
        (GroupNonUniformArithmetic, Flags::ARITHMETIC),
        (GroupNonUniformBallot, Flags::BALLOT),
        (GroupNonUniformShuffle, Flags::SHUFFLE),
        (GroupNonUniformShuffleRelative, Flags::SHUFFLE_RELATIVE),
        (GroupNonUniformClustered, Flags::CLUSTERED),
        (GroupNonUniformQuad, Flags::QUAD),
        (Capability::GroupNonUniformPartitionedNV, Flags::PARTITIONED_NV),
    ];
    let rows = rows.into_iter().filter(|row| subgroups.supported_operations.contains(row.1));
    rows.map(|row| row.0).collect()
}

/// For each answer of the device, the capabilities that any one of some fields of it allows.
macro_rules! allowed {
    ($($answer:expr => { $($capability:ident: $($field:ident)|+,)* })*) => {{
        let mut capabilities = Vec::new();
        $(
            let answer = $answer;
            $(capabilities.extend(($(answer.$field)|+ != vk::FALSE).then_some(Capability::$capability));)*
        )*
        capabilities
    }};
}

fn by_feature(device: &Answers) -> Vec<Capability> {
    use vk::*;
    allowed! {
        device.features => {
            Float64: shader_float64,
            Int64: shader_int64,
            Int16: shader_int16,
            ImageGatherExtended: shader_image_gather_extended,
            StorageImageMultisample: shader_storage_image_multisample,
            ImageMSArray: shader_storage_image_multisample,
            UniformBufferArrayDynamicIndexing: shader_uniform_buffer_array_dynamic_indexing,
            SampledImageArrayDynamicIndexing: shader_sampled_image_array_dynamic_indexing,
            StorageBufferArrayDynamicIndexing: shader_storage_buffer_array_dynamic_indexing,
            StorageImageArrayDynamicIndexing: shader_storage_image_array_dynamic_indexing,
            ImageCubeArray: image_cube_array,
            SampledCubeArray: image_cube_array,
            SparseResidency: shader_resource_residency,
            MinLod: shader_resource_min_lod,
            StorageImageReadWithoutFormat: shader_storage_image_read_without_format,
            StorageImageWriteWithoutFormat: shader_storage_image_write_without_format,
        }
        device.features::<PhysicalDevice16BitStorageFeatures<'_>>(Core(1)) => {
            StorageBuffer16BitAccess: storage_buffer16_bit_access,
            UniformAndStorageBuffer16BitAccess: uniform_and_storage_buffer16_bit_access,
            StoragePushConstant16: storage_push_constant16,
        }
        device.features::<PhysicalDeviceVariablePointersFeatures<'_>>(Core(1)) => {
            VariablePointersStorageBuffer: variable_pointers_storage_buffer,
            VariablePointers: variable_pointers,
        }
        device.features::<PhysicalDevice8BitStorageFeatures<'_>>(STORAGE_8) => {
            StorageBuffer8BitAccess: storage_buffer8_bit_access,
            UniformAndStorageBuffer8BitAccess: uniform_and_storage_buffer8_bit_access,
            StoragePushConstant8: storage_push_constant8,
        }
        device.features::<PhysicalDeviceShaderFloat16Int8Features<'_>>(
            Either(2, ash::khr::shader_float16_int8::NAME)
        ) => {
            Float16: shader_float16,
            Int8: shader_int8,
        }
        device.features::<PhysicalDeviceShaderAtomicInt64Features<'_>>(
            Either(2, ash::khr::shader_atomic_int64::NAME)
        ) => {
            Int64Atomics: shader_buffer_int64_atomics | shader_shared_int64_atomics,
        }
        device.features::<PhysicalDeviceDescriptorIndexingFeatures<'_>>(INDEXING) => {
            RuntimeDescriptorArray: runtime_descriptor_array,
            UniformTexelBufferArrayDynamicIndexing: shader_uniform_texel_buffer_array_dynamic_indexing,
            StorageTexelBufferArrayDynamicIndexing: shader_storage_texel_buffer_array_dynamic_indexing,
            UniformBufferArrayNonUniformIndexing: shader_uniform_buffer_array_non_uniform_indexing,
            SampledImageArrayNonUniformIndexing: shader_sampled_image_array_non_uniform_indexing,
            StorageBufferArrayNonUniformIndexing: shader_storage_buffer_array_non_uniform_indexing,
            StorageImageArrayNonUniformIndexing: shader_storage_image_array_non_uniform_indexing,
            UniformTexelBufferArrayNonUniformIndexing: shader_uniform_texel_buffer_array_non_uniform_indexing,
            StorageTexelBufferArrayNonUniformIndexing: shader_storage_texel_buffer_array_non_uniform_indexing,
        }
        device.features::<PhysicalDeviceVulkanMemoryModelFeatures<'_>>(MEMORY_MODEL) => {
            VulkanMemoryModel: vulkan_memory_model,
            VulkanMemoryModelDeviceScope: vulkan_memory_model_device_scope,
        }
        device.features::<PhysicalDeviceBufferDeviceAddressFeatures<'_>>(ADDRESSES) => {
            PhysicalStorageBufferAddresses: buffer_device_address,
        }
        device.features::<PhysicalDeviceShaderIntegerDotProductFeatures<'_>>(DOT_PRODUCT) => {
            DotProduct: shader_integer_dot_product,
            DotProductInputAll: shader_integer_dot_product,
            DotProductInput4x8Bit: shader_integer_dot_product,
            DotProductInput4x8BitPacked: shader_integer_dot_product,
        }
        device.features::<PhysicalDeviceShaderAtomicFloatFeaturesEXT<'_>>(ATOMIC_FLOAT) => {
            AtomicFloat32AddEXT: shader_buffer_float32_atomic_add | shader_shared_float32_atomic_add
                | shader_image_float32_atomic_add,
            AtomicFloat64AddEXT: shader_buffer_float64_atomic_add | shader_shared_float64_atomic_add,
        }
        device.features::<PhysicalDeviceShaderAtomicFloat2FeaturesEXT<'_>>(ATOMIC_FLOAT_2) => {
            AtomicFloat16AddEXT: shader_buffer_float16_atomic_add | shader_shared_float16_atomic_add,
            AtomicFloat16MinMaxEXT: shader_buffer_float16_atomic_min_max | shader_shared_float16_atomic_min_max,
            AtomicFloat32MinMaxEXT: shader_buffer_float32_atomic_min_max | shader_shared_float32_atomic_min_max
                | shader_image_float32_atomic_min_max,
            AtomicFloat64MinMaxEXT: shader_buffer_float64_atomic_min_max | shader_shared_float64_atomic_min_max,
        }
        device.features::<PhysicalDeviceShaderImageAtomicInt64FeaturesEXT<'_>>(IMAGE_INT64) => {
            Int64ImageEXT: shader_image_int64_atomics,
            Int64Atomics: shader_image_int64_atomics,
        }
        device.features::<PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR<'_>>(EXPLICIT_LAYOUT) => {
            WorkgroupMemoryExplicitLayoutKHR: workgroup_memory_explicit_layout,
            WorkgroupMemoryExplicitLayout8BitAccessKHR: workgroup_memory_explicit_layout8_bit_access,
            WorkgroupMemoryExplicitLayout16BitAccessKHR: workgroup_memory_explicit_layout16_bit_access,
        }
        device.features::<PhysicalDeviceCooperativeMatrixFeaturesKHR<'_>>(MATRIX) => {
            CooperativeMatrixKHR: cooperative_matrix,
        }
        device.features::<PhysicalDeviceCooperativeMatrixFeaturesNV<'_>>(MATRIX_NV) => {
            CooperativeMatrixNV: cooperative_matrix,
        }
        device.features::<PhysicalDeviceShaderSMBuiltinsFeaturesNV<'_>>(SM_BUILTINS) => {
            ShaderSMBuiltinsNV: shader_sm_builtins,
        }
        device.features::<PhysicalDeviceShaderIntegerFunctions2FeaturesINTEL<'_>>(INTEGER_FUNCTIONS) => {
            IntegerFunctions2INTEL: shader_integer_functions2,
        }
        float_controls(device) => {
            DenormPreserve: preserve_subnormals,
            DenormFlushToZero: flush_subnormals,
            SignedZeroInfNanPreserve: preserve_specials,
            RoundingModeRTE: round_to_even,
            RoundingModeRTZ: round_to_zero,
        }
    }
}

struct FloatControls {
    preserve_subnormals: vk::Bool32,
    flush_subnormals: vk::Bool32,
    preserve_specials: vk::Bool32,
    round_to_even: vk::Bool32,
    round_to_zero: vk::Bool32,
}

/// Vulkan answers for each width, and a profile has one answer: whether `f32`, and `f64` if the
/// device has it, both take the mode.
fn float_controls(device: &Answers) -> FloatControls {
    let it: vk::PhysicalDeviceFloatControlsProperties<'_> = device.properties(FLOAT_CONTROLS);
    let both = |single, double| single & (double | (device.features.shader_float64 ^ vk::TRUE));
    FloatControls {
        preserve_subnormals: both(
            it.shader_denorm_preserve_float32,
            it.shader_denorm_preserve_float64,
        ),
        flush_subnormals: both(
            it.shader_denorm_flush_to_zero_float32,
            it.shader_denorm_flush_to_zero_float64,
        ),
        preserve_specials: both(
            it.shader_signed_zero_inf_nan_preserve_float32,
            it.shader_signed_zero_inf_nan_preserve_float64,
        ),
        round_to_even: both(
            it.shader_rounding_mode_rte_float32,
            it.shader_rounding_mode_rte_float64,
        ),
        round_to_zero: both(
            it.shader_rounding_mode_rtz_float32,
            it.shader_rounding_mode_rtz_float64,
        ),
    }
}
