//! The compiler's errors for mistakes in kernels and launches, one mistake to a file.

#![cfg(all(feature = "host", feature = "spirv"))]

#[test]
fn cargo_check_explains_each_mistake() {
    trybuild::TestCases::new().compile_fail("tests/errors/check/*.rs");
}

#[test]
fn cargo_build_explains_what_only_constants_show() {
    let cases = trybuild::TestCases::new();
    cases.pass("tests/errors/passes.rs");
    cases.compile_fail("tests/errors/build/*.rs");
}

#[test]
fn one_mistake_is_one_error() {
    let files = ["check", "build"]
        .map(|folder| std::fs::read_dir(format!("tests/errors/{folder}")).unwrap());
    for source in files.into_iter().flatten().map(|entry| entry.unwrap().path()) {
        let output = std::fs::read_to_string(source.with_extension("stderr")).unwrap();
        assert_eq!(
            output.lines().filter(|line| line.starts_with("error")).count(),
            1,
            "{source:?}"
        );
    }
}
