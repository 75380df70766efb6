//! A command that works does the same under the launcher as under the real sh and bash.

use super::*;

const SHOW: &str = "#!/bin/sh\nprintf '<%s>' \"$0\" \"$@\" \"${A-unset}\"\n";

const COMMANDS: &[&str] = &[
    "./show a 'b c' \"$SPACED\" $SPACED $EMPTY \"$EMPTY\" ${NONE:-d} ~ ~/e a=~/f \\~ a\\ b",
    "./show $STAR \"$STAR\" {a,b} a#b #c",
    "A=1 ./show $A",
    "A=$SPACED A=$A:x ./show",
    "A=~/a:~/b ./show",
    "show a",
    "venv/bin/tool a",
    "PATH=venv/bin tool a",
    "PATH=\"venv/bin:$PATH\" python3 g.py",
    "PATH=\"$PROJECT/venv/bin:$PATH\" python3 g.py",
    "PATH=\"$PATH:venv/bin\" python3 g.py",
    "PATH=\"$PATH:venv/bin\" tool",
    "PATH= here",
    "python3 g.py a",
    "python3 -V gone.py",
    "python3 g.py/inside",
    "py g.py",
    #[cfg(unix)] // Git Bash spells PWD in its own way.
    "printenv PWD",
    "./show \"$PWD\" $POSIXLY_CORRECT",
    "head /nowhere",
    "cat - gone",
    #[cfg(unix)] // On Windows the launcher cannot choose the name that a program sees as its own.
    "bash -c 'echo $0'",
    #[cfg(unix)]
    "sh -c 'echo $0'",
    "bash -ox pipefail a.sh",
    "bash -xo pipefail a.sh",
    "bash -oO pipefail extglob +o errexit a.sh b",
    "bash -oc pipefail 'echo ran'",
    "bash --norc --noprofile -- a.sh",
    "bash - a.sh",
    "bash -s a.sh",
    "bash show a",
    "bash -l from-profile.sh",
    "bash -lc from-profile.sh",
    "sh -eu a.sh",
    "./bare.sh",
    "./bare",
    "./crlf",
    "./with-flag",
    #[cfg(unix)]
    // On Windows the launcher reads the first line itself, and skips the options of `env`.
    "./env-unsets",
    #[cfg(unix)]
    "./env-expands",
    "env A=2 ./show",
    "exec ./show a",
    "command ./show a",
];

fn machine() -> Sandbox {
    let mut sandbox = Sandbox::new();
    #[cfg(unix)]
    sandbox.link_tools(&["printenv"]);
    python(&sandbox.bin, "python3");
    python(&sandbox.bin, "py");
    sandbox.bin.script("show", SHOW);
    sandbox
        .home
        .write(".bash_profile", "PATH=$HOME/tools:$PATH\n");
    sandbox.home.script(
        "tools/from-profile.sh",
        "#!/bin/sh\necho refused >&2; exit 2\n",
    );
    sandbox.home.script(
        "tools/python3",
        "#!/bin/sh\necho hookwright-ok 3.13 of the start-up file\n",
    );
    for (name, text) in [
        ("show", SHOW),
        ("here", "#!/bin/sh\necho here\n"),
        ("venv/bin/tool", SHOW),
        ("venv/bin/python3", "#!/bin/sh\necho venv\n"),
        ("g.py", ""),
        ("a.sh", "echo ran \"$0\" \"$@\"\n"),
        ("bare.sh", "echo 'a\\tb' ${BASH_VERSION:+bash}\n"),
        ("bare", "echo 'a\\tb' ${BASH_VERSION:+bash}\n"),
        ("crlf", "# a comment\r\nexit 2 #\r\n"),
        ("with-flag", "#!/bin/sh -e\nfalse\necho on\n"),
        (
            "env-unsets",
            "#!/usr/bin/env -S -u SPACED sh\necho \"${SPACED-unset}\"\n",
        ),
        ("env-expands", "#!/usr/bin/env -S ${PROJECT}/show a\n"),
    ] {
        sandbox.project.script(name, text);
    }
    for (name, value) in [("SPACED", " x  y "), ("EMPTY", ""), ("STAR", "*.sh")] {
        sandbox.set_env(name, value);
    }
    sandbox.set_env("PROJECT", sandbox.project.clone());
    sandbox
}

