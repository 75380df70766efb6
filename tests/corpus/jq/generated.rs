//! Generated filters and regular expressions, judged by jq 1.6, 1.7 and 1.8. Where those differ, any is right.
//!
//! `HOOKWRIGHT_JQ_SEEDS=100..150` tries other seeds, and `--nocapture` shows the counts.

use std::env;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::generate::{GRAMMAR, Generator};
use crate::support::{Output, Sandbox, feed, find_tool, json};

const CASES_PER_SEED: usize = 200;

const PAYLOADS: [&str; 3] = [
    r#"{"tool_name": "Bash", "cwd": "/home/jo/my app", "prompt": "Déploie 日本語 🔥\nnow", "duration_ms": 1250,
        "cost": 0.0123, "ratio": 2.50, "id": 1767323045678901234, "numbers": [3, 1, 2, 1],
        "tool_input": {"command": "git commit -m \"it's\" && rm -rf /tmp/x\n", "file_path": "/a/b.rs", "description": null},
        "todos": [{"status": "done", "a": 2}, {"status": "open", "a": 1}, {"status": "done"}]}"#,
    r#"{"tool_name": "MultiEdit", "cwd": "C:\\Users\\Jo", "prompt": "", "duration_ms": 86399999, "cost": 1e-7,
        "ratio": -0.25, "id": 7, "numbers": [0.5, -2], "todos": [{"status": null}], "a": {"b": [false]},
        "tool_input": {"command": "ls", "file_path": "src/é e.rs", "edits": [{"old_string": "a", "new_string": ""}]}}"#,
    r#"{"tool_name": "Read", "cwd": "/", "prompt": "a, b", "duration_ms": 0, "cost": 3, "ratio": 100, "id": 0,
        "numbers": [], "todos": [], "tool_input": {"file_path": ".env"}}"#,
];

const TEXTS: [&str; 12] = [
    "git push --force origin main",
    "git push --force-with-lease",
    "cd /tmp\nrm -rf / ; echo done\n",
    "cat .env\n",
    "echo 'a]b' > $HOME/.env.local | tee -a {x}",
    "sudo\tRM  -Rf\r\n*.*",
    "C:\\Users\\Jo Né\\.ssh\\id_rsa",
    "git commit -m \"한글 日本 🔥\"",
    "Straße STRASSE Écoles ٣\u{a0}42",
    "sleep 100 # wait",
    "e",
    "",
];

struct Comparison {
    sandbox: Sandbox,
    /// The one that the built-in jq follows comes first.
    real: [PathBuf; 3],
    answered: usize,
    failed_alike: usize,
    loud: Vec<String>,
    different: Vec<String>,
}

impl Comparison {
    fn new() -> Comparison {
        let default = || env::home_dir().unwrap().join(".cache/hookwright-lab");
        let lab = env::var_os("HOOKWRIGHT_LAB").map_or_else(default, PathBuf::from);
        let real = [
            lab.join("jq-1.7/bin/jq"),
            lab.join("jq-1.8/bin/jq"),
            find_tool("jq").unwrap_or_default(),
        ];
        assert!(
            real.iter().all(|jq| jq.is_file()),
            "this test needs three real jqs: run `cargo xtask lab hosts`"
        );
        let mut sandbox = Sandbox::new();
        sandbox.set_env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
        Comparison {
            sandbox,
            real,
            answered: 0,
            failed_alike: 0,
            loud: Vec::new(),
            different: Vec::new(),
        }
    }

    /// Within limits, since jq fills the memory on some empty matches.
    fn ask(&self, jq: &Path, args: &[&str], input: &str) -> Output {
        let bounded = "ulimit -c 0; ulimit -v 600000; ulimit -t 3; exec \"$@\"";
        feed(
            self.sandbox
                .command("/bin/sh")
                .args(["-c", bounded, "sh"])
                .arg(jq)
                .args(args),
            input,
        )
    }

