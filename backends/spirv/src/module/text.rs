//! Literal strings: bytes in little-endian order within each word, ended by a NUL.

use std::borrow::Cow;

/// Appends `bytes` as a literal string.
pub(crate) fn pack(bytes: &[u8], words: &mut Vec<u32>) {
    let (whole, rest) = bytes.as_chunks();
    let mut last = [0; 4];
    last[..rest.len()].copy_from_slice(rest);
    words.extend(whole.iter().chain([&last]).map(|&word| u32::from_le_bytes(word)));
}

/// The index of the first word with a NUL in it.
#[inline]
fn last_word(words: &[u32]) -> Option<usize> {
    words.iter().position(|word| word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0)
}

/// Takes the string that `words` starts with, or returns `None` if it has no end.
pub(crate) fn take<'w>(words: &mut &'w [u32]) -> Option<Cow<'w, [u8]>> {
    let last = last_word(words)?;
    let string = words.split_off(..=last)?;
    let length = 4 * last + string[last].to_le_bytes().iter().position(|&byte| byte == 0)?;
    Some(if cfg!(target_endian = "little") {
        bytemuck::cast_slice(string)[..length].into()
    } else {
        string.iter().flat_map(|word| word.to_le_bytes()).take(length).collect()
    })
}

/// `string` as a literal string.
pub(crate) fn words(string: &str) -> Vec<u32> {
    let mut words = Vec::with_capacity(string.len() / 4 + 1);
    pack(string.as_bytes(), &mut words);
    words
}

/// The words of the string that `words` starts with.
pub(crate) fn packed(words: &[u32]) -> &[u32] {
    &words[..last_word(words).map_or(0, |last| last + 1)]
}

/// The string that `words` starts with, for people to read.
pub(crate) fn lossy(mut words: &[u32]) -> Cow<'_, str> {
    match take(&mut words).unwrap_or_default() {
        Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
        Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
    }
}