#[track_caller]
fn assert_alike(sandbox: &Sandbox, options: &str, commands: &[&str]) {
    let mut differences = Vec::new();
    // On Windows both dialects are Git Bash.
    let dialects: &[&str] = if cfg!(windows) {
        &["bash"]
    } else {
        &["sh", "bash"]
    };
    for &dialect in dialects {
        for text in commands {
            let real = feed(
                &mut if dialect == "sh" {
                    sandbox.sh(text)
                } else {
                    sandbox.bash(text)
                },
                "",
            );
            let args = format!("run {options} --dialect {dialect} -c");
            let wrapped = sandbox.run(&[args.split_whitespace().collect(), vec![*text]].concat());
            let is_alike = (real.code, &real.stdout, &real.stderr)
                == (wrapped.code, &wrapped.stdout, &wrapped.stderr);
            // Where the shell finds no program, the launcher differs on purpose: it finds one, or gives a notice.
            if real.code != 127 && !is_alike {
                differences.push(format!("{dialect}: {text}\n{real:?}\nwrapped: {wrapped:?}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[test]
fn on_a_plain_machine() {
    let sandbox = machine();
    for text in COMMANDS {
        assert_ne!(
            feed(&mut sandbox.bash(text), "").code,
            127,
            "{text} compares nothing"
        );
    }
    assert_alike(&sandbox, "", COMMANDS);
    assert_alike(&sandbox, "", &["A+=1 ./show"]);
}

#[test]
#[cfg(unix)] // Symlinks.
fn with_an_inherited_working_directory() {
    let mut sandbox = machine();
    for inherited in [sandbox.root.symlink("link", &sandbox.project), "/".into()] {
        sandbox.set_env("PWD", inherited);
        assert_alike(&sandbox, "", &["printenv PWD"]);
    }
}

#[test]
fn with_unusual_entries_on_path() {
    let mut sandbox = machine();
    for entry in ["venv/bin", "./venv/bin", "~/tools"] {
        sandbox.set_env("PATH", path_list(&[&entry, &sandbox.bin]));
        assert_alike(&sandbox, "", &["python3 g.py", "tool a", "from-profile.sh"]);
        assert_alike(&sandbox, "--find python3", &["true; python3 g.py"]);
    }
}

#[test]
#[cfg(unix)] // Each Unix shell has a PATH of its own to fall back on.
fn with_no_path() {
    let mut sandbox = machine();
    sandbox.environment.remove("PATH");
    run_text(&sandbox, "", "printenv PWD")
        .exits(0)
        .prints("project");
}

#[test]
fn with_a_file_that_bash_reads_as_it_starts() {
    let mut sandbox = machine();
    let start_up = "PATH=$HOME/tools:$PATH\nUNEXPORTED=mine\nexport A=exported\nguard() { echo no >&2; return 2; }\n";
    sandbox.set_env("BASH_ENV", sandbox.home.write("start-up", start_up));
    let mut commands = COMMANDS.to_vec();
    if cfg!(windows) {
        // There bash stands in for sh, and so reads that file again. A trace shows PATH, where Git's folder is twice.
        commands.retain(|text| *text != "A=1 ./show $A" && !text.ends_with(" pipefail a.sh"));
    }
    assert_alike(&sandbox, "", &commands);
    assert_alike(
        &sandbox,
        "",
        &[
            "from-profile.sh",
            "guard a",
            "./show $UNEXPORTED",
            "bash from-profile.sh",
        ],
    );
    run(
        &sandbox,
        &["--needs", "guard", "--dialect", "bash", "-c", "true; guard"],
    )
    .exits(2);

    // A program that is missing even after that file is read is still replaced, or gets a notice.
    let in_bash = |options: &[&str], text| {
        run(
            &sandbox,
            &[options, &["--dialect", "bash", "-c", text]].concat(),
        )
    };
    assert_eq!(
        in_bash(&[], "/gone/python g.py $UNEXPORTED").stdout,
        "py <-3> <g.py> <mine>"
    );
    // On Windows a script called python3 counts as the hook itself, and only Git Bash looks a bare name up.
    if cfg!(windows) {
        assert_notice(
            in_bash(&["--needs", "gone"], "true; gone"),
            "`gone` is not installed",
        );
        return;
    }
    assert_notice(in_bash(&[], "python3 gone.py"), "gone.py does not exist");
    in_bash(&["--on-failure", "block"], "gone")
        .exits(2)
        .complains("`gone` is not installed");
    assert_eq!(
        in_bash(&["--needs", "gone"], "true; gone").exits(0).stdout,
        NEUTRAL
    );
}

#[test]
fn with_exported_functions_and_options() {
    for (name, value) in [
        ("BASH_FUNC_guard%%", "() { echo no >&2; return 2; }"),
        ("BASH_FUNC_python3%%", "() { echo a function; }"),
        ("BASH_FUNC_command_not_found_handle%%", "() { return 2; }"),
        ("SHELLOPTS", "noglob"),
    ] {
        let mut sandbox = machine();
        sandbox.set_env(name, value);
        assert_alike(&sandbox, "", &["guard", "python3 g.py", "A=1 ./show $STAR"]);
    }
}

#[test]
#[cfg(unix)] // On Windows Codex takes PowerShell, whatever SHELL says.
fn a_hook_of_codexs_keeps_the_accounts_shell() {
    use crate::support::{find_tool, hooks};

    let bash = find_tool("bash").unwrap();
    for name in ["zsh", "bash"] {
        let mut sandbox = Sandbox::new();
        python(&sandbox.bin, "python");
        let account = format!(
            "#!/bin/sh\necho \"the account's {name}\"\nexec '{}' \"$@\"\n",
            bash.display()
        );
        sandbox.set_env("SHELL", sandbox.home.script(name, account));
        let file = sandbox
            .codex
            .write_json("hooks.json", &hooks("Stop", &["cat | python3 -"]));
        sandbox
            .run(&["patch", "--yes", "--verbose"])
            .prints("repaired");
        let line = &sandbox.root.read_json(file)["hooks"]["Stop"][0]["hooks"][0]["command"];
        let output = feed(
            sandbox
                .command("/bin/sh")
                .args(["-c", line.as_str().unwrap()]),
            "",
        );
        assert_eq!(output.stdout, format!("the account's {name}\npython <->"));
    }
}
