//! Spreads the reading over every core: file by file, or a huge file chunk by chunk.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use hookwright_core::hosts::transcript::{RowReader, TranscriptRow};
use hookwright_syntax::encoding::Encoding;
use rayon::prelude::*;

use super::file_scan::{FileScan, RowFilter};
use super::files::{TranscriptFile, TranscriptFiles};
use super::lines::visit_lines;
use super::report::TranscriptReport;
use super::since::StartTime;

/// Small enough to stay in a core's cache between reading and parsing.
const BUFFER_BYTES: usize = 128 << 10;
const CHUNK_BYTES: u64 = 2 << 20;
/// How many chunks are filtered before their rows are added and freed.
const CHUNKS_PER_BATCH: usize = 16;

/// Is told how many more bytes are done.
type ProgressCallback<'a> = &'a (dyn Fn(u64) + Sync);

pub fn scan(
    sources: TranscriptFiles,
    since: StartTime,
    progress: ProgressCallback,
) -> TranscriptReport {
    // A file that is more than half of one core's share would leave the others idle.
    let half_share = sources.total_bytes() / (2 * rayon::current_num_threads() as u64);
    let is_huge = |source: &&TranscriptFile| source.bytes > half_share.max(2 * CHUNK_BYTES);
    let (huge, others): (Vec<_>, Vec<_>) = sources.files.iter().partition(is_huge);
    let others = others
        .into_iter()
        .par_bridge()
        .map(|source| scan_file(source, since, progress, read_whole));
    let others = others.reduce(TranscriptReport::default, TranscriptReport::merge);
    let huge = huge
        .into_iter()
        .map(|source| scan_file(source, since, progress, read_in_chunks));
    let mut report = huge.fold(others, TranscriptReport::merge);
    report.skipped.extend(sources.skipped);
    report.skipped.sort();
    TranscriptReport {
        roots: sources.roots,
        ..report
    }
}

type ReadStrategy =
    fn(&TranscriptFile, StartTime, ProgressCallback, &mut FileScan) -> io::Result<()>;

/// Reads one file. What was read before an error still counts.
fn scan_file(
    source: &TranscriptFile,
    since: StartTime,
    progress: ProgressCallback,
    read: ReadStrategy,
) -> TranscriptReport {
    let mut transcript = FileScan::new(since);
    let result = read(source, since, progress, &mut transcript);
    let mut report = transcript.finish(&source.path);
    if let Err(error) = result {
        report
            .skipped
            .push((source.path.clone(), error.to_string()));
    }
    report
}

fn read_whole(
    source: &TranscriptFile,
    since: StartTime,
    progress: ProgressCallback,
    transcript: &mut FileScan,
) -> io::Result<()> {
    let mut file = open(&source.path)?;
    let mut filter = RowFilter::new(since);
    let add_row = |line, row| transcript.add_row(line, row);
    let outcome = match Encoding::detect(file.fill_buf()?) {
        Encoding::Utf16 { big_endian, bom } => filter_rows(
            &mut decode_utf16(file, big_endian, bom),
            u64::MAX,
            &mut filter,
            add_row,
        ),
        Encoding::Utf8 | Encoding::Utf8Bom => {
            filter_rows(&mut file, u64::MAX, &mut filter, add_row)
        }
    };
    transcript.end_chunk(filter);
    progress(source.bytes);
    outcome
}

fn read_in_chunks(
    source: &TranscriptFile,
    since: StartTime,
    progress: ProgressCallback,
    transcript: &mut FileScan,
) -> io::Result<()> {
    if matches!(
        Encoding::detect(open(&source.path)?.fill_buf()?),
        Encoding::Utf16 { .. }
    ) {
        return read_whole(source, since, progress, transcript);
    }
    let starts: Vec<_> = (0..source.bytes).step_by(CHUNK_BYTES as usize).collect();
    for starts in starts.chunks(CHUNKS_PER_BATCH) {
        let chunks = starts
            .par_iter()
            .with_max_len(1)
            .map(|start| read_chunk(&source.path, *start, since));
        for (start, (filter, rows)) in starts.iter().zip(chunks.collect::<io::Result<Vec<_>>>()?) {
            for (line, row) in rows {
                transcript.add_row(line, row);
            }
            transcript.end_chunk(filter);
            progress(CHUNK_BYTES.min(source.bytes - start));
        }
    }
    Ok(())
}

/// The rows whose lines start in the chunk.
fn read_chunk(
    path: &Path,
    start: u64,
    since: StartTime,
) -> io::Result<(RowFilter, Vec<(u64, TranscriptRow)>)> {
    let mut file = open(path)?;
    let mut span = CHUNK_BYTES;
    if start > 0 {
        file.seek(SeekFrom::Start(start - 1))?;
        span = span + 1 - file.by_ref().take(span + 1).skip_until(b'\n')? as u64;
    }
    let mut filter = RowFilter::new(since);
    let mut rows = Vec::new();
    filter_rows(&mut file, span, &mut filter, |line, row| {
        rows.push((line, row))
    })?;
    Ok((filter, rows))
}

fn filter_rows(
    input: &mut impl BufRead,
    span: u64,
    filter: &mut RowFilter,
    mut keep: impl FnMut(u64, TranscriptRow),
) -> io::Result<()> {
    let mut reader = RowReader::default();
    visit_lines(input, span, |line| {
        if let Some((line, row)) = filter.filter_line(&mut reader, line) {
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
