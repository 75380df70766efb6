//! Reads the `#!` line that names a script's interpreter.

use hookwright_protocol::program_name;

/// The interpreter that a script asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shebang {
    pub program: String,
    pub args: Vec<String>,
    /// Whether the line goes through `env`, which looks `program` up on PATH.
    pub via_env: bool,
}

impl Shebang {
    /// Reads the start of a script, with or without a BOM and Windows line ends.
    pub fn parse(script: &[u8]) -> Option<Shebang> {
        Some(Shebang::parse_with_variables(script)?.0)
    }

    /// Also gives the variables that `env -S NAME=value program` sets.
    pub fn parse_with_variables(script: &[u8]) -> Option<(Shebang, Vec<(String, String)>)> {
        let script = script.strip_prefix("\u{feff}".as_bytes()).unwrap_or(script);
        let line = script
            .strip_prefix(b"#!")?
            .split(|byte| matches!(byte, b'\n' | b'\r'))
            .next()?;
        let mut words = split_words(&String::from_utf8_lossy(line)).into_iter();
        let mut program = words.next()?;
        let via_env = program_name(&program) == "env";
        let mut variables = Vec::new();
        if via_env {
            program = after_env(&mut words, &mut variables)?;
        }
        Some((
            Shebang {
                program,
                args: words.collect(),
                via_env,
            },
            variables,
        ))
    }
}

/// Skips the options of `env`, collects its variables, and gives the program that it starts.
fn after_env(
    words: &mut impl Iterator<Item = String>,
    variables: &mut Vec<(String, String)>,
) -> Option<String> {
    loop {
        let word = words.next()?;
        let word = word
            .strip_prefix("-S")
            .or(word.strip_prefix("--split-string="))
            .unwrap_or(&word);
        if matches!(word, "-u" | "-C" | "-P") {
            words.next();
        } else if word.is_empty() || word.starts_with('-') {
            continue;
        } else if let Some((name, value)) = word.split_once('=') {
            variables.push((name.to_owned(), value.to_owned()));
        } else {
            return Some(word.to_owned());
        }
    }
}

fn split_words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    for c in line.chars() {
        match (quote, c) {
            (None, ' ' | '\t') => words.extend(word.take()),
            // A lone apostrophe belongs to a path such as /home/o'neil.
            (None, '"' | '\'') if line.matches(c).count().is_multiple_of(2) => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(script: &str) -> Option<String> {
        let shebang = Shebang::parse(script.as_bytes())?;
        Some(format!(
            "{} {:?} {}",
            shebang.program, shebang.args, shebang.via_env
        ))
    }

    #[test]
    fn shebangs_are_read_as_people_save_them() {
        assert_eq!(
            read("\u{feff}#! /bin/bash -e\r\nx").unwrap(),
            r#"/bin/bash ["-e"] false"#
        );
        assert_eq!(read("#!/usr/bin/env python3").unwrap(), "python3 [] true");
        assert_eq!(
            read("#!/usr/bin/env -S A=1 uv run 'a b'\n").unwrap(),
            r#"uv ["run", "a b"] true"#
        );
        assert_eq!(
            read("#!/home/o'neil/python\n").unwrap(),
            "/home/o'neil/python [] false"
        );
        assert_eq!(
            [read("echo"), read("#!\n"), read("#!/usr/bin/env\n")],
            [None, None, None]
        );
    }
}
