//! Reads git's index.

/// One staged file.
pub struct Staged<'a> {
    /// From the top of the repository.
    pub path: &'a [u8],
    /// The file's size and time when git last found it equal to what is staged. Both are cut to 32 bits.
    pub size: u32,
    pub modified_seconds: u32,
    pub modified_nanos: u32,
    pub mode: u32,
    /// The object's id, then the flags.
    pub content: &'a [u8],
}

/// Folds over the entries. `None` if `index` is none, or is a split index, which holds only a part.
pub fn fold_index<T: Default>(index: &[u8], mut visit: impl FnMut(&mut T, Staged<'_>)) -> Option<T> {
    // The index doesn't say whether its object ids are SHA-1 or SHA-256.
    [20, 32].into_iter().find_map(|id_bytes| {
        let mut folded = T::default();
        read(index, id_bytes, |entry| visit(&mut folded, entry)).map(|()| folded)
    })
}

fn read(index: &[u8], id_bytes: usize, mut visit: impl FnMut(Staged<'_>)) -> Option<()> {
    const FILE_FACTS_BYTES: usize = 40;
    const EXTENDED: u16 = 0x4000;
    const NAME_LENGTH: u16 = 0xfff;

    let word = |bytes: &[u8], number: usize| Some(u32::from_be_bytes(*bytes.get(4 * number..)?.first_chunk()?));
    let shares_prefixes = word(index, 1)? == 4;
    let mut rest = index.strip_prefix(b"DIRC")?.get(8..)?;
    let mut path = Vec::new();
    for _ in 0..word(index, 2)? {
        let flags_at = FILE_FACTS_BYTES + id_bytes;
        let flags = u16::from_be_bytes(*rest.get(flags_at..)?.first_chunk()?);
        let flags_end = flags_at + if flags & EXTENDED == 0 { 2 } else { 4 };
        let after_flags = rest.get(flags_end..)?;
        let (dropped, name) = if shares_prefixes { offset_number(after_flags)? } else { (path.len(), after_flags) };
        let suffix = name.split(|&byte| byte == 0).next()?;
        path.truncate(path.len().checked_sub(dropped)?);
        path.extend(suffix);
        if path.len().min(NAME_LENGTH.into()) != usize::from(flags & NAME_LENGTH) || path.is_empty() {
            return None;
        }
        visit(Staged {
            path: &path,
            modified_seconds: word(rest, 2)?,
            modified_nanos: word(rest, 3)?,
            mode: word(rest, 6)?,
            size: word(rest, 9)?,
            content: rest.get(FILE_FACTS_BYTES..flags_end)?,
        });
        let end = rest.len() - name.len() + suffix.len() + 1;
        rest = rest.get(if shares_prefixes { end } else { end.next_multiple_of(8) }..)?;
    }
    (!rest.starts_with(b"link")).then_some(())
}

/// A number in git's variable-length form, and what follows it.
fn offset_number(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, rest) = bytes.split_at_checked(1 + bytes.iter().take(3).position(|byte| byte & 0x80 == 0)?)?;
    let plus_one = digits.iter().fold(0, |number, digit| (number << 7) + usize::from(digit & 0x7f) + 1);
    Some((plus_one - 1, rest))
}
