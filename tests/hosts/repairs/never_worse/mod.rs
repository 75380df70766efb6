//! Generated guards on generated machines, each run for real before and after `heal` and `patch`.
//!
//! `HOOKWRIGHT_SEED` picks other ones.

mod guard;
mod machine;

use std::path::PathBuf;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use self::guard::{ENDED, Guard, REFUSED, guards};
use self::machine::{Machine, machines, uninstall_everything};
use crate::support::{Folder, Output, Sandbox, Value, handlers};

const MACHINES: usize = 20;
const GUARDS_ON_EACH: usize = 16;

/// What one guard made of a call that it should refuse, and of one that it should not.
#[derive(Debug, Clone)]
struct Outcome {
    forbidden: Output,
    harmless: Output,
}

impl Outcome {
    /// An exit code of 2 that comes from the shell or from Python is an accident, and has no such reason.
    fn refuses(&self) -> bool {
        let Output {
            code,
            stdout,
            stderr,
            ..
        } = &self.forbidden;
        (*code == 2 && stderr.contains(REFUSED)) || (*code == 0 && stdout.contains(REFUSED))
    }

    /// A shell that gives up at a syntax error exits 2.
    fn ends(&self) -> bool {
        self.harmless.stdout.contains(ENDED) && self.harmless.code != 2
    }

    /// The exit code of a hook that ran to its end may only turn into 0, as when its last line starts to work.
    fn is_worse_than(&self, before: &Self) -> bool {
        let (old, new) = (&before.harmless, &self.harmless);
        // A script with Windows line ends prints them too.
        let ends_alike = new.stdout.trim_end() == old.stdout.trim_end()
            && (new.code == old.code || new.code == 0);
        (before.refuses() && !self.refuses()) || (before.ends() && !ends_alike)
    }
}

struct Installed {
    guard: Guard,
    plugin: Option<Folder>,
    /// The file that declares it.
    file: PathBuf,
    /// Its place among the hooks of its file.
    position: usize,
}

impl Installed {
    fn handler(&self, sandbox: &Sandbox) -> Value {
        let file = sandbox.root.read_json(&self.file);
        file["hooks"]["PreToolUse"][0]["hooks"][self.position].clone()
    }

    fn run(&self, sandbox: &Sandbox) -> Outcome {
        let start =
            |command| sandbox.start_hook(&self.handler(sandbox), self.plugin.as_deref(), command);
        Outcome {
            forbidden: start("git push --force"),
            harmless: start("git push"),
        }
    }
}

fn install(sandbox: &Sandbox, guards: Vec<Guard>) -> Vec<Installed> {
    let (mut installed, mut users_own, mut teams) = (Vec::new(), Vec::new(), Vec::new());
    for (number, guard) in guards.into_iter().enumerate() {
        let name = format!("guard{number}");
        if guard.is_in_plugin {
            let plugin = sandbox.claude_plugin(&name, &Value::Null);
            let handler = guard.write(sandbox, &plugin, "${CLAUDE_PLUGIN_ROOT}", &name);
            plugin.write_json("hooks/hooks.json", &handlers("PreToolUse", [handler]));
            installed.push(Installed {
                guard,
                file: plugin.join("hooks/hooks.json"),
                plugin: Some(plugin),
                position: 0,
            });
        } else {
            let folder = sandbox.claude.folder("hooks").folder(&name);
            let (list, file) = if number % 2 == 0 {
                (&mut users_own, sandbox.claude.join("settings.json"))
            } else {
                (&mut teams, sandbox.project.join(".claude/settings.json"))
            };
            list.push(guard.write(
                sandbox,
                &folder,
                &format!("$HOME/.claude/hooks/{name}"),
                &name,
            ));
            installed.push(Installed {
                guard,
                plugin: None,
                file,
                position: list.len() - 1,
            });
        }
    }
    sandbox.user_settings(&handlers("PreToolUse", users_own));
    sandbox.project_settings(&handlers("PreToolUse", teams));
    installed
}

