//! A multimap from ids, which a module may choose as it likes.

/// Sorted pairs, with a directory by the high bits of the id. A look-up takes constant time when
/// ids are spread as compilers spread them, and never more than a binary search. Its size does not
/// depend on how large the ids are.
#[derive(Clone, Debug, Default)]
pub(crate) struct ById {
    pairs: Vec<(u32, u32)>,
    shift: u32,
    /// Where the pairs of each bucket start, and then where the last ones end.
    starts: Vec<u32>,
}

impl ById {
    /// From pairs of an id and a value.
    pub(crate) fn new(mut pairs: Vec<(u32, u32)>) -> Self {
        let Some(highest) = pairs.iter().map(|&(id, _)| id).max() else { return Self::default() };
        pairs.sort_unstable_by_key(|&(id, value)| u64::from(id) << 32 | u64::from(value));
        // From two to four buckets for each pair, or one for each id.
        let shift = (highest / 2 / pairs.len() as u32).checked_ilog2().unwrap_or(0);
        let mut starts = vec![0; (highest >> shift) as usize + 2];
        pairs.iter().for_each(|&(id, _)| starts[(id >> shift) as usize + 1] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        Self { pairs, shift, starts }
    }

    /// The values of `id`, rising.
    #[inline]
    pub(crate) fn of(&self, id: u32) -> impl Iterator<Item = u32> {
        let bucket = match self.starts.get((id >> self.shift) as usize..) {
            Some(&[start, end, ..]) => &self.pairs[start as usize..end as usize],
            _ => &[],
        };
        let rest = &bucket[bucket.partition_point(|&(other, _)| other < id)..];
        rest.iter().take_while(move |&&(other, _)| other == id).map(|&(_, value)| value)
    }
}
