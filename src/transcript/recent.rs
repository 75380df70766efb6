//! Reads a bounded part of the newest transcripts: the runs of hooks in them, and the moments at which hooks ran.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use foldhash::HashMap;
use hookwright_core::hosts::transcript::{
    Activity, OccasionKind, RecordedRun, RowKind, RowReader, TranscriptFormat, TranscriptRow,
};
use hookwright_protocol::{EventKind, event_kind};
use jiff::{SignedDuration, Timestamp};

use super::files::{TranscriptFile, TranscriptFiles};
use super::lines::visit_lines;
use super::runs::{RunJudge, RunResult};
use super::since::StartTime;

/// How much is read of this project's sessions, and again of all others.
const BYTES_PER_SHARE: u64 = 16 << 20;
const FILES_PER_SHARE: usize = 100;
/// Of a longer transcript the start is read, for the hooks that open a session, and the end.
const HEAD_BYTES: u64 = 256 << 10;
const TAIL_BYTES: u64 = 2 << 20;
/// How many runs, and how many occasions, are kept of one transcript. Real ones stay below this in the bytes read.
const MAX_RECORDS: usize = 4000;
/// How many runs are kept of all transcripts before the older files are left unread.
const RUNS_PER_SHARE: usize = 40_000;
const BUFFER_BYTES: usize = 128 << 10;
/// A row that claims to be further in the future than this would outlast every repair, so its time is not believed.
pub const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_hours(24);

/// What was read of one transcript.
#[derive(Default)]
pub struct RecentSession {
    pub file: PathBuf,
    /// The folder in which it started.
    pub start_dir: Option<PathBuf>,
    pub started: Option<Timestamp>,
    pub runs: Vec<TimedRun>,
    pub occasions: Vec<Occasion>,
}

pub struct TimedRun {
    pub time: Timestamp,
    pub result: RunResult,
    pub record: RecordedRun,
}

/// A moment that went through, so that every hook for it has run.
pub struct Occasion {
    pub kind: OccasionKind,
    /// What matchers were compared with, such as the tool's name.
    pub subject: String,
    /// A time before its hooks ended.
    pub started: Timestamp,
}

/// The newest sessions below `roots`. Those that started in one of `projects` have a share of their own, so that
/// busy work elsewhere does not crowd them out. What cannot be read is no evidence, and is passed over.
pub fn recent_sessions(
    format: &dyn TranscriptFormat,
    roots: &[PathBuf],
    projects: &[PathBuf],
) -> Vec<RecentSession> {
    let mut files = Vec::new();
    for root in roots {
        if let Ok(found) = TranscriptFiles::find(vec![root.clone()], None, StartTime::default()) {
            files.extend(found.files);
        }
    }
    files.sort_by_key(|file| Reverse(file.modified));
    let (own, others): (Vec<_>, Vec<_>) = files.iter().partition(|file| {
        projects
            .iter()
            .any(|project| format.is_filed_under(&file.path, project))
    });
    let mut sessions = read_share(format, &own);
    sessions.extend(read_share(format, &others));
    sessions
}

fn read_share(
    format: &dyn TranscriptFormat,
    newest_first: &[&TranscriptFile],
) -> Vec<RecentSession> {
    let mut sessions = Vec::new();
    let (mut bytes, mut runs) = (0, 0);
    for file in newest_first.iter().take(FILES_PER_SHARE) {
        if bytes >= BYTES_PER_SHARE || runs >= RUNS_PER_SHARE {
            break;
        }
        let mut reader = SessionReader::new(format, file);
        // What was read before an error still counts.
        let _ = reader.read_both_ends(file, &mut bytes);
        runs += reader.session.runs.len();
        sessions.push(reader.session);
    }
    sessions
}

struct SessionReader {
    session: RecentSession,
    /// The time of the latest row that had one, and at first that of the file.
    time: Timestamp,
    latest_believable: Timestamp,
    turn: OpenTurn,
    /// Whether the model has yet to give the first reply of a session that began in the usual way.
    is_opening: bool,
    new_session_subject: &'static str,
}

/// What has begun and not yet ended.
#[derive(Default)]
struct OpenTurn {
    judge: RunJudge,
    prompt: Option<Timestamp>,
    calls: HashMap<String, Occasion>,
}