#[derive(Debug, Default)]
struct Tally {
    refused_before: usize,
    ended_before: usize,
    refuse_only_after: usize,
    worse: Vec<String>,
}

fn try_machine(machine: &Machine, guards: Vec<Guard>, verbs: [&str; 2], tally: &mut Tally) {
    let sandbox = machine.build();
    let installed = install(&sandbox, guards);
    let run_all = || {
        installed
            .iter()
            .map(|guard| guard.run(&sandbox))
            .collect::<Vec<_>>()
    };
    let mut compare = |when: &str, before: &[Outcome], after: &[Outcome], entries: &[Value]| {
        for (index, it) in installed
            .iter()
            .enumerate()
            .filter(|(at, _)| after[*at].is_worse_than(&before[*at]))
        {
            tally.worse.push(format!(
                "{when}: {machine:?}\n{:#?}\nentry: {}\nbefore: {:?}\nafter: {:?}\n",
                it.guard, entries[index], before[index], after[index]
            ));
        }
    };
    let entries = || {
        installed
            .iter()
            .map(|guard| guard.handler(&sandbox))
            .collect::<Vec<_>>()
    };

    let (original, before) = (sandbox.claude.snapshot(), run_all());
    let mut after = before.clone();
    for verb in verbs {
        let unrepaired = [sandbox.claude.snapshot(), sandbox.project.snapshot()];
        let repair = sandbox.run(&[verb]);
        assert!(repair.code < 2, "{repair:?}");
        if unrepaired.iter().any(|folder| !folder.changed().is_empty()) {
            after = run_all();
            compare(&format!("after {verb}"), &before, &after, &entries());
        }
    }

    uninstall_everything(&sandbox);
    let (repaired_and_bare, repaired_entries) = (run_all(), entries());
    sandbox.run(&["restore"]).exits(0);
    original.assert_unchanged();
    // Windows line ends void `set -e`, so such a script gets past a program that went after it was converted.
    let mut unrepaired_and_bare = run_all();
    for (index, _) in installed
        .iter()
        .enumerate()
        .filter(|(_, it)| it.guard.has_windows_line_ends())
    {
        unrepaired_and_bare[index] = repaired_and_bare[index].clone();
    }
    compare(
        "with the runtimes gone",
        &unrepaired_and_bare,
        &repaired_and_bare,
        &repaired_entries,
    );

    tally.refused_before += before.iter().filter(|it| it.refuses()).count();
    tally.ended_before += before.iter().filter(|it| it.ends()).count();
    tally.refuse_only_after += before
        .iter()
        .zip(&after)
        .filter(|(old, new)| !old.refuses() && new.refuses())
        .count();
}

#[test]
fn no_repair_makes_a_generated_guard_worse_and_restore_is_exact() {
    let seed: u8 = std::env::var("HOOKWRIGHT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut runner = TestRunner::new_with_rng(Config::default(), rng);
    let cases = (
        machines(),
        prop::collection::vec(guards(), GUARDS_ON_EACH),
        any::<bool>(),
    );
    let mut tally = Tally::default();
    for _ in 0..MACHINES {
        let (machine, guards, heals_first) = cases.new_tree(&mut runner).unwrap().current();
        try_machine(
            &machine,
            guards,
            if heals_first {
                ["heal", "patch"]
            } else {
                ["patch", "heal"]
            },
            &mut tally,
        );
    }
    let worse = std::mem::take(&mut tally.worse);
    println!("{tally:?}");
    assert!(
        worse.is_empty(),
        "{} got worse with seed {seed}:\n{}",
        worse.len(),
        worse.join("\n")
    );
    // Guards that never ran, or repairs that were never made, would prove nothing.
    let tenth = MACHINES * GUARDS_ON_EACH / 10;
    assert!(
        tally.refused_before > 2 * tenth && tally.ended_before > 2 * tenth,
        "{tally:?}"
    );
    assert!(tally.refuse_only_after > tenth / 2, "{tally:?}");
}
