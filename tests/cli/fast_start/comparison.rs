//! Runs one command with and without `--fast-start`, and compares what was started.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hookwright_protocol::posix_quote;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{Output, Sandbox, feed};

/// The launcher's own variable, and those in which a shell keeps count of itself.
const NEVER_COMPARED: [&str; 4] = ["PYTHONIOENCODING", "_", "OLDPWD", "SHLVL"];

/// A program that passes for Python and node when probed. Otherwise it prints how it was started, and refuses.
pub fn reporter(tag: &str) -> String {
    format!(
        r#"#!/bin/sh
case "$*" in
--version) echo v22.1.0; exit ;;
*"'-ok '"*) echo hookwright-ok 3.12.1; exit ;;
esac
case $0 in ./*) self=$PWD/${{0#./}} ;; *) self=$0 ;; esac
printf '%s\0' started '{tag}' "$self" "$(pwd -P)" "$(cat)" "$@"
/usr/bin/env
exit 2
"#
    )
}

/// What a [`reporter`] printed.
#[derive(Debug)]
pub struct Started {
    pub tag: String,
    /// Its path, its folder, its input and its arguments.
    pub words: Vec<String>,
    pub variables: BTreeMap<String, String>,
}

impl Started {
    pub fn read(output: &Output) -> Option<Started> {
        let (_, report) = output.stdout.split_once("started\0")?;
        let (words, variables) = report.rsplit_once('\0')?;
        let mut words = words.split('\0').map(String::from);
        let pairs = variables.lines().filter_map(|line| line.split_once('='));
        Some(Started {
            tag: words.next()?,
            words: words.collect(),
            variables: pairs
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        })
    }
}

/// The differences that a tool's page in the manual admits.
#[derive(Clone, Copy, Default)]
pub struct Differences {
    /// The names of variables. One that ends in `*` stands for all that begin so.
    pub variables: &'static [&'static str],
    /// The entries of PATH that only the tool adds, by a part of their text.
    pub path_entries: &'static [&'static str],
}

/// What both ways did.
pub struct Compared {
    /// The tag of the program that was started, if any was.
    pub tag: Option<String>,
    /// The launcher's account of its decisions.
    pub log: String,
}

impl Compared {
    pub fn skipped(&self, detour: &str) -> bool {
        self.log.contains(&format!("skipping {detour}"))
    }

    #[track_caller]
    pub fn assert_skipped(&self, detour: &str, tag: &str) {
        assert!(self.skipped(detour), "{}", self.log);
        assert_eq!(self.tag.as_deref(), Some(tag), "{}", self.log);
    }

    #[track_caller]
    pub fn assert_went_through(&self, detour: &str, reason: &str) {
        let line = format!("going through {detour}: {reason}");
        assert!(self.log.contains(&line), "{line}, in {}", self.log);
    }
}

/// Runs `text` in the launcher, with its decisions on stderr.
pub fn launch(sandbox: &Sandbox, folder: &Path, options: &[&str], text: &str) -> Output {
    let mut launcher =
        sandbox.hookwright(&[&["run", "--dialect", "sh"], options, &["-c", text]].concat());
    feed(
        launcher.current_dir(folder).env("HOOKWRIGHT_DEBUG", "1"),
        "the payload",
    )
}

/// Panics unless the launcher starts what a shell would, with the same arguments, input, folder and variables.
///
/// Where the shell's way starts nothing, the launcher must do what it does without the option.
#[track_caller]
pub fn compare(sandbox: &Sandbox, folder: &Path, text: &str, admitted: Differences) -> Compared {
    // The fast way goes first, since a tool may change its files as it runs.
    let fast = launch(sandbox, folder, &["--fast-start"], text);
    let mut shell = sandbox.sh(text);
    let mut slow = feed(
        shell.current_dir(folder).env("HOOKWRIGHT_DEBUG", "1"),
        "the payload",
    );
    if Started::read(&slow).is_none() && Started::read(&fast).is_some() {
        assert!(!fast.stderr.contains("skipping"), "{fast:?}\n{slow:?}");
        slow = launch(sandbox, folder, &[], text);
        let tags = [&fast, &slow].map(|it| Started::read(it).map(|started| started.tag));
        assert_eq!(tags[0], tags[1], "{text}");
        return Compared {
            tag: None,
            log: fast.stderr,
        };
    }
    let context = format!("{text}\n{}\n{}", fast.stderr, slow.stderr);
    let [by_launcher, by_shell] = [&fast, &slow].map(|output| {
        let started = Started::read(output)?;
        Some((
            started.tag,
            started.words,
            comparable(started.variables, admitted),
        ))
    });
    match (&by_launcher, &by_shell) {
        (Some(fast_start), Some(slow_start)) => {
            assert_eq!(fast_start.0, slow_start.0, "{context}");
            assert_eq!(fast_start.1, slow_start.1, "{context}");
            let names = BTreeSet::from_iter(fast_start.2.keys().chain(slow_start.2.keys()));
            let pairs = names
                .into_iter()
                .map(|name| (name, fast_start.2.get(name), slow_start.2.get(name)));
            let different: Vec<_> = pairs.filter(|(_, fast, slow)| fast != slow).collect();
            assert!(different.is_empty(), "{different:#?}\n{context}");
            assert_eq!(fast.code, slow.code, "{context}");
        }
        (None, None) => {}
        _ => panic!("only the slow way started the program: {context}"),
    }
    Compared {
        tag: by_shell.map(|(tag, ..)| tag),
        log: fast.stderr,
    }
}

fn comparable(
    mut variables: BTreeMap<String, String>,
    admitted: Differences,
) -> BTreeMap<String, String> {
    let fits = |name: &str, pattern: &&str| match pattern.strip_suffix('*') {
        Some(beginning) => name.starts_with(beginning),
        None => name == *pattern,
    };
    variables.retain(|name, _| {
        let mut patterns = NEVER_COMPARED.iter().chain(admitted.variables);
        !patterns.any(|pattern| fits(name, pattern))
    });
    if let Some(path) = variables.get_mut("PATH") {
        let is_compared = |entry: &&str| !admitted.path_entries.iter().any(|it| entry.contains(it));
        *path = Vec::from_iter(path.split(':').filter(is_compared)).join(":");
    }
    variables
}

/// Any arguments, quoted for a shell.
pub fn arguments() -> impl Strategy<Value = String> {
    let word = prop_oneof!["[ -~é한\t\n]{0,6}", "--?[a-z]{1,7}", Just("--".to_owned())];
    prop::collection::vec(word, 0..4).prop_map(|words| {
        let quoted: Vec<_> = words.iter().map(|word| posix_quote(word)).collect();
        quoted.join(" ")
    })
}

/// Runs `test` on this many values, the same ones each time unless `HOOKWRIGHT_SEED` picks others.
pub fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let seed = std::env::var("HOOKWRIGHT_SEED").ok();
    let mut runner = TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed.and_then(|seed| seed.parse().ok()).unwrap_or(1)),
        failure_persistence: None,
        max_shrink_iters: 8,
        ..Config::default()
    });
    let outcome = runner.run(&strategy, |value| {
        test(value);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

/// Puts a folder at the front of the sandbox's PATH.
pub fn put_first_on_path(sandbox: &mut Sandbox, folder: &Path) {
    let path = sandbox.environment["PATH"].to_str().unwrap();
    let path = format!("{}:{path}", folder.display());
    sandbox.set_env("PATH", path);
}
