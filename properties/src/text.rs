//! Builds text without allocating, in const evaluation and at run time alike.

use const_format::StrWriter;

/// Text of up to `N` bytes. What does not fit is left off, and `is_whole` says so.
pub(crate) struct Text<const N: usize> {
    writer: StrWriter<[u8; N]>,
    whole: bool,
}

impl<const N: usize> Text<N> {
    pub(crate) const fn new() -> Self {
        Self { writer: StrWriter::new([0; N]), whole: true }
    }

    pub(crate) const fn push(&mut self, text: &str) -> &mut Self {
        self.whole = self.whole && self.writer.as_mut().write_str(text).is_ok();
        self
    }

    /// Adds `text` as a string literal.
    pub(crate) const fn push_quoted(&mut self, text: &str) -> &mut Self {
        self.whole = self.whole && self.writer.as_mut().write_str_debug(text).is_ok();
        self
    }

    pub(crate) const fn push_number(&mut self, number: u32) -> &mut Self {
        self.whole = self.whole && self.writer.as_mut().write_u32_display(number).is_ok();
        self
    }

    pub(crate) const fn is_whole(&self) -> bool {
        self.whole
    }

    pub(crate) const fn as_str(&self) -> &str {
        self.writer.r().as_str()
    }
}
