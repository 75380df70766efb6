//! The programs that every Unix has, as far as they carry a hook's input, output or paths.

use hookwright_protocol::Os;

use crate::analysis::behaviour::comparison::WorkKind;
use crate::analysis::behaviour::place::Place;
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::text::{last_name, normalise_path, parent_path};
use crate::analysis::behaviour::value::Value;

/// They print what they make of their input, and complain only of their arguments.
const FILTERS: [&str; 13] = [
    "grep", "egrep", "sed", "awk", "tr", "cut", "head", "tail", "sort", "uniq", "wc", "base64",
    "xargs",
];
/// They print nothing when all goes well.
const QUIET_TOOLS: [&str; 8] = ["touch", "rm", "mv", "cp", "chmod", "sleep", "ln", "rmdir"];

impl Reader<'_> {
    /// Returns the exit code. `None` if it is no such program.
    pub fn standard_tool(
        &mut self,
        name: &str,
        arguments: &[Value],
        place: &Place,
    ) -> Option<Value> {
        let is_operand = |word: &&Value| !word.spelt().starts_with('-');
        let operands: Vec<_> = arguments.iter().filter(is_operand).collect();
        let has = |option: &str| {
            arguments
                .iter()
                .any(|word| word.known_text() == Some(option))
        };
        let output = match (name, &operands[..]) {
            ("jq", _) => {
                self.note_work(WorkKind::Runs, place);
                return Some(self.jq(arguments, place));
            }
            ("cat", []) | ("tee", _) => self.drain_stdin(place),
            ("cat", [file]) if file.known_text() == Some("/dev/stdin") => self.drain_stdin(place),
            ("head", _)
                if has("-c")
                    && operands.len() == 1
                    && matches!(self.store.get(self.streams.stdin), Value::Stdin) =>
            {
                self.drain_stdin(place)
            }
            ("dirname", [path]) => path.map_text(parent_path),
            ("basename", [path]) => path.map_text(last_name),
            ("realpath" | "cygpath", [path]) => path.map_text(normalise_path),
            ("readlink", [path]) if has("-f") => path.map_text(normalise_path),
            ("uname", []) if arguments.is_empty() || has("-s") => Value::text(match self.os() {
                Os::Windows => "MINGW64_NT-10.0",
                Os::Macos => "Darwin",
                Os::Linux => "Linux",
            }),
            ("git", [command])
                if command.known_text() == Some("rev-parse")
                    && has("--show-toplevel")
                    && self.process.shell.folder.is_none() =>
            {
                Value::text(normalise_path(
                    &self.context.inventory.project.to_string_lossy(),
                ))
            }
            ("mkdir", _) => {
                operands
                    .iter()
                    .for_each(|folder| self.note_new_folder(folder, place));
                return Some(Value::Unknown);
            }
            _ if QUIET_TOOLS.contains(&name) => return Some(Value::Unknown),
            _ if FILTERS.contains(&name) || matches!(name, "cat" | "date") => {
                return Some(self.filter(name, arguments, &operands, place));
            }
            _ => return None,
        };
        self.print(self.streams.stdout, &output, place);
        Some(Value::number(0))
    }

    /// Reads stdin to its end.
    pub fn drain_stdin(&mut self, place: &Place) -> Value {
        let text = self.read_stdin(false, place);
        if matches!(text, Value::Stdin) && self.streams.stdin == self.hook_stdin {
            self.store.set(self.hook_stdin, Value::Null);
        }
        text
    }

    fn filter(
        &mut self,
        name: &str,
        arguments: &[Value],
        operands: &[&Value],
        place: &Place,
    ) -> Value {
        let mut input = self.store.get(self.streams.stdin).clone();
        if self.streams.stdin == self.hook_stdin {
            let reads_it = operands.len() <= 1
                && !matches!(name, "cat" | "date")
                && matches!(input, Value::Stdin);
            input = if reads_it {
                self.read_stdin(false, place)
            } else {
                Value::Unknown
            };
        }
        if name.ends_with("grep")
            && let Some(pattern) = operands.first()
        {
            self.note_path_test(&input, pattern, place);
        }
        let result = Value::derived_from(arguments.iter().chain([&input]));
        if result.is_from_input() {
            self.note_work(WorkKind::Inspects, place);
        }
        let is_quiet = name.ends_with("grep")
            && arguments.iter().any(|word| {
                word.known_text()
                    .is_some_and(|word| word.starts_with('-') && word.contains('q'))
            });
        if !is_quiet {
            self.print_unknown_to(self.streams.stdout, &result, place);
        }
        result
    }
}
