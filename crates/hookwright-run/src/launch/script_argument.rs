//! Finds the script among an interpreter's arguments. Python and dash exit 2 when it is missing, which blocks.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use hookwright_protocol::Runtime;

use super::powershell;
use crate::runtime::{Environment, RuntimeFinder, ShellOptions};

/// The position of the file that must exist; `None` if there is none, or in doubt.
pub(super) fn script_index(
    runtime: Runtime,
    args: &[OsString],
    finder: &RuntimeFinder,
) -> Option<usize> {
    let texts: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let words: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
    match runtime {
        Runtime::Python if matches!(words.first(), Some(&("--version" | "--help"))) => None,
        Runtime::Python => first_operand_index(&words, "cmVh", "WX", &["--check-hash-based-pycs"]),
        Runtime::Bash => shell_script_index(&words, finder.environment()),
        Runtime::Node => node_script_index(&words),
        Runtime::Pwsh => powershell::script_index(&words),
    }
}

fn shell_script_index(words: &[&str], environment: &Environment) -> Option<usize> {
    let known_words: Vec<_> = words.iter().copied().map(Some).collect();
    let options = ShellOptions::parse(&known_words);
    if options.runs_no_script || options.has_unknown_long_option {
        return None;
    }
    let index = options.operands_start?;
    let reads_start_up_files = options.reads_profile || environment.var("BASH_ENV").is_some();
    // bash also looks on PATH, and a start-up file may change that and the working directory.
    let script = Path::new(words.get(index)?);
    let may_lie_elsewhere = reads_start_up_files
        || environment
            .path_entries()
            .iter()
            .any(|entry| entry.join(script).is_file());
    (script.is_absolute() || !may_lie_elsewhere).then_some(index)
}

/// Skips options. A letter of `inline` means that there is no script, and one of `valued` takes a value.
fn first_operand_index(
    words: &[&str],
    inline: &str,
    valued: &str,
    long_valued: &[&str],
) -> Option<usize> {
    let mut index = 0;
    loop {
        let word = *words.get(index)?;
        index += 1;
        match word.strip_prefix(['-', '+']) {
            None => return Some(index - 1),
            Some("") => return None,
            Some("-") => return (index < words.len()).then_some(index),
            Some(long) if long.starts_with('-') => {
                index += usize::from(long_valued.contains(&word))
            }
            Some(letters) => {
                match letters
                    .char_indices()
                    .find(|(_, c)| inline.contains(*c) || valued.contains(*c))
                {
                    Some((_, letter)) if inline.contains(letter) => return None,
                    Some((offset, _)) => index += usize::from(offset + 1 == letters.len()),
                    None => {}
                }
            }
        }
    }
}

/// node has too many options to know which take a value, and finds `x.js` for `x`: only a full name counts.
fn node_script_index(words: &[&str]) -> Option<usize> {
    let valued = ["--require", "--import", "--loader", "--experimental-loader"];
    let index = first_operand_index(words, "epvh", "rC", &valued)?;
    // A loader may find `x.ts` for `x.js`.
    let doubtful = [
        "--eval",
        "--print",
        "--test",
        "--run",
        "--version",
        "--import",
        "--loader",
        "--experimental-loader",
    ];
    let has_no_script = words[..index]
        .iter()
        .any(|word| doubtful.iter().any(|flag| word.starts_with(flag)));
    let may_be_a_value = index + 1 < words.len()
        && words[..index]
            .last()
            .is_some_and(|flag| flag.starts_with("--") && !flag.contains('='));
    let is_full_name = Path::new(words[index]).extension().is_some_and(|end| {
        ["js", "mjs", "cjs", "ts", "mts"]
            .iter()
            .any(|known| end == *known)
    });
    (is_full_name && !has_no_script && !may_be_a_value).then_some(index)
}

/// Whether `arg` picks a version for Python's Windows launcher, as in `py -3.11`.
pub(super) fn is_python_selector(arg: &OsStr) -> bool {
    arg.to_str()
        .is_some_and(|arg| arg.starts_with("-3") || arg.starts_with("-V:"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use hookwright_protocol::Os;

    #[test]
    fn the_script_is_found_behind_the_options() {
        let finder = RuntimeFinder::uncached(Environment::new(Os::Linux, &[]), Vec::new());
        for (runtime, args, expected) in [
            (Runtime::Python, "-3 -I -X utf8 -Wignore a.py -c", Some(5)),
            (Runtime::Python, "-Ic a.py", None),
            (Runtime::Python, "-m a", None),
            (Runtime::Python, "- a.py", None),
            (Runtime::Bash, "--norc -euo pipefail a.sh", Some(3)),
            (Runtime::Python, "-V a.py", None),
            (Runtime::Bash, "-ox pipefail a.sh", Some(2)),
            (
                Runtime::Bash,
                "-oO pipefail extglob +o errexit -- a.sh",
                Some(6),
            ),
            (Runtime::Bash, "-oc pipefail a.sh", None),
            (Runtime::Bash, "-l a.sh", None),
            (Runtime::Node, "--title a.js b.js", None),
            (Runtime::Pwsh, "a.ps1 -f b", None),
            (Runtime::Pwsh, "-wd x -File a.ps1", None),
            (Runtime::Bash, "-lc a.sh", None),
            (Runtime::Node, "--no-warnings -r b.js a.mjs", Some(3)),
            (Runtime::Node, "--eval a.js", None),
            (Runtime::Node, "--title x a.js", None),
            (Runtime::Pwsh, "-NoProfile -f a.ps1", Some(2)),
            (Runtime::Pwsh, "-c x -File a.ps1", None),
        ] {
            let words: Vec<OsString> = args.split(' ').map(OsString::from).collect();
            assert_eq!(script_index(runtime, &words, &finder), expected, "{args}");
        }
    }
}
