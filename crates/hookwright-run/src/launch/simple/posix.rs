//! One simple command in sh or bash: `NAME=value` prefixes, quotes, `$NAME`, `${NAME}`, `${NAME:-word}` and `~`.

use hookwright_protocol::Os;

use super::command::{DirectCommand, split_name};
use crate::runtime::Environment;

/// The keywords and built-in commands of dash and bash.
const KEYWORDS_AND_BUILTINS: &str = ". : alias bg bind break builtin caller case cd chdir command compgen complete compopt \
    continue coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for \
    function getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray \
    readonly return select set shift shopt source suspend test then time times trap true type typeset ulimit umask \
    unalias unset until wait while";

/// The variables that a shell sets by itself, besides those that start with `BASH`.
const SHELL_SET_VARIABLES: &str = "_ COMP_WORDBREAKS DIRSTACK EPOCHREALTIME EPOCHSECONDS EUID GROUPS HISTCMD HOSTNAME \
    HOSTTYPE IFS LINENO MACHTYPE OLDPWD OPTERR OPTIND OSTYPE POSIXLY_CORRECT PPID PS1 PS2 PS4 PWD RANDOM SECONDS SHELL SHELLOPTS SHLVL \
    SRANDOM TERM UID";

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_set_by_shell(variable: &str) -> bool {
    variable.starts_with("BASH") || is_listed(SHELL_SET_VARIABLES, variable)
}

pub(super) fn parse(text: &str, environment: &Environment) -> Option<DirectCommand> {
    let mut parser = DirectCommandParser {
        rest: text,
        environment,
        command: DirectCommand::default(),
        word: None,
        assigning: false,
    };
    while !parser.rest.is_empty() {
        if parser.command.words.is_empty() {
            parser.command.length_of_words = parser.rest.len();
        }
        parser.word_or_assignment()?;
        parser.rest = parser.rest.trim_start_matches([' ', '\t']);
    }
    let program = parser.command.words.first()?;
    (!is_listed(KEYWORDS_AND_BUILTINS, program)
        && !program.starts_with('%')
        && !program.contains("+="))
    .then_some(parser.command)
}

struct DirectCommandParser<'a> {
    rest: &'a str,
    environment: &'a Environment,
    command: DirectCommand,
    /// The word being read. An empty variable makes none, and a pair of quotes makes an empty one.
    word: Option<String>,
    assigning: bool,
}

impl DirectCommandParser<'_> {
    fn word_or_assignment(&mut self) -> Option<()> {
        let assignment = if self.command.words.is_empty() {
            split_name(self.rest).and_then(|(name, after)| Some((name, after.strip_prefix('=')?)))
        } else {
            None
        };
        self.assigning = assignment.is_some();
        self.rest = assignment.map_or(self.rest, |(_, value)| value);
        self.tilde()?;
        self.until_blank()?;
        match (assignment, self.word.take()) {
            (Some((name, _)), _) if is_set_by_shell(name) && name != "TERM" => return None,
            (Some((name, _)), value) => self
                .command
                .variables
                .push((name.to_owned(), value.unwrap_or_default())),
            // After a word that came to nothing, `A=1` would be a program's name.
            (None, None) if self.command.words.is_empty() => return None,
            (None, word) => self.command.words.extend(word),
        }
        Some(())
    }

    fn tilde(&mut self) -> Option<()> {
        if self.eat("~") {
            if !self.rest.is_empty() && !self.rest.starts_with(['/', ' ', '\t']) {
                return None;
            }
            let home = self.value_of("HOME").filter(|home| !home.is_empty())?;
            self.push(&home);
        }
        Some(())
    }

    fn until_blank(&mut self) -> Option<()> {
        while let Some(c) = self.next() {
            match c {
                ' ' | '\t' => break,
                '\'' => {
                    let (quoted, after) = self.rest.split_once('\'')?;
                    self.push(quoted);
                    self.rest = after;
                }
                '"' => self.double_quoted()?,
                '\\' => {
                    let escaped = self.next().filter(|c| *c != '\n')?;
                    self.push_char(escaped);
                }
                '$' => {
                    let value = self.expansion()?;
                    self.split_fields(&value)?;
                }
                '=' | ':' if self.rest.starts_with('~') => return None,
                _ if is_plain(c) || c == '~' => self.push_char(c),
                _ => return None,
            }
        }
        Some(())
    }

    fn double_quoted(&mut self) -> Option<()> {
        self.push("");
        loop {
            match self.next()? {
                '"' => return Some(()),
                '`' => return None,
                '$' => {
                    let value = self.expansion()?;
                    self.push(&value);
                }
                '\\' if self.rest.starts_with('\n') => return None,
                '\\' if self.rest.starts_with(['$', '`', '"', '\\']) => {
                    let escaped = self.next()?;
                    self.push_char(escaped);
                }
                c => self.push_char(c),
            }
        }
    }

    /// The value of what follows a `$`.
    fn expansion(&mut self) -> Option<String> {
        let braced = self.eat("{");
        let (name, after) = split_name(self.rest)?;
        self.rest = after;
        let value = self.value_of(name)?;
        if !braced || self.eat("}") {
            return Some(value);
        }
        if !self.eat(":-") {
            return None;
        }
        let mut default = String::new();
        loop {
            match self.next()? {
                '}' => return Some(if value.is_empty() { default } else { value }),
                // One level is what hooks use, and it bounds the recursion.
                '$' if !self.rest.split('}').next()?.contains(":-") => {
                    default += &self.expansion()?
                }
                c if is_plain(c) => default.push(c),
                _ => return None,
            }
        }
    }

    fn value_of(&self, name: &str) -> Option<String> {
        // dash and bash disagree on whether one prefix sees another.
        let is_unsure = self.assigning
            && self
                .command
                .variables
                .iter()
                .any(|(assigned, _)| assigned == name);
        match self.environment.var(name) {
            _ if is_unsure || is_set_by_shell(name) => None,
            // Git Bash converts the paths in these.
            _ if self.environment.os() == Os::Windows
                && matches!(name, "PATH" | "TMP" | "TEMP") =>
            {
                None
            }
            Some(value) => value.to_str().map(str::to_owned),
            None => (name != "PATH").then(String::new),
        }
    }

    /// Adds the value of an unquoted variable, which the shell splits at blanks and then reads as a pattern.
    fn split_fields(&mut self, value: &str) -> Option<()> {
        for c in value.chars() {
            match c {
                _ if self.assigning => self.push_char(c),
                '*' | '?' | '[' | '\\' => return None,
                ' ' | '\t' | '\n' => self.command.words.extend(self.word.take()),
                _ => self.push_char(c),
            }
        }
        Some(())
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let Some(after) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = after;
        true
    }

    fn push(&mut self, text: &str) {
        self.word.get_or_insert_default().push_str(text);
    }

    fn push_char(&mut self, c: char) {
        self.word.get_or_insert_default().push(c);
    }
}

