//! Reading the hosts' transcripts, a line at a time.

mod format;
mod json_index;
mod lazy_value;
mod row;
mod row_reader;
mod tail;
#[cfg(test)]
mod tests;

pub use format::{EntryMatch, RowParser, TranscriptFormat};
pub(super) use lazy_value::LazyValue;
pub use row::{
    Activity, NO_MESSAGE, OccasionKind, RecordedRun, Reply, RetryReason, RowError, RowKind,
    RunOutcome, TranscriptRow, UNNAMED,
};
pub use row_reader::{FORMATS, MAX_LINE_BYTES, RowReader};
pub use tail::{LostRow, ReverseRows};
