//! Reads PowerShell's arguments, so that they mean the same to whichever PowerShell gets them.

use std::ffi::OsString;

use hookwright_protocol::program_name;

use crate::runtime::powershell::KEEP_EXIT_CODE;

/// The options that take a value, each with its shortest abbreviation.
const OPTIONS_WITH_VALUE: [(&str, &str); 13] = [
    ("configurationfile", "config"),
    ("configurationname", "config"),
    ("custompipename", "cus"),
    ("ep", "ep"),
    ("executionpolicy", "ex"),
    ("if", "if"),
    ("inputformat", "inp"),
    ("of", "of"),
    ("outputformat", "o"),
    ("psconsolefile", "ps"),
    ("settingsfile", "set"),
    ("version", "v"),
    ("windowstyle", "w"),
];
const ENCODED_COMMAND_OPTIONS: [(&str, &str); 4] = [
    ("encodedcommand", "e"),
    ("ec", "ec"),
    ("commandwithargs", "commandw"),
    ("cwa", "cwa"),
];
const WORKING_DIRECTORY_OPTIONS: [(&str, &str); 2] = [("workingdirectory", "wo"), ("wd", "wd")];

/// What PowerShell is to run, and the position of its first word. All that follows is not PowerShell's to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Operand {
    File(usize),
    Command(usize),
    /// A file to `pwsh`, and a command to `powershell`.
    Bare(usize),
}

/// The option that `word` is, in lower case.
fn option_name(word: &str) -> Option<String> {
    let name = word.strip_prefix("--").or(word.strip_prefix(['-', '/']))?;
    (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic()))
        .then(|| name.to_ascii_lowercase())
}

fn matches_option(options: &[(&str, &str)], written: &str) -> bool {
    options
        .iter()
        .any(|(whole, shortest)| whole.starts_with(written) && written.starts_with(shortest))
}

/// `None` where it reads stdin, or an encoded command.
fn find_operand(words: &[impl AsRef<str>]) -> Option<Operand> {
    let is_given = |index: usize| words.get(index).is_some_and(|word| word.as_ref() != "-");
    let mut index = 0;
    while let Some(name) = option_name(words.get(index)?.as_ref()) {
        index += 1;
        if "file".starts_with(&name) {
            return is_given(index).then_some(Operand::File(index));
        } else if "command".starts_with(&name) {
            return is_given(index).then_some(Operand::Command(index));
        } else if matches_option(&ENCODED_COMMAND_OPTIONS, &name) {
            return None;
        } else if matches_option(&OPTIONS_WITH_VALUE, &name)
            || matches_option(&WORKING_DIRECTORY_OPTIONS, &name)
        {
            index += 1;
        }
    }
    (!words[index].as_ref().starts_with('-')).then_some(Operand::Bare(index))
}

/// The position of the file that must exist.
pub(super) fn script_index(words: &[&str]) -> Option<usize> {
    let Operand::File(index) = find_operand(words)? else {
        return None;
    };
    let changes_folder = words[..index]
        .iter()
        .filter_map(|word| option_name(word))
        .any(|name| matches_option(&WORKING_DIRECTORY_OPTIONS, &name));
    (!changes_folder).then_some(index)
}

/// Where `program` stands in for the PowerShell called `name`, spells out what a bare argument means to that one.
pub(super) fn disambiguate_bare_operand(name: &str, program: &str, args: &mut Vec<OsString>) {
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    if let Some(Operand::Bare(index)) = find_operand(&words)
        && program_name(name) != program_name(program)
    {
        let option = if program_name(name) == "pwsh" {
            "-File"
        } else {
            "-Command"
        };
        args.insert(index, option.into());
    }
}

/// Appends the code that keeps the exit code, which text that is given with `-Command` would lose.
pub(super) fn keep_exit_code(args: &mut Vec<OsString>) {
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    if matches!(find_operand(&words), Some(Operand::Command(_))) {
        args.push(KEEP_EXIT_CODE.into());
    }
}
