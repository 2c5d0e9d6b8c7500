//! `knobs explain`. Its text is the rustdoc of each property, and `docs/reference.md` is made of it.

use anyhow::Result;
use kernel_knobs::{Class, Definition, Scope, Vocabulary};

/// List the properties, or explain one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  knobs explain
  knobs explain ivdep")]
pub(crate) struct Explain {
    /// Its name, as in a property file
    property: Option<String>,
}

impl Explain {
    pub(crate) fn run(self) -> Result<String> {
        let Some(name) = self.property else { return Ok(catalogue()) };
        Ok(entry(Vocabulary::default().find(&name)?))
    }
}

/// A table for each combination of scopes.
fn catalogue() -> String {
    let mut properties: Vec<_> = Definition::built_ins().collect();
    properties.sort_by_key(|property| property.scopes());
    let width = properties.iter().map(|it| it.name().len()).max().unwrap_or(0);
    let row = |it: &&Definition| {
        let summary = lines(it).next().unwrap_or("");
        format!("  {:width$}  {:11}  {summary}\n", it.name(), class(it).0)
    };
    let table = |group: &[&Definition]| {
        format!("On a {}\n{}", scopes(group[0]), group.iter().map(row).collect::<String>())
    };
    properties.chunk_by(|a, b| a.scopes() == b.scopes()).map(table).collect::<Vec<_>>().join("\n")
}

fn entry(property: &Definition) -> String {
    let prose: Vec<_> = lines(property).take_while(|line| !line.starts_with("```")).collect();
    let example =
        lines(property).find_map(|line| line.strip_prefix("type Tuned = ")?.strip_suffix(';'));
    let (class, consequence) = class(property);
    format!(
        "{name}\n\n{prose}\
         - Applies to: a {scopes}.\n\
         - Class: {class}; {consequence}.\n\
         - In a file: {values}.\n\
         - In Rust: `{example}`.\n",
        name = property.name(),
        prose = prose.join("\n"),
        scopes = scopes(property),
        values = in_a_file(property),
        example = example.unwrap_or(property.type_name()),
    )
}

fn in_a_file(property: &Definition) -> String {
    match property.scopes() {
        [Scope::Memory | Scope::Load | Scope::Store, ..] => {
            "no, since a file reaches only kernels, arguments and loops".into()
        }
        _ => property.takes(),
    }
}

fn lines(property: &Definition) -> impl Iterator<Item = &'static str> {
    property.documentation().lines().map(|line| line.strip_prefix(' ').unwrap_or(line))
}

fn scopes(property: &Definition) -> String {
    match &property.scopes().iter().map(|scope| scope.noun()).collect::<Vec<_>>()[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        one => one.concat(),
    }
}

fn class(property: &Definition) -> (&'static str, &'static str) {
    match property.class() {
        Class::Hint => ("hint", "a target without it ignores it, and reports that"),
        Class::Requirement => ("requirement", "every target enforces it, or refuses the kernel"),
        Class::Promise => {
            ("promise", "a target may ignore it, but a false one gives wrong hardware")
        }
    }
}
