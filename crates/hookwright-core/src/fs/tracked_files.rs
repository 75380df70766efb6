//! Parses git's index: versions 2 to 4, whole or split in two, for SHA-1 and SHA-256.

use std::fmt::Write;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use super::memory_budget::MemoryReservation;

/// Longer than any system's longest path.
const MAX_NAME: u64 = 1 << 16;
/// The bitmaps of a split index, which have two bits for each file.
const MAX_LINK_EXTENSION_BYTES: u32 = 4 << 20;

/// Tracked files and their modes, sorted by name.
#[derive(Debug, Default)]
pub(super) struct TrackedFiles {
    /// All names, one after the other.
    names: Vec<u8>,
    entries: Vec<IndexEntry>,
    reservation: MemoryReservation,
}

#[derive(Debug)]
struct IndexEntry {
    name: Range<u32>,
    mode: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum IndexError {
    #[error("it is damaged, or in a form that hookwright does not know")]
    Damaged,
    #[error("it lists more files than hookwright holds in memory")]
    TooLarge,
}

impl From<io::Error> for IndexError {
    fn from(_: io::Error) -> Self {
        Self::Damaged
    }
}

fn entry_name<'a>(names: &'a [u8], entry: &IndexEntry) -> &'a [u8] {
    &names[entry.name.start as usize..entry.name.end as usize]
}

impl TrackedFiles {
    pub fn read(index: &Path) -> Result<Self, IndexError> {
        match Self::read_with_hash_length(20, index) {
            Err(IndexError::Damaged) => Self::read_with_hash_length(32, index),
            result => result,
        }
    }

    pub fn mode(&self, wanted: &[u8]) -> Option<u32> {
        let index = self
            .entries
            .binary_search_by(|entry| entry_name(&self.names, entry).cmp(wanted))
            .ok()?;
        Some(self.entries[index].mode)
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.entries
            .iter()
            .map(|entry| entry_name(&self.names, entry))
    }

    fn read_with_hash_length(hash_length: usize, index: &Path) -> Result<Self, IndexError> {
        let mut tracked = Self::default();
        if let Some(link) = tracked.add_file(index, hash_length)? {
            let (hash, bitmaps) = link
                .split_at_checked(hash_length)
                .ok_or(IndexError::Damaged)?;
            if hash.iter().any(|byte| *byte != 0) {
                let mut shared = String::from("sharedindex.");
                for byte in hash {
                    let _ = write!(shared, "{byte:02x}");
                }
                tracked.add_shared(&index.with_file_name(shared), hash_length, bitmaps)?;
            }
        }
        tracked.entries.sort_by(|left, right| {
            entry_name(&tracked.names, left).cmp(entry_name(&tracked.names, right))
        });
        Ok(tracked)
    }

    /// A split index says which entries of the shared one it deletes, and which it replaces with its own first
    /// entries. Those have no name.
    fn add_shared(
        &mut self,
        path: &Path,
        hash_length: usize,
        mut bitmaps: &[u8],
    ) -> Result<(), IndexError> {
        let own_count = self.entries.len();
        self.add_file(path, hash_length)?;
        if bitmaps.is_empty() {
            return Ok(());
        }
        let (replacements, shared) = self.entries.split_at_mut(own_count);
        let deleted = read_bitmap(&mut bitmaps, shared.len())?;
        let replaced = read_bitmap(&mut bitmaps, shared.len())?;
        let mut replacements = replacements.iter();
        for (index, entry) in shared.iter_mut().enumerate() {
            if replaced[index] {
                entry.mode = replacements.next().ok_or(IndexError::Damaged)?.mode;
            }
            if deleted[index] {
                entry.name = 0..0;
            }
        }
        self.entries.retain(|entry| !entry.name.is_empty());
        Ok(())
    }

