//! Parses the options of a POSIX shell, as `set` or the shell's own command line gives them.

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ShellOptions {
    /// Whether they switch `errexit` on or off. `None` where they leave it as it is.
    pub exits_on_error: Option<bool>,
    /// The shell is a login shell or an interactive one, which reads the user's start-up files.
    pub reads_profile: bool,
    /// The shell takes its commands from an argument or from stdin (`-c`, `-s`), and not from a script.
    pub runs_no_script: bool,
    /// One of the long options is not known here, and may take a value or keep the shell from running anything.
    pub has_unknown_long_option: bool,
    /// The index at which the operands start. `None` if the words hold only options, and no `--`.
    pub operands_start: Option<usize>,
}

impl ShellOptions {
    /// `None` stands for a word that is not known. It ends the options, and may switch `errexit` off.
    pub fn parse(words: &[Option<&str>]) -> Self {
        let mut options = Self::default();
        let mut words = words.iter().copied().enumerate();
        while let Some((index, word)) = words.next() {
            match word {
                Some("--" | "-") => {
                    options.operands_start = Some(index + 1);
                    break;
                }
                Some("--login") => options.reads_profile = true,
                Some("--rcfile" | "--init-file") => {
                    words.next();
                }
                Some("--norc" | "--noprofile" | "--posix" | "--noediting" | "--verbose") => {}
                Some(word) if word.starts_with("--") => options.has_unknown_long_option = true,
                Some(word) if word.starts_with(['-', '+']) => {
                    options.add_letters(word, words.by_ref().map(|(_, value)| value));
                }
                Some(_) => {
                    options.operands_start = Some(index);
                    break;
                }
                None => {
                    options.exits_on_error = Some(false);
                    options.operands_start = Some(index);
                    break;
                }
            }
        }
        options
    }

    /// Applies a word such as `-euo`. Each `o` takes one of `values`, wherever it stands among the letters.
    fn add_letters<'a>(&mut self, word: &str, mut values: impl Iterator<Item = Option<&'a str>>) {
        let is_on = word.starts_with('-');
        for letter in word.chars() {
            match letter {
                'e' => self.exits_on_error = Some(is_on),
                'l' | 'i' => self.reads_profile = true,
                'c' | 's' => self.runs_no_script = true,
                'o' | 'O' => match values.next() {
                    Some(Some("errexit")) => self.exits_on_error = Some(is_on),
                    Some(None) => self.exits_on_error = Some(false),
                    _ => {}
                },
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> ShellOptions {
        ShellOptions::parse(
            &line
                .split(' ')
                .map(|word| (word != "?").then_some(word))
                .collect::<Vec<_>>(),
        )
    }

    #[test]
    fn the_sign_says_whether_errexit_is_on() {
        for (line, expected) in [
            ("-e", Some(true)),
            ("-euo pipefail", Some(true)),
            ("-o nounset -o errexit", Some(true)),
            ("+o errexit", Some(false)),
            ("-e +uo errexit", Some(false)),
            ("-e ?", Some(false)),
            ("-o pipefail", None),
            ("-- -e", None),
            ("errexit -e", None),
            ("--noprofile", None),
        ] {
            assert_eq!(read(line).exits_on_error, expected, "{line}");
        }
    }

    #[test]
    fn a_login_or_interactive_shell_reads_a_profile() {
        for line in [
            "-lc",
            "-l -c",
            "--login -c",
            "-ic",
            "--rcfile x -i",
            "-o pipefail -l",
        ] {
            assert!(read(line).reads_profile, "{line}");
        }
        for line in ["-c", "-o pipefail -c", "x.sh -l"] {
            assert!(!read(line).reads_profile, "{line}");
        }
    }
}
