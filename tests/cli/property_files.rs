//! `knobs check`.

use crate::{Desk, assert_has};

#[test]
fn a_valid_file_is_counted_and_remarked_on() {
    let desk = Desk::with(&[]);
    desk.write(
        "a.toml",
        "[kernels.k]\npipelined = true\nip_interface_csr = true\nloops.0.unroll = 2",
    );
    assert_eq!(
        desk.succeeds("check a.toml"),
        "note     kernel k: the vendor documents pipelined for streaming kernels only, and this \
         one has ip_interface_csr.\na.toml is valid (kernels: 1, properties: 3)\n"
    );
}

#[test]
fn a_fault_has_its_file_line_and_key() {
    let desk = Desk::with(&[]);
    desk.write(
        "a.json",
        "{\"kernels\": {\"\\u001b[2J\": {\n\"scheduler_target_fmax_mhz\": 1048577}}}",
    );
    assert_eq!(
        desk.refuses("check a.json"),
        "error: a.json:2: kernels.\\u{1b}[2J.scheduler_target_fmax_mhz: \
         scheduler_target_fmax_mhz is 1048577, outside the range [0, 1048576].\n"
    );
    assert_has(&desk.refuses("check missing.toml"), "error: missing.toml: ");
}