    /// Adds one file's entries, and gives its `link` extension if it has one.
    fn add_file(&mut self, path: &Path, hash_length: usize) -> Result<Option<Vec<u8>>, IndexError> {
        // Opening a pipe could hang.
        if !path.metadata()?.is_file() {
            return Err(IndexError::Damaged);
        }
        let mut file = BufReader::new(File::open(path)?);
        let signature = read_bytes(&mut file)?;
        let version = read_u32(&mut file)?;
        if signature != *b"DIRC" || !(2..=4).contains(&version) {
            return Err(IndexError::Damaged);
        }
        let mut name = Vec::new();
        for _ in 0..read_u32(&mut file)? {
            let mode = read_entry(&mut file, version, hash_length, &mut name)?;
            if !self
                .reservation
                .try_grow(name.len() + 2 * size_of::<IndexEntry>())
            {
                return Err(IndexError::TooLarge);
            }
            let start = self.names.len() as u32;
            self.names.extend(&name);
            self.entries.push(IndexEntry {
                name: start..self.names.len() as u32,
                mode,
            });
        }
        read_link_extension(&mut file)
    }
}

/// Reads one entry, and gives its mode. `name` is that of the entry before, and becomes this one's.
fn read_entry(
    file: &mut impl BufRead,
    version: u32,
    hash_length: usize,
    name: &mut Vec<u8>,
) -> Result<u32, IndexError> {
    const EXTENDED: u16 = 0x4000;
    const NAME_LENGTH: u16 = 0x0FFF;
    skip(file, 24)?;
    let mode = read_u32(file)?;
    skip(file, 12 + hash_length)?;
    let flags = u16::from_be_bytes(read_bytes(file)?);
    let extended_flags_length = if flags & EXTENDED == 0 { 0 } else { 2 };
    skip(file, extended_flags_length)?;
    let dropped = if version == 4 {
        read_varint(file)?
    } else {
        name.len()
    };
    name.truncate(name.len().checked_sub(dropped).ok_or(IndexError::Damaged)?);
    let length = file.take(MAX_NAME).read_until(0, name)?;
    if name.pop() != Some(0)
        || name.len().min(NAME_LENGTH.into()) != usize::from(flags & NAME_LENGTH)
    {
        return Err(IndexError::Damaged);
    }
    if version < 4 {
        let size = 42 + hash_length + extended_flags_length + length;
        skip(file, size.next_multiple_of(8) - size)?;
    }
    Ok(mode)
}

/// Only the table of offsets is written before the `link` extension.
fn read_link_extension(file: &mut BufReader<File>) -> Result<Option<Vec<u8>>, IndexError> {
    while let (Ok(signature), Ok(length)) = (read_bytes(file), read_u32(file)) {
        match &signature {
            b"IEOT" => file.seek_relative(length.into())?,
            b"link" if length > MAX_LINK_EXTENSION_BYTES => return Err(IndexError::TooLarge),
            b"link" => {
                let mut link = vec![0; length as usize];
                file.read_exact(&mut link)?;
                return Ok(Some(link));
            }
            _ => break,
        }
    }
    Ok(None)
}

/// The first `length` bits of an EWAH bitmap. In it, each marker word stands for a run of words whose bits are all
/// alike, and says how many literal words follow.
fn read_bitmap(input: &mut &[u8], length: usize) -> Result<Vec<bool>, IndexError> {
    skip(input, 4)?;
    let mut bits = Vec::new();
    let mut literals = 0;
    for _ in 0..read_u32(input)? {
        let word = u64::from_be_bytes(read_bytes(input)?);
        if literals > 0 {
            bits.extend((0..64).map(|bit| word >> bit & 1 == 1));
            literals -= 1;
        } else {
            let run = u64::from((word >> 1) as u32) * 64;
            bits.extend(std::iter::repeat_n(
                word & 1 == 1,
                run.min(length as u64) as usize,
            ));
            literals = word >> 33;
        }
        bits.truncate(length);
    }
    skip(input, 4)?;
    bits.resize(length, false);
    Ok(bits)
}

fn read_bytes<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_u32(input: &mut impl Read) -> io::Result<u32> {
    read_bytes(input).map(u32::from_be_bytes)
}

/// Skips `length` bytes, which must be at most 64.
fn skip(input: &mut impl Read, length: usize) -> io::Result<()> {
    input.read_exact(&mut [0; 64][..length])
}

fn read_varint(input: &mut impl Read) -> Result<usize, IndexError> {
    let mut value = 0_usize;
    loop {
        let [byte] = read_bytes(input)?;
        value |= usize::from(byte & 0x7F);
        if byte & 0x80 == 0 {
            return Ok(value);
        }
        value = value
            .checked_add(1)
            .and_then(|value| value.checked_mul(0x80))
            .ok_or(IndexError::Damaged)?;
    }
}
