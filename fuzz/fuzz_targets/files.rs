//! Property files and device profiles: what is read can be written and read again.

#![no_main]

use std::fmt::Display;

use kernel_knobs_properties::{Format, PropertyFile};
use kernel_knobs_spirv::Profile;

const FORMATS: [Format; 2] = [Format::Toml, Format::Json];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = str::from_utf8(bytes) else { return };
    for file in FORMATS.map(|format| shown(PropertyFile::parse(text, format))).iter().flatten() {
        for format in FORMATS {
            let written = file.to_text(format).unwrap();
            assert_eq!(PropertyFile::parse(&written, format).as_ref(), Ok(file), "{written}");
        }
    }
    if let Some(profile) = shown(Profile::from_json(text)) {
        assert_eq!(Profile::from_json(&profile.to_json()), Ok(profile));
    }
});

/// An error must be harmless on a terminal.
fn shown<T>(result: Result<T, impl Display>) -> Option<T> {
    let is_harmful = |character: char| character.is_control() && character != '\n';
    let check = |text: String| assert!(!text.contains(is_harmful), "{text:?}");
    result.map_err(|error| check(error.to_string())).ok()
}
