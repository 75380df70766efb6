//! A probe that says nothing about a runtime never keeps a guard from running on it.

use super::*;
use crate::support::hooks;

/// A `python3` that does `failure` when probed while `~/short` exists, and otherwise refuses the call.
fn flaky_python(folder: &Folder, name: &str, failure: &str) {
    let probed = format!("if [ -e \"$HOME/short\" ]; then {failure}; fi; echo hookwright-ok 3.12");
    folder.program(
        name,
        format!("#!/bin/sh\ncase \"$*\" in *-ok*) {probed} ;; *) exit 2 ;; esac\n"),
    );
}

fn short_of_resources() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.home.write("short", "");
    sandbox.project.write("g.py", "");
    sandbox
}

#[test]
fn a_shortage_is_neither_cached_nor_reported_and_changes_no_runtime() {
    for failure in [
        "echo 'sh: 1: Cannot fork' >&2; exit 2",
        "echo 'pyenv: fork: retry: Resource temporarily unavailable' >&2; exit 254",
        "echo MemoryError >&2; exit 1",
        "echo 'libm.so.6: cannot open shared object file: Too many open files' >&2; exit 127",
        #[cfg(unix)] // Signals.
        "kill -9 $$",
        #[cfg(unix)] // A shell's code for a child that SIGKILL ended.
        "exit 137",
    ] {
        let sandbox = short_of_resources();
        flaky_python(&sandbox.bin, "python3", failure);
        python(&sandbox.bin, "python");
        let settings = sandbox.user_settings(&hooks(
            "PreToolUse",
            &[r#"python3 "$CLAUDE_PROJECT_DIR/g.py""#],
        ));
        let before = sandbox.home.read(&settings);
        assert_eq!(
            sandbox.run(&["patch", "--format", "json"]).exits(0).json()["findings"],
            json!([])
        );
        sandbox.run(&["heal"]).exits(0);
        assert_eq!(sandbox.home.read(&settings), before, "{failure}");
        run_text(&sandbox, "", "python3 g.py").exits(2);
        run_text(&sandbox, "--supply python3", "true; python3 g.py").exits(2);
        sandbox.home.remove("short");
        run_text(&sandbox, "", "python3 g.py").exits(2);
        assert!(
            !sandbox
                .home
                .read(".hookwright/probes.json")
                .contains("fails"),
            "{failure}"
        );
    }
}

#[test]
fn the_only_runtime_is_started_even_if_its_probe_times_out() {
    let mut sandbox = short_of_resources();
    sandbox.set_env("HOOKWRIGHT_PROBE_SECONDS", "0.2");
    flaky_python(&sandbox.bin, "python3", "sleep 600");
    flaky_python(&sandbox.bin, "bash", "sleep 600");
    sandbox.user_settings(&hooks(
        "PreToolUse",
        &[r#"python3 "$CLAUDE_PROJECT_DIR/g.py""#],
    ));
    assert_eq!(
        sandbox.run(&["patch", "--format", "json"]).exits(0).json()["findings"],
        json!([])
    );
    run_text(&sandbox, "", "python3 g.py").exits(2);
    run_text(&sandbox, "--needs python3", "true; python3 g.py").exits(2);
    sandbox.hide_git_bash();
    sandbox.bin.program(
        "bash",
        "#!/bin/sh\ncase \"$*\" in *ok*) sleep 600 ;; esac\nexit 2\n",
    );
    run(&sandbox, &["--dialect", "bash", "-c", "true; true"]).exits(2);
}

#[test]
fn a_slow_runtime_is_not_replaced_if_it_is_pinned_at_work_or_has_worked() {
    let mut sandbox = short_of_resources();
    python(&sandbox.bin, "python");
    flaky_python(&sandbox.bin, "python3", "sleep 600");
    sandbox.home.remove("short");
    sandbox.run(&["which", "python3"]).exits(0);
    run_text(&sandbox, "", "python g.py").prints("python <g.py>");
    run_text(&sandbox, "", "python3 g.py").exits(2);
    sandbox.home.write("short", "");
    sandbox.set_env("HOOKWRIGHT_PROBE_SECONDS", "0.2");
    sandbox.run(&["which", "python3"]);
    run_text(&sandbox, "", "python3 g.py").exits(2);

    flaky_python(&sandbox.home, "tools/python3", "sleep 600");
    run_text(&sandbox, "", "~/tools/python3 g.py").exits(2);
    // Windows does not tell a probe that is at work from one that sleeps.
    if cfg!(unix) {
        flaky_python(&sandbox.bin, "python3", "while :; do :; done");
        run_text(&sandbox, "", "python3 g.py").exits(2);
    }
}

#[test]
fn a_probe_never_lets_python_install_itself() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("PYLAUNCHER_ALLOW_INSTALL", "1");
    let manager = "#!/bin/sh\n[ \"$PYTHON_MANAGER_AUTOMATIC_INSTALL$PYLAUNCHER_ALLOW_INSTALL\" = false ] || \
                   touch \"$HOME/downloaded\"\necho 'No runtimes are installed' >&2\nexit 1\n";
    for name in ["py", "python", "python3"] {
        sandbox.bin.program(name, manager);
    }
    sandbox
        .run(&["which", "python3"])
        .exits(1)
        .prints("No runtimes are installed");
    assert!(!sandbox.home.join("downloaded").exists());
}

#[test]
fn a_program_in_a_relative_entry_of_path_is_neither_started_nor_called_missing() {
    let mut sandbox = Sandbox::new();
    python(&sandbox.project, "venv/bin/python3");
    python(&sandbox.home, "tools/guard");
    sandbox.set_env("PATH", path_list(&[&"venv/bin", &"~/tools", &sandbox.bin]));
    sandbox.user_settings(&hooks("PreToolUse", &["python3 -", "bash -c guard"]));
    assert_eq!(
        sandbox.run(&["status", "--format", "json"]).exits(0).json()["findings"],
        json!([])
    );
    assert!(!sandbox.home.join("probes").exists());
}
