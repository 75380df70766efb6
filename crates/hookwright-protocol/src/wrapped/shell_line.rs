//! An entry as one line for a shell, for the hosts that have no exec form.

use super::escape::escape_with_extra;
use super::{OriginalCommand, WrappedCommand, is_launcher};
use crate::{Dialect, HostName, Os, posix_quote};

/// Gemini pastes this into an extension's commands and exports nothing like it, so it stays in the open.
const EXTENSION_PATH: &str = "${extensionPath}";
/// Gemini takes a shell's exit 127 for a block, and exit 1 for a warning.
const EXIT_1_IF_MISSING: &str = " || exit 1; exec ";
/// What stands around a call so that PowerShell ends with the program's exit code, and with 1 if there is no program.
const KEEP_EXIT_CODE: [&str; 2] = ["$LASTEXITCODE = 1; ", "; exit $LASTEXITCODE"];

/// After a program's name, bash makes `.sh` of this and PowerShell nothing, so that one line serves both.
pub const SH_SUFFIX_IN_BASH: &str = "${BASH:+.sh}";

impl WrappedCommand {
    /// The line that starts `launcher` with this entry in whichever shell the host uses on `os`.
    pub fn to_shell_line(&self, launcher: &str, os: Os) -> String {
        let line = format!(
            "{} {}",
            launcher_prefix(launcher, self.host, self.dialect == Some(Dialect::Pwsh), os),
            self.to_shell_args(os)
        );
        // Copilot CLI shows the reason of a hook that exits 2, and not that of one that exits 1.
        if os == Os::Windows && self.host == Some(HostName::Copilot) {
            KEEP_EXIT_CODE.join(&line)
        } else {
            line
        }
    }

    /// The part of that line which follows the launcher.
    pub fn to_shell_args(&self, os: Os) -> String {
        let also: &[char] = match (os, self.host) {
            // Git Bash rewrites arguments that look like Unix paths.
            (Os::Windows, Some(HostName::Claude)) => &['\\', '/'],
            (Os::Windows, Some(HostName::Codex) | None) => &[],
            _ => &['\\'],
        };
        let mut words: Vec<_> = self
            .option_args(also)
            .iter()
            .map(|word| quote_argument(word))
            .collect();
        let (flag, texts) = match &self.command {
            OriginalCommand::ShellForm(text) => ("-e", std::slice::from_ref(text)),
            OriginalCommand::ExecForm(program) => ("--escaped --", program.as_slice()),
        };
        let names_extension = texts
            .iter()
            .chain(&self.options.needs)
            .any(|text| text.contains(EXTENSION_PATH));
        if self.host == Some(HostName::Gemini) && names_extension {
            words.push(format!("--extension-path \"{EXTENSION_PATH}\""));
        }
        words.push(flag.to_owned());
        words.extend(
            texts
                .iter()
                .map(|text| format!("\"{}\"", escape_with_extra(text, also))),
        );
        words.join(" ")
    }

    /// Reads a line back into the launcher's path and the entry; `None` if the line does anything more.
    pub fn from_shell_line(line: &str) -> Option<(String, WrappedCommand)> {
        let (launcher, args) = parse_hookwright_command_line(line)?;
        Some((launcher, WrappedCommand::from_args(&args)?))
    }
}

/// The line that starts hookwright with arguments that need no quotes, in any shell that the host may use on `os`.
pub fn hookwright_command_line(program: &str, args: &[&str], host: HostName, os: Os) -> String {
    format!(
        "{} {}",
        launcher_prefix(program, Some(host), host == HostName::Codex, os),
        args.join(" ")
    )
}

/// The path and the arguments of a line that starts hookwright and does nothing more.
pub fn parse_hookwright_command_line(line: &str) -> Option<(String, Vec<String>)> {
    let guarded = line
        .strip_prefix("test -x ")
        .and_then(|rest| rest.split_once(EXIT_1_IF_MISSING));
    let line = guarded.map_or(line, |(_, rest)| rest);
    let [before, after] = KEEP_EXIT_CODE;
    let call = line
        .strip_prefix(before)
        .and_then(|rest| rest.strip_suffix(after));
    let line = call.unwrap_or(line);
    let mut words = split_literal_words(
        line.strip_prefix("& ")
            .or(line.strip_prefix(". "))
            .unwrap_or(line),
    )?;
    let program = words.drain(..words.len().min(1)).next()?;
    let program = Some(program.trim_end_matches(SH_SUFFIX_IN_BASH).to_owned())
        .filter(|first| is_launcher(first))?;
    let has_drive = program.as_bytes().get(1) == Some(&b':');
    Some((
        if has_drive {
            program.replace('/', "\\")
        } else {
            program
        },
        words,
    ))
}

/// The part of a line that names the launcher.
fn launcher_prefix(
    launcher: &str,
    host: Option<HostName>,
    may_be_powershell: bool,
    os: Os,
) -> String {
    match (os, host) {
        (Os::Windows, Some(HostName::Claude)) => quote_after_root(&launcher.replace('\\', "/")),
        (Os::Windows, _) => quote_after_root(launcher),
        (_, Some(HostName::Gemini)) => {
            format!("test -x {0}{EXIT_1_IF_MISSING}{0}", posix_quote(launcher))
        }
        _ if may_be_powershell => quote_after_root(launcher),
        _ => posix_quote(launcher),
    }
}

/// PowerShell only prints a word that starts with a quote, and cmd.exe has no call operator. Both run a word
/// whose quote opens after the root.
fn quote_after_root(path: &str) -> String {
    let quote = |text: &str| {
        if text.contains(['$', '`', '"', '\u{201c}', '\u{201d}', '\u{201e}']) {
            format!("'{}'", text.replace('\'', r#"'"'"'"#))
        } else {
            format!("\"{text}\"")
        }
    };
    let root = match path.as_bytes() {
        [_, b':', b'\\' | b'/', ..] => 3,
        [b'\\' | b'/', ..] => 1,
        _ => return posix_quote(path),
    };
    format!("{}{}", &path[..root], quote(&path[root..]))
}

fn quote_argument(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if is_plain {
        word.to_owned()
    } else {
        format!("\"{word}\"")
    }
}

/// The words of a line in which a shell would do nothing but remove quotes. The launcher's path may hold a variable.
fn split_literal_words(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut quote = None;
    for (at, c) in line.trim().char_indices() {
        let may_expand = words.is_empty() || line.trim()[at..].starts_with(EXTENSION_PATH);
        match (quote, c) {
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'') => (quote, word) = (Some(c), word.or(Some(String::new()))),
            (None, ' ' | '\t') => words.extend(word.take()),
            (None, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '\n' | '#' | '*' | '?') => {
                return None;
            }
            (None, '\\') if !words.is_empty() => return None,
            (None | Some('"'), '$' | '`') if !may_expand => return None,
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
