//! What is not IR, or is broken IR.

use kernel_knobs_llvm::{Error, Module};

use crate::editing::{AWKWARD, OVERRIDE};
use crate::tune;

#[test]
fn the_error_names_the_cause() {
    let deep_tuple = format!("!0 = {}", "!{".repeat(100_000));
    let deep_type = format!("@g = global {}", "[".repeat(100_000));
    let inputs: [(&[u8], &str); 14] = [
        (b"\xef\xbb\xbf \n", "this is an empty file"),
        (b"BC\xc0\xde\x35\x14", "this is LLVM bitcode"),
        (b"\x03\x02\x23\x07\0\0\x01\0", "this is a SPIR-V module"),
        (b"; SPIR-V\nOpCapability Kernel", "this is SPIR-V assembly"),
        (b"\n; caf\xe9", "line 2: save the file as UTF-8"),
        (b"define void @k() {\n ret void\n", "line 1: this bracket lacks its `}`"),
        (b"\n\n@s = constant [1 x i8] c\"a", "line 3: what starts here lacks its `\"`"),
        (b"define void @k()\ndefine void @l() {}", "line 2: unexpected `define`"),
        (b"define void @k() !a !7 {}", "line 1: !7 is not defined"),
        (b"define void @k() {}\ndefine void @\"\\6B\"() {}", "line 2: @k is defined twice"),
        (b"!0 = !{}\n!0 = !{}", "line 2: !0 is defined twice"),
        (b"!0 = !{!0 \x1b[2J}", "line 1: unexpected `\\u{1b}`"),
        (deep_tuple.as_bytes(), "metadata is nested too deeply"),
        (deep_type.as_bytes(), "brackets are nested too deeply"),
    ];
    for (input, cause) in inputs {
        let error = Module::from_bytes(input).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(Module::from_bytes(&vec![0; Module::MAX_BYTES + 1]).unwrap_err(), Error::TooLarge);
}

#[test]
fn an_unknown_name_lists_the_functions_as_text() {
    let mut module =
        Module::parse("define void @\"\\1B[2J\"() {} define spir_kernel void @k() {}").unwrap();
    assert_eq!(
        module.function("fir").unwrap_err().to_string(),
        "the IR defines no function named fir; it has k, \\u{1b}[2J"
    );
}

#[test]
fn a_byte_order_mark_is_dropped() {
    assert_eq!(Module::parse(&format!("\u{feff}{AWKWARD}")).unwrap().to_string(), AWKWARD);
}

#[test]
fn every_truncation_and_every_gap_is_an_error_or_tunes_idempotently() {
    for at in 0..AWKWARD.len() {
        for source in [AWKWARD[..at].to_owned(), [&AWKWARD[..at], &AWKWARD[at + 1..]].concat()] {
            let list = "alignment = 64; restrict = true; buffer_location = 1";
            if let Ok(tuned) = tune(&source, Some(0), list, &OVERRIDE) {
                assert_eq!(tune(&tuned, Some(0), list, &OVERRIDE).as_ref(), Ok(&tuned));
            }
        }
    }
}
