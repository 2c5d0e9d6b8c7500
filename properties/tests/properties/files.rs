//! Property files, good and bad.

use std::fs;

use fastrand::Rng;
use kernel_knobs_properties::catalogue::*;
use kernel_knobs_properties::{
    FileError, Format, KernelProperties, PropertyFile, PropertySet, Scope, Valid, Vocabulary,
    props, scope,
};

use crate::agreement::random_set;

const TOML: &str = "\
[kernels._ZTS5scale]
scheduler_target_fmax_mhz = 480
reqd_work_group_size = [8, 4]

[kernels._ZTS5scale.arguments.0]
buffer_location = 1

[kernels._ZTS5scale.loops.0]
ivdep = true
";

const JSON: &str = r#"{"kernels": {"_ZTS5scale": {
  "scheduler_target_fmax_mhz": 480,
  "reqd_work_group_size": [8, 4],
  "arguments": {"0": {"buffer_location": 1}},
  "loops": {
    "0": {"ivdep": true}
  }
}}}"#;

fn expected() -> PropertyFile {
    let scale = KernelProperties {
        kernel: <props![SchedulerTargetFmaxMhz<480>, ReqdWorkGroupSize<8, 4>] as Valid>::LIST
            .into(),
        arguments: [(0, <BufferLocation<1> as Valid<scope::Pointer>>::LIST.into())].into(),
        loops: [(0, <Ivdep as Valid<scope::Loop>>::LIST.into())].into(),
    };
    PropertyFile { kernels: [("_ZTS5scale".into(), scale)].into() }
}

fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<PropertyFile, FileError> {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join(name), contents).unwrap();
    PropertyFile::read(directory.path().join(name))
}

fn error(text: &str, format: Format) -> String {
    PropertyFile::parse(text, format).unwrap_err().to_string()
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    for (name, text) in [("a.toml", TOML), ("a.json", JSON)] {
        assert_eq!(read(name, text), Ok(expected()));
        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(read(&name.to_uppercase(), from_windows), Ok(expected()));
    }
}

#[test]
fn a_file_without_kernels_reads_back() {
    for format in [Format::Toml, Format::Json] {
        let text = PropertyFile::default().to_text(format).unwrap();
        assert_eq!(PropertyFile::parse(&text, format), Ok(PropertyFile::default()));
    }
}

#[test]
fn a_broken_rule_names_the_file_line_and_key() {
    for (name, text, line) in [("a.toml", TOML, 9), ("a.json", JSON, 6)] {
        let error = read(name, text.replace("true", "1")).unwrap_err().to_string();
        let place = format!("{name}:{line}: kernels._ZTS5scale.loops.0.ivdep");
        assert!(
            error.ends_with(&format!("{place}: ivdep is 1, outside the range [2, u32::MAX].")),
            "{error}"
        );
    }
}