impl SessionReader {
    fn new(format: &dyn TranscriptFormat, file: &TranscriptFile) -> Self {
        let now = Timestamp::now();
        Self {
            session: RecentSession {
                file: file.path.clone(),
                ..RecentSession::default()
            },
            time: file.modified.unwrap_or_default().min(now),
            latest_believable: now + CLOCK_TOLERANCE,
            turn: OpenTurn::default(),
            is_opening: true,
            new_session_subject: format.new_session_subject(),
        }
    }

    /// Adds to `total` the bytes that it reads.
    fn read_both_ends(&mut self, source: &TranscriptFile, total: &mut u64) -> io::Result<()> {
        let file = File::open(&source.path)?;
        *total += source.bytes.min(HEAD_BYTES + TAIL_BYTES);
        if source.bytes <= HEAD_BYTES + TAIL_BYTES {
            return self.read_range(&file, 0..source.bytes);
        }
        self.read_range(&file, 0..HEAD_BYTES)?;
        // The runs in the part that is skipped may have been sound, so only those of the opening still count.
        let is_of_opening =
            |run: &TimedRun| event_kind(&run.record.event) == EventKind::SessionStart;
        self.session.runs.retain(is_of_opening);
        (self.turn, self.is_opening) = (OpenTurn::default(), false);
        self.read_range(&file, source.bytes - TAIL_BYTES..source.bytes)
    }

    /// Reads the lines that lie wholly within these bytes.
    fn read_range(&mut self, mut file: &File, bytes: Range<u64>) -> io::Result<()> {
        file.seek(SeekFrom::Start(bytes.start))?;
        let mut input = BufReader::with_capacity(BUFFER_BYTES, file.take(bytes.end - bytes.start));
        if bytes.start > 0 {
            input.skip_until(b'\n')?;
        }
        let mut reader = RowReader::with_activity();
        visit_lines(&mut input, u64::MAX, |line| {
            if let Ok(row) = line.and_then(|line| reader.read(line)) {
                self.add_row(row);
            }
        })
    }

    fn add_row(&mut self, row: TranscriptRow) {
        if let Some(time) = row.time.filter(|time| *time <= self.latest_believable) {
            self.time = time;
            self.session.started = Some(self.session.started.map_or(time, |first| first.min(time)));
        }
        if self.session.start_dir.is_none() {
            self.session.start_dir = row.working_dir;
        }
        for run in self.turn.judge.add_row(&row.kind, row.hooks) {
            if let Some(result) = run.result {
                let run = TimedRun {
                    time: self.time,
                    result,
                    record: run.record,
                };
                push_bounded(&mut self.session.runs, run);
            }
        }
        // A subagent's session and prompt have events of their own.
        if row.is_sidechain {
            self.is_opening = false;
        } else if matches!(row.kind, RowKind::Reply(_)) {
            self.add_reply();
        }
        for activity in row.activity {
            self.add_activity(activity);
        }
    }

    /// A reply shows that the hooks before it have let the session start and the prompt through.
    fn add_reply(&mut self) {
        let opened = self.session.started.filter(|_| self.is_opening);
        self.is_opening = false;
        for (kind, subject, started) in [
            (OccasionKind::NewSession, self.new_session_subject, opened),
            (OccasionKind::Prompt, "", self.turn.prompt.take()),
        ] {
            if let Some(started) = started {
                let occasion = Occasion {
                    kind,
                    subject: subject.into(),
                    started,
                };
                push_bounded(&mut self.session.occasions, occasion);
            }
        }
    }

    fn add_activity(&mut self, activity: Activity) {
        match activity {
            Activity::UserPrompt => {
                self.turn.prompt = Some(self.time);
                self.turn.calls.clear();
            }
            Activity::HostCommand => (self.turn.prompt, self.is_opening) = (None, false),
            Activity::CallStarted { id, tool } => {
                let call = Occasion {
                    kind: OccasionKind::ToolCall,
                    subject: tool,
                    started: self.time,
                };
                self.turn.calls.insert(id, call);
            }
            Activity::HooksPassed(event) => {
                let occasion = Occasion {
                    kind: OccasionKind::Event(event),
                    subject: String::new(),
                    started: self.time,
                };
                push_bounded(&mut self.session.occasions, occasion);
            }
            Activity::CallSucceeded { id } => {
                if let Some(call) = self.turn.calls.remove(&id) {
                    push_bounded(&mut self.session.occasions, call);
                }
            }
        }
    }
}

/// When the list is full, its older half goes.
fn push_bounded<T>(list: &mut Vec<T>, item: T) {
    if list.len() == MAX_RECORDS {
        list.drain(..MAX_RECORDS / 2);
    }
    list.push(item);
}
