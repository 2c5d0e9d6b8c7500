//! What memories and accesses need beyond their rows: triSYCL's partitions as banks, and the
//! decorations that DPC++ writes without being asked.

use kernel_knobs_properties::{Setting, key};
use rspirv::spirv::Decoration;

use super::Item;
use crate::module::text;

/// The size of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MemoryShape {
    pub(crate) element_bytes: u32,
    pub(crate) length: u32,
}

/// The properties that a partition comes to. Returns `None` if `setting` is no partition.
pub(super) fn banks(
    setting: &Setting,
    shape: Option<MemoryShape>,
) -> Option<Result<Vec<Setting>, String>> {
    if setting.is::<key::partition_complete>() {
        return Some(Ok(vec![Setting::of::<key::fpga_register>(&[])]));
    }
    let is_block = setting.is::<key::partition_block>();
    (is_block || setting.is::<key::partition_cyclic>()).then(|| {
        let MemoryShape { element_bytes, length } = shape.ok_or("the array's size is unknown")?;
        let banks = setting.number();
        if banks > length {
            return Err(format!("{length} elements cannot fill {banks} banks"));
        }
        if !element_bytes.is_power_of_two() {
            return Err(format!("a bank cannot be {element_bytes} bytes wide, as an element is"));
        }
        if is_block && !length.is_power_of_two() {
            return Err(format!("address bits cannot cut {length} elements into equal blocks"));
        }
        // With one element to a word, banks take the low bits of its index unless told otherwise.
        let top_bits = || [length.ilog2() - banks.ilog2(), length.ilog2() - 1];
        let mut settings = vec![
            Setting::of::<key::numbanks>(&[banks]),
            Setting::of::<key::bankwidth>(&[element_bytes]),
        ];
        settings.extend(is_block.then(|| Setting::of::<key::bank_bits>(&top_bits())));
        Ok(settings)
    })
}

/// The properties that DPC++ adds to those of a memory.
pub(super) fn implied(written: &[Item]) -> Vec<Setting> {
    let mut settings = Vec::new();
    if is_ram(written) && find(written, Decoration::MemoryALTERA).is_none() {
        settings.push(Setting::of::<key::fpga_memory>(&[]));
    }
    if let Some(bits) = find(written, Decoration::BankBitsALTERA) {
        settings.push(Setting::of::<key::numbanks>(&[1 << bits.len()]));
    }
    settings
}

/// The strings that DPC++ gives the vendor's back end beside the decorations.
pub(super) fn annotations(written: &[Item], shape: Option<MemoryShape>) -> Vec<Item> {
    let mut strings = Vec::new();
    if let Some(MemoryShape { element_bytes, length }) = shape.filter(|_| is_ram(written)) {
        strings.push(format!("{{sizeinfo:{element_bytes},{length}}}"));
    }
    let controls = [
        Decoration::BurstCoalesceALTERA,
        Decoration::CacheSizeALTERA,
        Decoration::DontStaticallyCoalesceALTERA,
        Decoration::PrefetchALTERA,
    ];
    let bits = controls.iter().rev().map(|&control| find(written, control).is_some());
    let params = bits.fold(0, |params, bit| params << 1 | u32::from(bit));
    if params != 0 {
        strings.push(format!("{{params:{params}}}"));
        if let Some([bytes]) = find(written, Decoration::CacheSizeALTERA) {
            strings.push(format!("{{cache-size:{bytes}}}"));
        }
        let no_latency_constraint =
            ["{anchor-id:-1}", "{target-anchor:0}", "{type:0}", "{cycle:0}"];
        strings.extend(no_latency_constraint.map(String::from));
    }
    let annotation = |string: &String| {
        let mut operands = Vec::new();
        text::pack(string.as_bytes(), &mut operands);
        Item { enumerant: Decoration::UserSemantic as u32, operands }
    };
    strings.iter().map(annotation).collect()
}

fn is_ram(written: &[Item]) -> bool {
    use super::features::{Feature, MEMORY_ATTRIBUTES};
    written.iter().any(|&Item { enumerant, .. }| {
        let feature = Feature::of(super::Slot { kind: super::Kind::Decoration, enumerant });
        feature.capability == MEMORY_ATTRIBUTES.capability
            && enumerant != Decoration::RegisterALTERA as u32
    })
}

fn find(items: &[Item], decoration: Decoration) -> Option<&[u32]> {
    items.iter().find(|item| item.enumerant == decoration as u32).map(|item| &item.operands[..])
}
