//! Names what was given in place of a module.

/// What `bytes` are, given that they do not start with SPIR-V's magic number.
pub(super) fn describe(bytes: &[u8]) -> &'static str {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    let mentions = |words: &[&str]| words.iter().any(|word| start.contains(word));
    match bytes {
        [] => "an empty file",
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            "LLVM bitcode; translate it with llvm-spirv"
        }
        [0x7f, b'E', b'L', b'F', ..] => "an ELF file; compile for the device only, to SPIR-V",
        _ if mentions(&["; SPIR-V", "OpCapability", "OpMemoryModel"]) => {
            "SPIR-V assembly; assemble it with spirv-as"
        }
        _ if mentions(&["; ModuleID", "target triple", "\ndefine "]) => "LLVM IR as text",
        _ if !mentions(&["\0"]) && !bytes.starts_with(&[3]) => "text",
        _ => "data without SPIR-V's magic number",
    }
}
