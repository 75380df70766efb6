//! Spreads the reading over every core: file by file, or a huge file stretch by stretch.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use rayon::prelude::*;

use super::sources::{Source, Sources};
use super::transcript::{Sieve, Transcript};
use super::{Report, Since, lines};
use crate::files::Encoding;
use crate::host::transcript::{Row, RowReader};

/// Small enough to stay in a core's cache between the read and the outline.
const BUFFER_BYTES: usize = 128 << 10;
const STRETCH_BYTES: u64 = 2 << 20;
/// How many stretches are sifted before their rows are followed and freed.
const STRETCHES_AT_ONCE: usize = 16;

/// Is told how many more bytes are done.
type Progress<'a> = &'a (dyn Fn(u64) + Sync);

pub fn scan(sources: Sources, since: Since, progress: Progress) -> Report {
    // A file that is more than half of one core's share would leave the others idle.
    let half_share = sources.bytes() / (2 * rayon::current_num_threads() as u64);
    let is_huge = |source: &&Source| source.bytes > half_share.max(2 * STRETCH_BYTES);
    let (huge, others): (Vec<_>, Vec<_>) = sources.files.iter().partition(is_huge);
    let others = others
        .into_iter()
        .par_bridge()
        .map(|source| read(source, since, progress, read_whole));
    let others = others.reduce(Report::default, Report::merge);
    let huge = huge
        .into_iter()
        .map(|source| read(source, since, progress, read_in_stretches));
    let mut report = huge.fold(others, Report::merge);
    report.skipped.extend(sources.skipped);
    report.skipped.sort();
    Report {
        roots: sources.roots,
        ..report
    }
}

type Method = fn(&Source, Since, Progress, &mut Transcript) -> io::Result<()>;

/// What was read before an error still counts.
fn read(source: &Source, since: Since, progress: Progress, method: Method) -> Report {
    let mut transcript = Transcript::new(since);
    let error = method(source, since, progress, &mut transcript).err();
    let skipped = error
        .map(|error| (source.path.clone(), error.to_string()))
        .into_iter()
        .collect();
    Report {
        skipped,
        ..transcript.finish(&source.path)
    }
}

fn read_whole(
    source: &Source,
    since: Since,
    progress: Progress,
    transcript: &mut Transcript,
) -> io::Result<()> {
    let (mut file, mut sieve) = (open(&source.path)?, Sieve::new(since));
    let follow = |line, row| transcript.follow(line, row);
    let outcome = match Encoding::of(file.fill_buf()?) {
        Encoding::Utf16 { big_endian, bom } => sift(
            &mut decode_utf16(file, big_endian, bom),
            u64::MAX,
            &mut sieve,
            follow,
        ),
        Encoding::Utf8 | Encoding::Utf8Bom => sift(&mut file, u64::MAX, &mut sieve, follow),
    };
    transcript.end_stretch(sieve);
    progress(source.bytes);
    outcome
}

fn read_in_stretches(
    source: &Source,
    since: Since,
    progress: Progress,
    transcript: &mut Transcript,
) -> io::Result<()> {
    if matches!(
        Encoding::of(open(&source.path)?.fill_buf()?),
        Encoding::Utf16 { .. }
    ) {
        return read_whole(source, since, progress, transcript);
    }
    let starts: Vec<_> = (0..source.bytes).step_by(STRETCH_BYTES as usize).collect();
    for starts in starts.chunks(STRETCHES_AT_ONCE) {
        let stretches = starts
            .par_iter()
            .with_max_len(1)
            .map(|start| read_stretch(&source.path, *start, since));
        for (start, (sieve, rows)) in starts
            .iter()
            .zip(stretches.collect::<io::Result<Vec<_>>>()?)
        {
            rows.into_iter()
                .for_each(|(line, row)| transcript.follow(line, row));
            transcript.end_stretch(sieve);
            progress(STRETCH_BYTES.min(source.bytes - start));
        }
    }
    Ok(())
}

/// The rows whose lines start in the stretch.
fn read_stretch(path: &Path, start: u64, since: Since) -> io::Result<(Sieve, Vec<(u64, Row)>)> {
    let (mut file, mut span) = (open(path)?, STRETCH_BYTES);
    if start > 0 {
        file.seek(SeekFrom::Start(start - 1))?;
        span = span + 1 - file.by_ref().take(span + 1).skip_until(b'\n')? as u64;
    }
    let (mut sieve, mut rows) = (Sieve::new(since), Vec::new());
    sift(&mut file, span, &mut sieve, |line, row| {
        rows.push((line, row))
    })?;
    Ok((sieve, rows))
}

fn sift(
    from: &mut impl BufRead,
    span: u64,
    sieve: &mut Sieve,
    mut keep: impl FnMut(u64, Row),
) -> io::Result<()> {
    let mut reader = RowReader::default();
    lines::for_each(from, span, |line| {
        if let Some((line, row)) = sieve.sift(&mut reader, line) {
            keep(line, row);
        }
    })
}

/// No host writes UTF-16, but Windows PowerShell's `>` does.
fn decode_utf16(file: impl Read, big_endian: bool, has_bom: bool) -> impl BufRead {
    // The decoder learns the byte order from the mark, so a file without one is given one.
    let missing_bom: &[u8] = match (has_bom, big_endian) {
        (true, _) => b"",
        (false, true) => b"\xFE\xFF",
        (false, false) => b"\xFF\xFE",
    };
    BufReader::new(DecodeReaderBytes::new(missing_bom.chain(file)))
}

fn open(path: &Path) -> io::Result<BufReader<File>> {
    Ok(BufReader::with_capacity(BUFFER_BYTES, File::open(path)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surrogate_pair_across_two_reads_survives() {
        let text = format!("a{}", "🙂".repeat(BUFFER_BYTES / 2));
        for (big_endian, bom) in [(false, false), (false, true), (true, false), (true, true)] {
            let bytes = Encoding::Utf16 { big_endian, bom }.encode(&text);
            assert!(io::read_to_string(decode_utf16(&bytes[..], big_endian, bom)).unwrap() == text);
        }
    }
}
