//! One simple command in PowerShell or cmd.exe: a runtime or a path, and words that are bare or wholly quoted.

use hookwright_protocol::{Dialect, Runtime};

use super::command::{DirectCommand, split_name};
use crate::runtime::Environment;

pub(super) fn parse(
    text: &str,
    dialect: Dialect,
    environment: &Environment,
) -> Option<DirectCommand> {
    let is_powershell = dialect == Dialect::Pwsh;
    let called = if is_powershell {
        text.strip_prefix("& ")
    } else {
        None
    };
    let mut rest = called.unwrap_or(text).trim_start();
    let mut words = Vec::new();
    while !rest.is_empty() {
        let quote = rest
            .chars()
            .next()
            .filter(|c| *c == '"' || (*c == '\'' && is_powershell));
        let (raw, after) = match quote {
            Some(quote) => rest[1..].split_once(quote)?,
            None => rest.split_at(rest.find(' ').unwrap_or(rest.len())),
        };
        let is_whole_word = after.is_empty() || after.starts_with(' ');
        if !is_whole_word
            || raw.contains(|c: char| c.is_control() || ('\u{2013}'..='\u{201e}').contains(&c))
        {
            return None;
        }
        let word = if quote == Some('\'') {
            raw.to_owned()
        } else {
            expand(raw, quote.is_some(), dialect, environment)?
        };
        // Versions of PowerShell disagree on how to pass these on.
        if word.is_empty() || word.contains('"') || (quote.is_some() && word.ends_with('\\')) {
            return None;
        }
        words.push(word);
        rest = after.trim_start_matches(' ');
    }
    // Any other name may be a cmdlet, an alias or a built-in, and a lone string is only printed.
    let program = words.first()?;
    let is_string = is_powershell && called.is_none() && text.starts_with(['"', '\'']);
    let is_program = Runtime::from_program(program).is_some() || program.contains(['/', '\\']);
    (is_program && !is_string).then_some(DirectCommand {
        variables: Vec::new(),
        words,
        length_of_words: text.len(),
    })
}

fn expand(raw: &str, quoted: bool, dialect: Dialect, environment: &Environment) -> Option<String> {
    let mut word = String::new();
    let mut rest = raw;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let (name, after) = match (c, dialect) {
            ('%', Dialect::Cmd) => rest.split_once('%')?,
            ('$', Dialect::Pwsh) => match rest.strip_prefix("{env:") {
                Some(open) => open.split_once('}')?,
                None => split_name(rest.strip_prefix("env:")?)
                    .filter(|(_, after)| !after.starts_with([':', '?']))?,
            },
            ('`', Dialect::Pwsh) => return None,
            _ if quoted || c.is_alphanumeric() || "/\\._-+=:".contains(c) => {
                word.push(c);
                continue;
            }
            _ => return None,
        };
        let value = environment.var_str(name)?;
        // Outside quotes, cmd.exe reads a value as more of the command, and PowerShell reads `.x` as a property.
        let is_reread = if dialect == Dialect::Cmd {
            value.contains([' ', '&', '^', '('])
        } else {
            after.starts_with('.')
        };
        if is_reread && !quoted {
            return None;
        }
        word.push_str(value);
        rest = after;
    }
    Some(word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use hookwright_protocol::Os;

    fn words(text: &str, dialect: Dialect) -> Option<String> {
        Some(
            parse(
                text,
                dialect,
                &Environment::new(Os::Windows, &[("R", r"C:\my plug")]),
            )?
            .words
            .join("|"),
        )
    }

    #[test]
    fn a_runtime_or_a_path_needs_no_shell() {
        let read = words(r#"python3 "${env:R}/a.py" $env:R\b '$c d'"#, Dialect::Pwsh);
        assert_eq!(read.unwrap(), r"python3|C:\my plug/a.py|C:\my plug\b|$c d");
        assert_eq!(
            words(r#"& "$env:R\x.ps1" -A"#, Dialect::Pwsh).unwrap(),
            r"C:\my plug\x.ps1|-A"
        );
        assert_eq!(
            words(r#""%R%\x.cmd" a"#, Dialect::Cmd).unwrap(),
            r"C:\my plug\x.cmd|a"
        );
    }

    #[test]
    fn anything_more_is_left_to_the_shell() {
        for text in [
            "echo a",
            "node $x",
            "node a;b",
            "node a,b",
            "node \"a\"b",
            "node a`b",
            "'a/b'",
            "node (a)",
        ] {
            assert_eq!(words(text, Dialect::Pwsh), None, "{text}");
        }
        assert_eq!(words(r"node %R%\x.js", Dialect::Cmd), None);
    }
}
