//! Fits sections of rows, and the sentences around them, into one screen.

use anstyle::Style;
use console::{measure_text_width, truncate_str};

use super::rows::{Remedy, Row};
use crate::output::terminal::{FAINT, GOOD, STRONG, WARNING, pluralise};
use crate::output::wrap::{MAX_WIDTH, terminal_width, wrap};

const MAX_LINES: usize = 40;
/// A longer cause takes its room from the plugins' names in its own row.
const MAX_CAUSE_COLUMN: usize = 32;
const MAX_CAUSE_CHARS: usize = 45;
/// A command goes on a line of its own before the plugins' names get less room than this.
const MIN_SOURCES_COLUMN: usize = 22;

pub(super) struct Section {
    pub heading: String,
    pub style: Style,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub(super) struct Screen {
    /// In order of importance, which decides whose rows are left out.
    pub sections: Vec<Section>,
    /// Lines that follow the sections, if all of them fit.
    pub if_room: Vec<String>,
    closing: Vec<String>,
    /// How many lines the caller prints after the screen.
    pub reserved: usize,
}

impl Screen {
    /// Adds a sentence below the sections.
    pub fn say(&mut self, style: Style, sentence: &str) {
        let lines = wrap(sentence).into_iter();
        self.closing
            .extend(lines.map(|line| format!("{style}{line}{style:#}")));
    }

    /// The same for a sentence with a path, which must stay in one piece. The terminal wraps it.
    pub fn say_unbroken(&mut self, style: Style, sanitised: &str) {
        self.closing.push(format!("{style}{sanitised}{style:#}"));
    }

    pub fn skip_line(&mut self) {
        self.closing.push(String::new());
    }

    pub fn render(mut self) -> String {
        let width = terminal_width();
        self.sections.retain(|section| !section.rows.is_empty());
        let all_rows = self.sections.iter().flat_map(|section| &section.rows);
        let columns = Columns::fit(width, all_rows);

        // Each section has its heading, one more line and an empty one, whatever comes before it.
        let fixed = self.reserved + height(&self.closing, width) + 3 * self.sections.len();
        let mut spare = MAX_LINES.saturating_sub(fixed);
        let mut lines = Vec::new();
        for (index, section) in self.sections.iter().enumerate() {
            // The later sections keep room for their first cause.
            let kept = (self.sections.len() - index - 1).min(spare / 2);
            let rows = columns.rows(&section.rows, spare - kept + 1);
            spare -= height(&rows, width) - 1;
            let style = section.style;
            lines.push(format!("{style}{}{style:#}", section.heading));
            lines.extend(rows);
            lines.push(String::new());
        }
        if !self.if_room.is_empty() && height(&self.if_room, width) < spare {
            lines.append(&mut self.if_room);
            lines.push(String::new());
        }
        lines.append(&mut self.closing);
        lines.join("\n") + "\n"
    }
}

/// How many lines of the terminal these take.
fn height(lines: &[String], width: usize) -> usize {
    let taken = |line: &String| measure_text_width(line).div_ceil(width).max(1);
    lines.iter().map(taken).sum()
}

struct Columns {
    width: usize,
    cause: usize,
    count: usize,
}

impl Columns {
    fn fit<'a>(width: usize, rows: impl Iterator<Item = &'a Row>) -> Self {
        let (mut cause, mut count) = (0, 1);
        for row in rows {
            cause = cause.max(measure_text_width(&row.cause));
            count = count.max(row.hooks.len().to_string().len());
        }
        Self {
            width,
            cause: cause.min(MAX_CAUSE_COLUMN).min(width * 2 / 5),
            count,
        }
    }

    /// As many rows as fit into `room` lines, and a line that counts the others.
    fn rows(&self, rows: &[Row], room: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let own = self.row(row);
            let left = rows.len() - index;
            let needed = height(&own, self.width) + usize::from(left > 1);
            if height(&lines, self.width) + needed > room {
                let causes = match index {
                    0 => pluralise(left, "cause"),
                    _ => format!("and {}", pluralise(left, "more cause")),
                };
                lines.push(format!("  {FAINT}{causes}{FAINT:#}"));
                break;
            }
            lines.extend(own);
        }
        lines
    }

    fn row(&self, row: &Row) -> Vec<String> {
        let cause = truncate_str(&row.cause, MAX_CAUSE_CHARS.min(self.width / 2), "...");
        let padding = " ".repeat(self.cause.saturating_sub(measure_text_width(&cause)));
        let count = match row.hooks.len() {
            0 => String::new(),
            count => count.to_string(),
        };
        let start = format!("  {cause}{padding}  {count:>0$} in ", self.count);
        let room = self.width.saturating_sub(measure_text_width(&start));

        let (style, remedy) = match &row.remedy {
            Remedy::None => (Style::new(), ""),
            Remedy::Patch => (GOOD, "repairable"),
            Remedy::Command(command) if measure_text_width(command) + 4 <= MAX_WIDTH => {
                (STRONG, command.as_str())
            }
            Remedy::Approve => (WARNING, "approve it"),
            Remedy::Command(_) | Remedy::ByHand => (WARNING, "by hand"),
        };
        if remedy.is_empty() {
            return vec![start + &row.sources_text(room)];
        }
        let beside = room.saturating_sub(measure_text_width(remedy) + 2);
        let is_long = remedy.len() > "repairable".len();
        let whole = measure_text_width(&row.sources_text(room));
        if is_long && beside < whole.min(MIN_SOURCES_COLUMN) {
            return vec![
                start + &row.sources_text(room),
                format!("    {style}{remedy}{style:#}"),
            ];
        }
        let sources = row.sources_text(beside);
        let gap = " ".repeat(beside.saturating_sub(measure_text_width(&sources)));
        vec![format!("{start}{sources}{gap}  {style}{remedy}{style:#}")]
    }
}
