//! A sandbox in which a scenario takes a command out of a message and types it into a shell.

use std::ops::{Deref, DerefMut};

use regex::Regex;

use crate::support::{Output, PRODUCT, Sandbox, feed, find_tool, labels};

/// The only name by which this machine's shell finds hookwright. So a message that skips the naming fails.
const NAME: &str = "hw";

pub struct Stage {
    sandbox: Sandbox,
    /// The words of each advice that was followed.
    pub followed: Vec<&'static str>,
}

impl Deref for Stage {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Stage {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}

impl Stage {
    pub fn new() -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.project.folder(".git");
        sandbox.bin.symlink(NAME, PRODUCT);
        sandbox.set_env("HOOKWRIGHT_COMMAND", NAME);
        Self {
            sandbox,
            followed: Vec::new(),
        }
    }

    /// Runs the command that `said` advises. `words` are those around it, as one line of the sources has them.
    #[track_caller]
    pub fn follow(&mut self, said: &Output, words: &'static str) -> Output {
        self.follow_with(said, words, str::to_owned)
    }

    /// The same, where the user has to fill in a part, such as RULE.
    #[track_caller]
    pub fn follow_with(
        &mut self,
        said: &Output,
        words: &'static str,
        fill_in: impl Fn(&str) -> String,
    ) -> Output {
        let command = fill_in(&advised_command(said, words));
        self.followed.push(words);
        let output = feed(&mut self.sh(&command), "");
        assert!(output.code <= 1, "`{command}` was refused: {output:?}");
        output
    }

    /// Runs a command in a terminal.
    pub fn in_terminal(&self, arguments: &str, typed: &str) -> Output {
        let mut script = self.command(find_tool("script").unwrap());
        script.args([
            "--quiet",
            "--command",
            &format!("{NAME} {arguments}"),
            "/dev/null",
        ]);
        feed(script.env("NO_COLOR", "1"), typed)
    }

    #[track_caller]
    pub fn assert_no_findings(&self) {
        assert_eq!(labels(&self.status()), [""; 0]);
    }
}

#[track_caller]
fn advised_command(said: &Output, words: &str) -> String {
    let placeholder = Regex::new(r"\\\{\w*\\\}").unwrap();
    let pattern = |text: &str| {
        let escaped = regex::escape(text).replace(' ', r"\s+");
        placeholder.replace_all(&escaped, r"[^`\n]*?").into_owned()
    };
    let (before, after) = words.split_once("hookwright ").unwrap();
    let whole = format!("{}({NAME} ){}", pattern(before), pattern(after));
    let text = format!("{}\n{}", said.stdout, said.stderr);
    let Some(found) = Regex::new(&whole).unwrap().captures(&text) else {
        panic!("expected {words:?}, naming the command as `{NAME}`, in {said:?}");
    };
    let rest = &text[found.get(1).unwrap().start()..];
    let end = Regex::new(r"`|\. |\n").unwrap().find(rest).unwrap();
    rest[..end.start()].into()
}
