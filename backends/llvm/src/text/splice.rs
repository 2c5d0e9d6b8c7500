//! Copies the source from start to end, rewriting only what has changed.

use std::collections::HashMap;
use std::fmt::{self, Formatter};
use std::ops::Range;

use super::definition::Written;
use crate::Metadata;
use crate::carriers::Named;
use crate::metadata::is_name_byte;

pub(super) struct Splice<'a, 'f> {
    source: &'a str,
    copied: usize,
    output: &'a mut Formatter<'f>,
}

impl<'a, 'f> Splice<'a, 'f> {
    pub(super) fn new(source: &'a str, output: &'a mut Formatter<'f>) -> Self {
        Self { source, copied: 0, output }
    }

    /// Makes the source say `now` where it says `written`.
    pub(super) fn update(
        &mut self,
        written: &Written,
        now: &Named,
        spell: fn(&str, &Metadata) -> String,
    ) -> fmt::Result {
        let changed = written.values.iter().filter(|&(name, old)| now.get(name) != Some(old));
        let mut changed: HashMap<_, _> = changed.map(|(name, _)| (name, now.get(name))).collect();
        for (name, span) in &written.spans {
            // A name that stands twice gets its new value once.
            match changed.get_mut(name).map(Option::take) {
                Some(Some(value)) => self.replace(span.clone(), &spell(name, value))?,
                Some(None) => {
                    let blank = usize::from(self.source[self.copied..span.start].ends_with(' '));
                    self.replace(span.start - blank..span.end, "")?;
                }
                None => {}
            }
        }
        for (name, value) in now.iter().filter(|(name, _)| !written.values.contains_key(*name)) {
            self.replace(written.end..written.end, &format!(" {}", spell(name, value)))?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> fmt::Result {
        self.output.write_str(&self.source[self.copied..])
    }

    fn replace(&mut self, span: Range<usize>, text: &str) -> fmt::Result {
        // Keeps the words on either side apart, as after `align(4)nocapture`.
        let is_word_next = self.source.as_bytes().get(span.end).copied().is_some_and(is_name_byte);
        let gap = if is_word_next { " " } else { "" };
        write!(self.output, "{}{text}{gap}", &self.source[self.copied..span.start])?;
        self.copied = span.end;
        Ok(())
    }
}
