//! A hook behaves under `run` as it does without it, and one that cannot start never blocks.

use super::*;

#[test]
fn streams_and_exit_codes_pass_through() {
    let sandbox = Sandbox::new();
    for options in ["", "--timeout 600"] {
        for code in [0, 1, 2, 127] {
            let output = run_text(
                &sandbox,
                options,
                &format!("cat; echo why >&2; exit {code}"),
            )
            .exits(code);
            assert_eq!(
                (output.stdout, output.stderr),
                (payload("PreToolUse", "one"), "why\n".to_owned())
            );
        }
    }
    assert_eq!(records(&sandbox), [] as [Value; 0]);
}

#[test]
#[cfg(unix)] // Signals.
fn a_hook_that_dies_by_a_signal_takes_the_launcher_with_it() {
    use std::os::unix::process::ExitStatusExt;

    let sandbox = Sandbox::new();
    for options in [&[][..], &["--timeout", "600"]] {
        let mut command = sandbox
            .hookwright(&[&["run", "--dialect", "sh"], options, &["-c", "kill $$"]].concat());
        assert_eq!(command.output().unwrap().status.signal(), Some(15));
    }
}

#[test]
#[cfg(unix)] // Windows has no `exec`.
fn a_simple_command_takes_the_launchers_place() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("CLAUDE_PLUGIN_ROOT", sandbox.home.clone());
    sandbox
        .home
        .write("x.sh", "#!/bin/sh\necho \"$PPID $MODE $1 $2\"\n");
    let output = run(
        &sandbox,
        &[
            "--dialect",
            "sh",
            "-e",
            "MODE='a b' ~22~24{CLAUDE_PLUGIN_ROOT}~22/x.sh ~/c '~24d'",
        ],
    );
    assert_eq!(
        output.stdout,
        format!(
            "{} a b {}/c $d\n",
            std::process::id(),
            sandbox.home.display()
        )
    );
}

#[test]
#[cfg(unix)] // An argument on Windows is not bytes.
fn an_argument_need_not_be_unicode() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::new();
    let mut command = sandbox.hookwright(&["run", "--", "printf", "%s"]);
    assert_eq!(
        feed(command.arg(std::ffi::OsStr::from_bytes(b"\xff")), "").stdout_bytes,
        b"\xff"
    );
}

#[test]
fn what_cannot_start_gets_the_neutral_answer() {
    for (text, why) in [
        ("python3 -I missing.py", "missing.py does not exist"),
        ("sh missing.sh", "missing.sh does not exist"),
        ("./missing", "./missing does not exist"),
        ("node -e 1", "no working Node.js"),
        #[cfg(unix)] // On Windows a bare name is left to Git Bash, which has programs of its own.
        ("prettier .", "`prettier` is not installed"),
        ("./tool", "/gone/tool does not exist"),
        #[cfg(unix)] // CRLF breaks bash only on Unix.
        ("./crlf.sh", "Windows line ends"),
        #[cfg(unix)] // Windows runs it.
        ("./batch.cmd", "only on Windows"),
        #[cfg(unix)] // Only Unix reads an ELF header.
        ("./foreign", "Exec format error"),
        ("./", "is a folder"),
    ] {
        let sandbox = Sandbox::new();
        python(&sandbox.bin, "python3");
        sandbox.project.script("tool", "#!/gone/tool\n");
        sandbox
            .project
            .script("crlf.sh", "#!/bin/sh\r\nif true; then :; fi\r\n");
        sandbox
            .project
            .script("batch.cmd", "@if exist x (echo x)\n");
        sandbox.project.script("foreign", b"\x7fELF\0\0\0(\n");
        assert_notice(run_text(&sandbox, "", text), why);
        assert_eq!(records(&sandbox)[0]["kind"], "could-not-start");
    }
}

#[test]
fn a_session_gets_one_notice_however_many_hooks_are_dead() {
    let sandbox = Sandbox::new();
    let answers: Vec<_> = std::thread::scope(|scope| {
        let hooks =
            ["./a", "./b", "./c", "./d"].map(|hook| scope.spawn(|| run(&sandbox, &[hook]).stdout));
        hooks.map(|hook| hook.join().unwrap()).into()
    });
    assert_eq!(
        answers.iter().filter(|answer| *answer == NEUTRAL).count(),
        3,
        "{answers:?}"
    );
    assert_eq!(
        sandbox
            .run_with_stdin(&["run", "./a"], payload("Stop", "one"))
            .exits(0)
            .stdout,
        ""
    );
    let next_session = sandbox
        .run_with_stdin(&["run", "./a"], payload("Stop", "two"))
        .json();
    assert_eq!(
        next_session.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["systemMessage"]
    );
    assert_eq!(
        records(&sandbox)
            .iter()
            .map(|record| record["count"].as_u64().unwrap())
            .sum::<u64>(),
        6
    );
}

#[test]
fn the_record_goes_once_the_hook_starts() {
    let sandbox = Sandbox::new();
    notice(run(&sandbox, &["./a"]));
    sandbox.project.script("a", "#!/bin/sh\n");
    run(&sandbox, &["./a"]).exits(0);
    assert_eq!(records(&sandbox), [] as [Value; 0]);
}

#[test]
fn off_runs_nothing_and_says_nothing() {
    let sandbox = Sandbox::new();
    let output = run_text(&sandbox, "--off --on-failure block", "touch ran").exits(0);
    assert_eq!((&*output.stdout, &*output.stderr), (NEUTRAL, ""));
    assert!(!sandbox.project.join("ran").exists() && records(&sandbox).is_empty());
}

#[test]
fn python_gets_utf8_streams_and_only_a_guard_utf8_files() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("PYTHONIOENCODING", "cp932:surrogateescape");
    let text = "echo \"$PYTHONIOENCODING/$PYTHONUTF8\" >&2";
    assert_eq!(run_text(&sandbox, "", text).stderr, "utf-8/\n");
    assert_eq!(run_text(&sandbox, "--supervise", text).stderr, "utf-8/1\n");
}

#[test]
fn a_copy_in_a_state_folder_uses_that_folder() {
    let mut sandbox = Sandbox::new();
    let moved = sandbox.root.folder("moved");
    python(&sandbox.bin, "python3");
    sandbox.set_env("HOOKWRIGHT_HOME", &moved);
    run(&sandbox, &["python3", "-"]);
    sandbox.environment.remove("HOOKWRIGHT_HOME");
    let copy = moved.copy_product("bin/hookwright");
    feed(sandbox.command(copy).args(["run", "./missing"]), "").exits(0);
    assert!(moved.join("failures").exists() && !sandbox.home.join(".hookwright").exists());
}

#[test]
fn help_is_the_launchers_unless_it_follows_a_program() {
    let sandbox = Sandbox::new();
    for args in [
        &["run", "--help"][..],
        &["run", "--supervise", "-h"],
        &["help", "run"],
    ] {
        sandbox.run(args).exits(0).prints("--block-as-json");
    }
    sandbox.stand_in("tool");
    assert_eq!(run(&sandbox, &["tool", "--help"]).stdout, "tool <--help>");
}