    fn judge(&mut self, args: &[&str], input: &str) {
        let ours = self.ask(
            env!("CARGO_BIN_EXE_hookwright").as_ref(),
            &[&["jq"], args].concat(),
            input,
        );
        let mut report = format!("{}\non {input:.24}\nbuilt in: {ours:?}", args.join(" "));
        let is_refused = ours.code == 3;
        for jq in &self.real {
            let theirs = self.ask(jq, args, input);
            if !is_refused && (theirs.code, &theirs.stdout) == (ours.code, &ours.stdout) {
                *(if ours.code == 5 {
                    &mut self.failed_alike
                } else {
                    &mut self.answered
                }) += 1;
                return;
            }
            report += &format!("\nreal: {theirs:?}");
        }
        if is_refused && !ours.stderr.is_empty() {
            self.loud.push(report)
        } else {
            self.different.push(report)
        }
    }

    fn conclude(self, what: &str) {
        let Comparison {
            answered,
            failed_alike,
            loud,
            different,
            ..
        } = self;
        let total = answered + failed_alike + loud.len() + different.len();
        let counts = format!(
            "{total} {what}: {answered} answered alike, {failed_alike} failed alike, {} refused, {} different",
            loud.len(),
            different.len()
        );
        #[expect(clippy::print_stdout, reason = "the documentation quotes these counts")]
        {
            println!("{}\n{counts}", loud.join("\n\n"));
        }
        assert!(different.is_empty(), "{}\n{counts}", different.join("\n\n"));
        assert!(
            loud.len() * 50 < total && answered * 3 > total * 2,
            "too few answers in {counts}"
        );
    }
}

fn seeds() -> Range<u64> {
    let range = env::var("HOOKWRIGHT_JQ_SEEDS").unwrap_or_else(|_| "0..5".to_owned());
    let (from, to) = range
        .split_once("..")
        .expect("HOOKWRIGHT_JQ_SEEDS is a range, such as 100..150");
    from.parse().unwrap()..to.parse().unwrap()
}

#[test]
fn generated_filters_agree() {
    let mut comparison = Comparison::new();
    for mut generator in seeds().map(Generator::new) {
        for _ in 0..CASES_PER_SEED {
            let depth = 2 + generator.below(2);
            let filter = format!(". as $in | {}", generator.make("filter", depth));
            let flags = ["-c", "-c", "-c", "-r", "-e", "-jS", "-ac", "--tab"][generator.below(8)];
            comparison.judge(
                &[flags, &filter],
                PAYLOADS[generator.below(4) % PAYLOADS.len()],
            );
        }
    }
    comparison.conclude("filters");
}

#[test]
fn generated_regular_expressions_agree() {
    let mut comparison = Comparison::new();
    let texts = json!(TEXTS).to_string();
    for mut generator in seeds().map(Generator::new) {
        for _ in 0..CASES_PER_SEED {
            let depth = 1 + generator.below(4);
            let (regex, search) = (generator.make("regex", depth), generator.make("search", 0));
            comparison.judge(
                &["-c", "--arg", "re", &regex, &format!(".[] | [{search}]")],
                &texts,
            );
        }
    }
    comparison.conclude("regular expressions");
}

#[test]
fn every_built_in_is_among_those_compared() {
    let is_in_name = |sign: char| sign.is_ascii_alphanumeric() || "_@".contains(sign);
    let compared: Vec<&str> = [GRAMMAR, super::IDIOMS]
        .iter()
        .flat_map(|text| text.split(|sign| !is_in_name(sign)))
        .collect();
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src/jq/builtins");
    let sources: String = folder
        .read_dir()
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    // A definition in jq, a call of one of the two macros, or a tuple in a table.
    let definition = r#"(?m)(?:^def |(?:function|unary)!\(\s*"|^ {8}\(\s*")([\w@]+)"#;
    let definition = regex::Regex::new(definition).unwrap();
    let names: Vec<&str> = definition
        .captures_iter(&sources)
        .map(|found| found.get(1).unwrap().as_str())
        .collect();
    assert!(names.len() > 200, "{names:?}");
    let missing: Vec<_> = names
        .iter()
        .filter(|name| !name.starts_with('_') && !compared.contains(name))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}
