//! Runs the compiler on source that uses this crate.

use std::collections::BTreeMap;
use std::env;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use kernel_knobs_properties::{Form, PropertySet, Scope, Setting};
use serde_json::Value;

pub(crate) struct Diagnostic {
    pub(crate) headline: String,
    pub(crate) line: usize,
    pub(crate) rendered: String,
}

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--offline", "--message-format=json", "-p", env!("CARGO_PKG_NAME")])
        .arg("--target-dir")
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("library"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let is_ours = |message: &Value| message["target"]["name"] == "kernel_knobs_properties";
    let artifact = json_lines(&output.stdout).filter(is_ours).last().unwrap();
    artifact["filenames"][0].as_str().unwrap().into()
});

fn json_lines(bytes: &[u8]) -> impl Iterator<Item = Value> {
    serde_json::Deserializer::from_slice(bytes).into_iter().map(Result::unwrap)
}

/// The errors of `cargo check`.
pub(crate) fn check(source: &str) -> Vec<Diagnostic> {
    compile(source, "--emit=metadata")
}

/// The errors of `cargo build`.
pub(crate) fn build(source: &str) -> Vec<Diagnostic> {
    compile(source, "--emit=obj")
}

fn compile(source: &str, emit: &str) -> Vec<Diagnostic> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("main.rs");
    std::fs::write(&path, source).unwrap();
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--error-format=json", emit])
        .arg(format!("--extern=kernel_knobs_properties={}", LIBRARY.display()))
        .arg(format!("-Ldependency={}", LIBRARY.with_file_name("deps").display()))
        .arg("--out-dir")
        .args([directory.path(), &path])
        .output()
        .unwrap();
    let errors: Vec<_> = json_lines(&output.stderr)
        .filter(|message| message["level"] == "error")
        .filter_map(|message| {
            let mut spans = message["spans"].as_array()?.iter();
            Some(Diagnostic {
                headline: message["message"].as_str()?.into(),
                line: spans.find(|span| span["is_primary"] == true)?["line_start"].as_u64()? as _,
                rendered: message["rendered"].as_str()?.trim_end().into(),
            })
        })
        .collect();
    assert_eq!(errors.is_empty(), output.status.success());
    errors
}

/// Writes each list as types, and asserts that `cargo check` says what validation says.
pub(crate) fn assert_types_agree(lists: &[(Scope, PropertySet)]) {
    let mut source = String::from(
        "use kernel_knobs_properties::{catalogue::*, *}; \
         fn on<S: scope::Marker>(_: impl Valid<S>) {} fn main() {}\n",
    );
    for (index, (scope, set)) in lists.iter().enumerate() {
        let types = set.iter().map(as_type).collect::<Vec<_>>().join(", ");
        writeln!(source, "fn list_{index}() {{ on::<scope::{scope:?}>(props![{types}]); }}")
            .unwrap();
    }
    let mut headlines = BTreeMap::<_, Vec<_>>::new();
    for error in check(&source) {
        headlines.entry(error.line).or_default().push(error.headline);
    }
    for ((scope, set), line) in lists.iter().zip(2..) {
        let at_run_time = Vec::from_iter(set.validate(*scope).err().map(|it| it.to_string()));
        let as_types = headlines.remove(&line).unwrap_or_default();
        assert_eq!(as_types, at_run_time, "{}", source.lines().nth(line - 1).unwrap());
    }
    assert_eq!(headlines, BTreeMap::new());
}

fn as_type(setting: &Setting) -> String {
    let numbers: Vec<_> = setting.numbers().iter().map(u32::to_string).collect();
    let parameters = match setting.definition().form() {
        Form::Switch => (setting.number() == 1).to_string(),
        Form::LabelledChoice(_) => format!("{{ label({:?}) }}, {}", setting.label(), numbers[0]),
        _ => numbers.join(", "),
    };
    format!("{}<{parameters}>", setting.definition().type_name())
}
