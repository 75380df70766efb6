//! Finds the script among an interpreter's arguments. Python and dash exit 2 when it is missing, which blocks.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::machine::{Finder, Runtime};

/// The position of the file that must exist; `None` if there is none, or in doubt.
pub(super) fn script(runtime: Runtime, args: &[OsString], finder: &Finder) -> Option<usize> {
    let texts: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let words: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
    match runtime {
        Runtime::Python => after_options(&words, "cm", "WX", &["--check-hash-based-pycs"]),
        // bash also looks on PATH.
        Runtime::Bash => after_options(&words, "cs", "oO", &["--rcfile", "--init-file"])
            .filter(|at| !finder.environment().path().iter().any(|entry| entry.join(words[*at]).is_file())),
        Runtime::Node => node_script(&words),
        Runtime::Pwsh => {
            let at =
                words.iter().position(|word| abbreviates(word, "-file") || abbreviates(word, "-command"))?;
            (abbreviates(words[at], "-file") && *words.get(at + 1)? != "-").then_some(at + 1)
        }
    }
}

/// Skips options. A letter of `inline` means that there is no script, and one of `valued` takes a value.
fn after_options(words: &[&str], inline: &str, valued: &str, long_valued: &[&str]) -> Option<usize> {
    let mut at = 0;
    loop {
        let word = *words.get(at)?;
        at += 1;
        match word.strip_prefix(['-', '+']) {
            None => return Some(at - 1),
            Some("") => return None,
            Some("-") => return (at < words.len()).then_some(at),
            Some(long) if long.starts_with('-') => at += usize::from(long_valued.contains(&word)),
            Some(letters) => {
                match letters.char_indices().find(|(_, c)| inline.contains(*c) || valued.contains(*c)) {
                    Some((_, letter)) if inline.contains(letter) => return None,
                    Some((index, _)) => at += usize::from(index + 1 == letters.len()),
                    None => {}
                }
            }
        }
    }
}

/// node has too many options to know which take a value, and finds `x.js` for `x`: only a full name counts.
fn node_script(words: &[&str]) -> Option<usize> {
    let valued = ["--require", "--import", "--loader", "--experimental-loader"];
    let at = after_options(words, "ep", "rC", &valued)?;
    let has_no_script = words[..at]
        .iter()
        .any(|word| ["--eval", "--print", "--test", "--run"].iter().any(|flag| word.starts_with(flag)));
    let is_full_name = Path::new(words[at])
        .extension()
        .is_some_and(|end| ["js", "mjs", "cjs", "ts", "mts"].iter().any(|known| end == *known));
    (is_full_name && !has_no_script).then_some(at)
}

/// PowerShell takes any prefix of a flag, in any case.
fn abbreviates(word: &str, flag: &str) -> bool {
    word.len() > 1 && flag.starts_with(&word.to_ascii_lowercase())
}

/// Whether PowerShell is given text with `-Command`, which would lose the exit code.
pub(super) fn runs_powershell_text(args: &[OsString]) -> bool {
    let is = |arg: &OsString, flag| abbreviates(&arg.to_string_lossy(), flag);
    let mut from_flag = args.iter().skip_while(|arg| !is(arg, "-file") && !is(arg, "-command"));
    from_flag.next().is_some_and(|flag| is(flag, "-command"))
        && from_flag.next().is_some_and(|text| text != "-")
}

/// Whether `arg` picks a version for Python's Windows launcher, as in `py -3.11`.
pub(super) fn is_python_selector(arg: &OsStr) -> bool {
    arg.to_str().is_some_and(|arg| arg.starts_with("-3") || arg.starts_with("-V:"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::{Environment, Os};

    #[test]
    fn the_script_is_found_behind_the_options() {
        let finder = Finder::fresh(Environment::new(Os::Linux, &[]), Vec::new());
        for (runtime, args, expected) in [
            (Runtime::Python, "-3 -I -X utf8 -Wignore a.py -c", Some(5)),
            (Runtime::Python, "-Ic a.py", None),
            (Runtime::Python, "-m a", None),
            (Runtime::Python, "- a.py", None),
            (Runtime::Bash, "--norc -euo pipefail a.sh", Some(3)),
            (Runtime::Bash, "-lc a.sh", None),
            (Runtime::Node, "--no-warnings -r b.js a.mjs", Some(3)),
            (Runtime::Node, "--eval a.js", None),
            (Runtime::Node, "--title x a.js", None),
            (Runtime::Pwsh, "-NoProfile -f a.ps1", Some(2)),
            (Runtime::Pwsh, "-c x -File a.ps1", None),
        ] {
            let words: Vec<OsString> = args.split(' ').map(OsString::from).collect();
            assert_eq!(script(runtime, &words, &finder), expected, "{args}");
        }
    }
}
