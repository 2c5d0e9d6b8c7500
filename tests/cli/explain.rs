//! `knobs explain`, and the reference that is made of it.

use std::{env, fs};

use kernel_knobs::Definition;

use crate::{Desk, assert_has};

const INTRODUCTION: &str = "\
# Reference of properties

`knobs explain NAME` and the rustdoc of each type say more: when to use it, what happens if it is
wrong, its conflicts, and what each backend emits. What a property does to hardware is as the vendors
document it; we have run no synthesis.

A property's type is its name in UpperCamelCase. One without a range is a flag.
[Properties](properties.md) describes the classes, and [the command](command.md) how files spell values.
";

const TABLE_HEAD: &str = "| Property | Class | Meaning | Range | DPC++ |\n|---|---|---|---|---|\n";

/// The row of the reference for what `knobs explain NAME` prints.
fn row(entry: &str) -> String {
    let entry = entry.replace("\n  ", " ");
    let mut lines = entry.lines().filter(|line| !line.is_empty());
    let (name, meaning) = (format!("`{}`", lines.next().unwrap()), lines.next().unwrap());
    let item = |label| entry.lines().find_map(|line| line.strip_prefix(label)).unwrap_or("");
    let class = item("- Class: ").split_once(';').unwrap().0;
    let cells = [&name, class, meaning, item("- Range: "), item("- DPC++: ")];
    format!(
        "| {} |\n",
        cells.map(|cell| cell.trim_end_matches('.').replace('|', "\\|")).join(" | ")
    )
}

#[test]
fn the_reference_is_what_explain_prints() {
    let (desk, mut page) = (Desk::with(&[]), INTRODUCTION.to_owned());
    for table in desk.succeeds("explain").split("\n\n") {
        let (heading, rows) = table.split_once('\n').unwrap();
        page += &format!("\n## {heading}\n\n{TABLE_HEAD}");
        for name in rows.lines().filter_map(|line| line.split_whitespace().next()) {
            page += &row(&desk.succeeds(&format!("explain {name}")));
        }
    }
    assert_eq!(page.matches("\n| `").count(), Definition::built_ins().count());

    let path = "docs/reference.md";
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "run this test with UPDATE_REFERENCE=1");
}

#[test]
fn an_entry_has_the_rustdoc_and_both_spellings() {
    let entry = Desk::with(&[]).succeeds("explain initiation_interval");
    for part in [
        "If it is wrong, ",
        "- Rules: Not with `disable_loop_pipelining`.\n",
        "- Applies to: a kernel, function or loop.\n",
        "- In a file: a whole number from 1 to 4294967295.\n",
        "- In Rust: `props![InitiationInterval<2>]`.\n",
    ] {
        assert_has(&entry, part);
    }
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    assert_has(
        &Desk::with(&[]).refuses("explain fmax"),
        "The nearest is scheduler_target_fmax_mhz.",
    );
}
