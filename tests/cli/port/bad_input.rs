//! A file that cannot be understood is named, and never rewritten.

use super::guard;
use crate::support::{Sandbox, native};

#[test]
fn a_damaged_file_of_either_host_stops_the_port() {
    for (host, file) in [
        ("codex", ".codex/hooks.json"),
        ("copilot", ".copilot/hooks/hookwright-ported.json"),
        ("gemini", ".claude/settings.json"),
    ] {
        for text in ["{\"hooks\": {", "[]"] {
            let sandbox = Sandbox::new();
            sandbox.user_settings(&guard("exit 2"));
            sandbox.home.write(file, text);
            let before = sandbox.home.snapshot();
            sandbox
                .run(&["port", host])
                .exits(3)
                .complains(&native(file));
            before.assert_unchanged();
        }
    }
}

#[test]
fn a_host_that_takes_no_ported_hooks_is_refused_with_those_that_do() {
    for host in ["claude", "cursor", "windsurf"] {
        Sandbox::new()
            .run(&["port", host])
            .exits(3)
            .complains("codex, gemini, copilot");
    }
}
