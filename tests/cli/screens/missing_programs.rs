//! Advice installs only what this system can have, and in one step.

use crate::support::{Sandbox, hooks, json};

#[test]
#[cfg(target_os = "linux")] // The other systems have one package manager each.
fn the_command_is_that_of_a_package_manager_which_is_there() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("Stop", &["gh pr list", "prettier ."]));
    assert_eq!(sandbox.status()["install"], json!(["sudo apt install gh"]));
    sandbox.bin.remove("apt");
    assert_eq!(sandbox.status()["install"], json!([]));
    assert!(!sandbox.run(&["status", "--verbose"]).stdout.contains("apt"));
    for manager in ["pacman", "npm"] {
        sandbox.bin.script(manager, "#!/bin/sh\n");
    }
    let expected = ["npm install --global prettier", "sudo pacman -S github-cli"];
    assert_eq!(sandbox.status()["install"], json!(expected));
}

#[test]
fn a_program_of_another_system_is_not_to_be_installed() {
    let (program, cause) = if cfg!(target_os = "macos") {
        ("notify-send", "notify-send is only for Linux")
    } else {
        ("osascript", "osascript is only for macOS")
    };
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("Stop", &[&format!("{program} done")]));
    sandbox.run(&["status"]).prints(cause);
    let finding = &sandbox.status()["findings"][0];
    assert_eq!(finding["install"], json!(null));
    assert!(
        !finding["advice"]
            .as_str()
            .unwrap()
            .to_lowercase()
            .contains("install")
    );
}

#[test]
#[cfg(windows)] // Elsewhere these programs come with the system.
fn git_for_windows_stands_for_all_its_tools() {
    let mut sandbox = Sandbox::new();
    sandbox.hide_git_bash();
    sandbox.project.write("notes.txt", "");
    let notes = "${CLAUDE_PROJECT_DIR}/notes.txt";
    let exec_form = |program| json!({"command": program, "args": [notes]});
    let tools = ["cat", "rm", "tail", "bash"].map(exec_form);
    sandbox.user_settings(&crate::support::handlers("SessionEnd", tools));
    assert_eq!(
        sandbox.status()["install"],
        json!(["winget install Git.Git"])
    );
    let screen = sandbox.run(&["status"]).stdout;
    let rows = super::section(&screen, "4 hooks do not work");
    assert_eq!(rows.lines().count(), 1, "{screen}");
    assert!(
        rows.contains("Git for Windows is not installed"),
        "{screen}"
    );
}
