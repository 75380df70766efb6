//! The options of a shell, as `set` or the shell's own command line gives them.

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct ShellOptions {
    /// `None` where they leave `errexit` as it is.
    pub exits_on_error: Option<bool>,
    /// It is a login shell or an interactive one, which reads the user's start-up files.
    pub reads_profile: bool,
    /// Other words follow the options.
    pub has_operands: bool,
}

impl ShellOptions {
    /// `None` is a word that is not known, and that may switch `errexit` off.
    pub fn parse(words: &[Option<&str>]) -> Self {
        let mut options = Self::default();
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            let Some(word) = word else {
                return Self {
                    exits_on_error: Some(false),
                    has_operands: true,
                    ..options
                };
            };
            let letters = word.strip_prefix(['-', '+']).unwrap_or_default();
            if letters.is_empty() || letters == "-" {
                return Self {
                    has_operands: true,
                    ..options
                };
            }
            if letters.starts_with('-') {
                options.reads_profile |= word == "--login";
                if matches!(word, "--rcfile" | "--init-file") {
                    words.next();
                }
                continue;
            }
            let is_on = word.starts_with('-');
            for letter in letters.chars() {
                match letter {
                    'e' => options.exits_on_error = Some(is_on),
                    'l' | 'i' => options.reads_profile |= is_on,
                    'o' | 'O' => match words.next() {
                        Some(Some("errexit")) => options.exits_on_error = Some(is_on),
                        Some(None) => options.exits_on_error = Some(false),
                        _ => {}
                    },
                    _ => {}
                }
            }
        }
        options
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