#[test]
fn a_wrong_value_says_what_is_right() {
    for (entry, message) in [
        (
            "pipelined = false",
            "pipelined takes only true (leave it out to turn it off), not false.",
        ),
        (
            "max_global_work_dim = -1",
            "max_global_work_dim takes a whole number from 0 to 3, not -1.",
        ),
        ("max_global_work_dim = 4294967296", "from 0 to 3, not 4294967296."),
        ("max_global_work_dim = 2.0", "from 0 to 3, not 2.0."),
        ("max_global_work_dim = '2'", r#"from 0 to 3, not the string "2"."#),
        ("max_global_work_dim = true", "from 0 to 3, not true."),
        ("max_global_work_dim = 2024-01-01", "from 0 to 3, not a table."),
        ("loop_fuse = []", "takes true or a whole number from 0 to 4294967295, not a list of 0."),
        (
            "max_work_group_size = [8, 4]",
            "a list of 3 whole numbers from 1 to 4294967295, not a list of 2.",
        ),
        ("reqd_work_group_size = [1, 1, 1, 1]", "not a list of 4."),
        ("device_has = ['fp8']", r#"any of "fp16", "fp64", "atomic64", not the string "fp8"."#),
        ("unroll = 4", "unroll cannot be applied to a kernel."),
        ("arguments = [1]", "expected a table of arguments by number, not a list of 1."),
        ("loop.0.unroll = 2", "`arguments` and `loops`. A name with a dot in it needs quotes."),
        ("loops.inner.unroll = 2", "kernels.k.loops.inner: loops are numbered from 0."),
    ] {
        let error = error(&format!("[kernels.k]\n{entry}"), Format::Toml);
        assert!(error.starts_with("line 2: kernels.k.") && error.ends_with(message), "{error}");
    }
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    for (typed, meant) in [
        ("initation_interval", "initiation_interval"),
        ("SchedulerTargetFmaxMhz", "scheduler_target_fmax_mhz"),
        ("fmax", "scheduler_target_fmax_mhz"),
        ("num-banks", "numbanks"),
        ("unrol", "unroll"),
        ("work_group_size", "max_work_group_size"),
    ] {
        assert_eq!(Vocabulary::default().find(typed).unwrap_err().nearest, meant);
    }
    assert_eq!(
        error("[kernels.k]\npipelind = true", Format::Toml),
        "line 2: kernels.k.pipelind: there is no property `pipelind`. The nearest is pipelined."
    );
    assert!(error("[kernel.k]", Format::Toml).starts_with("line 1: kernel: a file has only"));
}

#[test]
fn a_repeated_key_is_an_error_at_every_level() {
    for (text, key) in [
        (r#"{"kernels": {}, ~"kernels": {}}"#, "kernels"),
        (r#"{"kernels": {"k": {}, ~"k": {}}}"#, "kernels.k"),
        (r#"{"kernels": {"k": {"pipelined": true, ~"pipelined": true}}}"#, "kernels.k.pipelined"),
        (r#"{"kernels": {"k": {"loops": {}, ~"loops": {}}}}"#, "kernels.k.loops"),
        (r#"{"kernels": {"k": {"loops": {"1": {}, ~"01": {}}}}}"#, "kernels.k.loops.01"),
    ] {
        let error = error(&text.replace('~', "\n"), Format::Json);
        assert!(error.starts_with(&format!("line 2: {key}: ")), "{error}");
        assert!(error.ends_with("is given more than once."), "{error}");
    }
    assert_eq!(
        error("[kernels.k]\npipelined = true\npipelined = true", Format::Toml),
        "line 3: not valid TOML: duplicate key, in: pipelined = true"
    );
}

#[test]
fn what_is_no_property_file_is_refused_with_the_cause() {
    let utf16: Vec<_> =
        format!("\u{feff}{TOML}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let deep = "[".repeat(100_000);
    for (name, contents, cause) in [
        ("a.yaml", TOML.into(), "ends in .toml or .json"),
        ("a.toml", utf16, "save the file as UTF-8"),
        ("a.json", TOML.into(), "not valid JSON"),
        ("a.json", format!("{JSON} {JSON}").into(), "trailing characters"),
        ("a.json", deep.clone().into(), "recursion limit"),
        ("a.toml", format!("a = {deep}").into(), "nested more than 64 deep"),
        (
            "a.toml",
            format!("{} = 1", "a.".repeat(100_000) + "a").into(),
            "nested more than 64 deep",
        ),
        ("a.toml", Vec::new(), "the file is empty"),
        ("a.toml", "# only a comment".into(), "the file is empty"),
        ("a.json", "{}".into(), "the file is empty"),
        ("a.json", format!("// tuned\n{JSON}").into(), "column 1, in: // tuned"),
        ("a.json", JSON.replace("480", "NaN").into(), r#"in: "scheduler_target_fmax_mhz": NaN,"#),
        ("a.toml", format!("```toml\n{TOML}```").into(), "in: ```toml"),
        ("a.toml", TOML.replace(" 480", "\u{a0}480").into(), r"=\u{a0}480"),
        ("a.toml", vec![b' '; PropertyFile::MAX_BYTES + 1], "at most 16 MiB"),
    ] {
        let error = read(name, contents).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn names_stay_text_in_files_and_in_messages() {
    let name = "a.b\"]\n[kernels.c]\u{1b}[2J\\";
    let mut file = PropertyFile { kernels: [(name.into(), KernelProperties::default())].into() };
    for format in [Format::Toml, Format::Json] {
        assert_eq!(PropertyFile::parse(&file.to_text(format).unwrap(), format).as_ref(), Ok(&file));
    }
    file.kernels.get_mut(name).unwrap().kernel = PropertySet::new().with::<key::unroll>(&[2]);
    let error = file.to_text(Format::Toml).unwrap_err().to_string();
    assert!(error.ends_with("unroll cannot be applied to a kernel."));
    assert!(!error.contains(char::is_control), "{error}");
}

#[test]
fn a_file_of_10_000_random_kernels_reads_back() {
    let mut random = Rng::with_seed(5);
    let mut valid = |scope| {
        let set = random_set(&mut random, scope);
        if set.validate(scope).is_ok() { set } else { PropertySet::new() }
    };
    let kernel = |index: u32| {
        let properties = KernelProperties {
            kernel: valid(Scope::Kernel),
            arguments: [(index % 12, valid(Scope::Pointer))].into(),
            loops: [(index, valid(Scope::Loop))].into(),
        };
        (format!("kernel {index}"), properties)
    };
    let file = PropertyFile { kernels: (0..10_000).map(kernel).collect() };
    for format in [Format::Toml, Format::Json] {
        assert!(PropertyFile::parse(&file.to_text(format).unwrap(), format).unwrap() == file);
    }
}

#[test]
fn every_truncation_is_an_error_with_a_line_or_a_valid_file() {
    for (text, format) in [(TOML, Format::Toml), (JSON, Format::Json)] {
        for length in 0..text.len() {
            match PropertyFile::parse(&text[..length], format) {
                Ok(file) => assert!(file.to_text(format).is_ok()),
                Err(error) => assert!(error.line.is_some() || length == 0, "{error}"),
            }
        }
    }
}
