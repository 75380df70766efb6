//! Options that only the GNU tools have (Linux, Git for Windows), or only the BSD ones (macOS).

use hookwright_protocol::Os;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ToolFamily {
    Gnu,
    Bsd,
}

/// An option that a system's tool refuses or reads otherwise.
pub struct UnsupportedOption {
    /// Its index among the arguments, the first of which is the program.
    pub argument: usize,
    pub advice: &'static str,
}

const SED_IN_PLACE_ADVICE: &str = "Write -i.bak and remove the copy, which works everywhere.";
const STAT_ADVICE: &str = "Try both forms: stat -c %Y FILE 2>/dev/null || stat -f %m FILE.";
const DATE_ADVICE: &str = "Count in seconds from date +%s, or try both forms, joined by ||.";

/// The program, the only family that has the option, its letters, its long name, and what to do instead.
const OPTIONS: [(&str, ToolFamily, &str, &str, &str); 11] = [
    (
        "grep",
        ToolFamily::Gnu,
        "P",
        "--perl-regexp",
        "Use grep -E, or perl -ne.",
    ),
    ("date", ToolFamily::Gnu, "d", "--date", DATE_ADVICE),
    ("date", ToolFamily::Bsd, "vj", "", DATE_ADVICE),
    ("stat", ToolFamily::Gnu, "c", "--format", STAT_ADVICE),
    ("stat", ToolFamily::Gnu, "", "--printf", STAT_ADVICE),
    (
        "sed",
        ToolFamily::Gnu,
        "z",
        "--in-place",
        "Use perl -pi -e, which is the same everywhere.",
    ),
    (
        "xargs",
        ToolFamily::Gnu,
        "d",
        "--delimiter",
        r"Use tr '\n' '\0' | xargs -0.",
    ),
    ("du", ToolFamily::Gnu, "b", "--bytes", "Use wc -c."),
    (
        "cp",
        ToolFamily::Gnu,
        "",
        "--parents",
        "Make the folder with mkdir -p first.",
    ),
    (
        "realpath",
        ToolFamily::Gnu,
        "m",
        "--relative-to",
        "Use cd and pwd -P.",
    ),
    (
        "find",
        ToolFamily::Gnu,
        "",
        "-printf",
        "Use -print, or -exec.",
    ),
];

/// The first option among `arguments` that this system's tool does not take. `None` is a word that is not known.
pub fn find_unsupported_option(os: Os, arguments: &[Option<&str>]) -> Option<UnsupportedOption> {
    let family = if os == Os::Macos {
        ToolFamily::Bsd
    } else {
        ToolFamily::Gnu
    };
    let program = (*arguments.first()?)?;
    if program == "sed"
        && family == ToolFamily::Bsd
        && let Some(argument) = find_gnu_pattern(arguments)
    {
        let advice = r"Use sed -E, and write + for \+.";
        return Some(UnsupportedOption { argument, advice });
    }
    let options = arguments
        .iter()
        .enumerate()
        .skip(1)
        .take_while(|(_, word)| **word != Some("--"));
    options
        .filter_map(|(index, word)| Some((index, (*word)?)))
        .find_map(|(argument, word)| {
            let next = arguments.get(argument + 1).copied().flatten();
            let advice = advice_by_operand(family, program, word, next)
                .or_else(|| advice_by_name(family, program, word))?;
            Some(UnsupportedOption { argument, advice })
        })
}

/// A script for sed with `\+`, which only GNU's takes for "one or more".
fn find_gnu_pattern(arguments: &[Option<&str>]) -> Option<usize> {
    let is_extended = |word: &&str| word.starts_with('-') && word.contains(['E', 'r']);
    if arguments.iter().flatten().any(is_extended) {
        return None;
    }
    arguments
        .iter()
        .position(|word| word.is_some_and(|word| word.replace(r"\\", "").contains(r"\+")))
}

fn advice_by_name(family: ToolFamily, program: &str, word: &str) -> Option<&'static str> {
    // Only letters that take no value can stand before another in one word.
    let letter = word.strip_prefix('-').and_then(|rest| match program {
        "grep" => rest
            .trim_start_matches(|c| "EFGHILRchilnoqrsvwx".contains(c))
            .chars()
            .next(),
        "date" | "stat" | "du" => rest.trim_start_matches(['u', 'L', 's']).chars().next(),
        _ => rest.chars().next(),
    });
    let name = word.split('=').next().unwrap_or(word);
    let (.., advice) = OPTIONS
        .iter()
        .find(|(tool, only_family, letters, long, _)| {
            let is_match = letter.is_some_and(|letter| letters.contains(letter))
                || (name == *long && !long.is_empty());
            *tool == program && *only_family != family && is_match
        })?;
    Some(advice)
}

/// Options that both families have, and follow with different things.
fn advice_by_operand(
    family: ToolFamily,
    program: &str,
    word: &str,
    next: Option<&str>,
) -> Option<&'static str> {
    let is_suffix = |next: &str| next.is_empty() || next.starts_with('.');
    match (program, word, family) {
        ("sed", "-i", ToolFamily::Bsd) if !next.is_some_and(is_suffix) => Some(SED_IN_PLACE_ADVICE),
        ("sed", "-i", ToolFamily::Gnu) if next == Some("") => Some(SED_IN_PLACE_ADVICE),
        ("stat", _, ToolFamily::Gnu) if word.starts_with("-f%") => Some(STAT_ADVICE),
        ("stat", "-f", ToolFamily::Gnu) if next?.starts_with('%') => Some(STAT_ADVICE),
        ("head", "-n" | "-c", ToolFamily::Bsd) if next?.starts_with('-') => {
            Some("Use sed '$d' to drop the last line.")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_refuses_only_the_others_options() {
        for (line, on_macos, on_linux) in [
            ("sed -i s/a/b/ f", true, false),
            ("sed -i  s/a/b/ f", false, true),
            ("sed -i.bak s/a/b/ f", false, false),
            (r"sed -n s/a\+/b/p", true, false),
            (r"sed -nE s/a\+/b/p", false, false),
            ("grep -oP x", true, false),
            ("grep -eP", false, false),
            ("grep -- -P", false, false),
            ("date -u -v-1d", false, true),
            ("date --date=now", true, false),
            ("date -Idate", false, false),
            ("stat -f%m f", false, true),
            ("stat -c %Y f", true, false),
            ("head -n -1", true, false),
            ("find . -depth -name x", false, false),
        ] {
            let words: Vec<_> = line.split(' ').map(Some).collect();
            let refuses = |os| find_unsupported_option(os, &words).is_some();
            assert_eq!(
                (refuses(Os::Macos), refuses(Os::Linux)),
                (on_macos, on_linux),
                "{line}"
            );
        }
    }
}