/// Whether no shell gives `c` a meaning outside quotes.
fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || "/._-+=:,@%".contains(c)
        || !(c.is_ascii() || c.is_whitespace() || c.is_control())
}

#[cfg(test)]
mod tests {
    use super::*;

    const VARIABLES: [(&str, &str); 4] = [
        ("HOME", "/h o"),
        ("R", "/my plug"),
        ("G", "*"),
        ("S", " x  y "),
    ];

    fn simple(text: &str) -> Option<DirectCommand> {
        parse(text, &Environment::new(Os::Linux, &VARIABLES))
    }

    #[test]
    fn the_usual_shapes_need_no_shell() {
        let command =
            simple(r#"A=1 B=$R python3 "${R}/a.py" "$R"/b ~/c "${NO:-${R}}" '$R' $NO "" $R"#)
                .unwrap();
        assert_eq!(
            command.variables,
            [("A".into(), "1".into()), ("B".into(), "/my plug".into())]
        );
        assert_eq!(
            command.words,
            [
                "python3",
                "/my plug/a.py",
                "/my plug/b",
                "/h o/c",
                "/my plug",
                "$R",
                "",
                "/my",
                "plug"
            ]
        );
    }

    #[test]
    fn anything_more_is_left_to_the_shell() {
        let texts = "a|b,a;b,a &,a >f,a $(b),a `b`,a *,a $G,a {b},a #b,a\nb,a 'b,cd x,echo x,A=1,a $1,a $PWD,a ~x,! a,[ a ]";
        for text in texts.split(',') {
            assert_eq!(simple(text), None, "{text}");
        }
    }

    #[cfg(unix)]
    proptest::proptest! {
        #[test]
        fn the_words_are_those_that_sh_gives(text in r#"([a=:/~é ]|\$[RSN]|\$\{[RSN](:-a|:-\$S)?\}|\\[a $"]|'[a $\\]{0,2}'|"(a| |\$[RSN]|\\[a$"\\]){0,3}"){0,8}"#) {
            if let Some(simple) = simple(&format!("a {text}")) {
                let mut sh = std::process::Command::new("/bin/sh");
                let printed = sh.env_clear().envs(VARIABLES).arg("-c").arg(format!("printf '<%s>' a {text}")).output()?;
                let expected = format!("<{}>", simple.words.join("><"));
                proptest::prop_assert_eq!(String::from_utf8_lossy(&printed.stdout), expected);
            }
        }
    }
}
