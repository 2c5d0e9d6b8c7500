//! What the compiler says about mistakes, and about attempts to get around the rules.

use std::fs;
use std::path::PathBuf;

use crate::rustc;

fn sources(directory: &str) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect();
    assert!(!sources.is_empty());
    sources
}

#[test]
fn each_mistake_gives_its_pinned_error() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}

#[test]
fn each_mistake_is_one_short_error_in_the_users_file() {
    for (path, source) in sources("tests/mistakes") {
        let pinned = fs::read_to_string(path.with_extension("stderr")).unwrap();
        assert_eq!(pinned.lines().filter(|line| line.starts_with("error")).count(), 1, "{path:?}");
        assert!(pinned.lines().nth(1).unwrap().contains("--> tests/mistakes/"), "{pinned}");

        // The compiler also quotes a rule that is defined in the crate being compiled.
        let limit = if source.contains("property!") { 28 } else { 25 };
        // trybuild leaves out some notes that a user sees.
        for error in [&pinned, &rustc::check(&source)[0].rendered] {
            assert!(error.lines().count() <= limit, "{error}");
        }
    }
}

/// The first line of each file gives the start of its error.
#[test]
fn no_safe_route_gets_an_invalid_list_to_a_backend() {
    for (path, source) in sources("tests/bypasses") {
        let expected = source.lines().next().unwrap().strip_prefix("//! ").unwrap();
        let errors: Vec<_> = rustc::build(&source).into_iter().map(|it| it.headline).collect();
        assert!(matches!(&errors[..], [one] if one.starts_with(expected)), "{path:?}: {errors:?}");
    }
}
