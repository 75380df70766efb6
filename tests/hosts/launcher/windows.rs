//! `hookwright.exe` with the Windows builds of the runtimes, under Wine.

use super::*;
use crate::lab::Wine;
use crate::support::{Output, feed};

fn run(wine: &Wine, args: &[&str], stdin: &str) -> Output {
    feed(wine.command("hookwright").arg("run").args(args), stdin)
}

#[test]
fn hooks_start_whatever_their_shell_and_runtime() {
    let mut wine = Wine::with_user("O'Né B");
    wine.add_store_alias("python3");
    let plugin = wine.sandbox.home.folder("my plug");
    wine.sandbox
        .set_env("CLAUDE_PLUGIN_ROOT", wine.sandbox.spell(&plugin));
    plugin.write("guard.py", GUARD);
    plugin.write("reasons.py", REASONS);
    plugin.write(
        "x.sh",
        "#!/bin/bash\njq -r .a\npython3 -c 'import sys; print(sys.argv[1])' \"$1\"\n",
    );
    plugin.write("x.cmd", "@echo batch %1\r\n@exit /b 2\r\n");
    let in_bash = |wine: &Wine, options: &[&str], text, stdin| {
        run(
            wine,
            &[
                options,
                &["--host", "claude", "--dialect", "bash", "-c", text],
            ]
            .concat(),
            stdin,
        )
    };

    let output = in_bash(
        &wine,
        &["--supply", "python3,jq"],
        r#""${CLAUDE_PLUGIN_ROOT}/x.sh" '한 "b" *'"#,
        r#"{"a":"é"}"#,
    );
    assert_eq!(output.exits(0).stdout, "é\n한 \"b\" *\r\n");
    in_bash(&wine, &[], r#""${CLAUDE_PLUGIN_ROOT}/x.cmd" a"#, "")
        .exits(2)
        .prints("batch a");
    let compound = r#"python3 "${CLAUDE_PLUGIN_ROOT}/guard.py";"#;
    run(
        &wine,
        &["--supply", "python3", "--dialect", "pwsh", "-c", compound],
        "\"forbidden\"",
    )
    .exits(2);
    run(&wine, &["--dialect", "cmd", "-c", "echo a&& exit 2"], "")
        .exits(2)
        .prints("a");

    let output = run(
        &wine,
        &[
            "bash",
            "-c",
            r#"printf '<%s>' "$@""#,
            "-",
            "a\r\n'b'",
            r"\\c\",
            "*",
        ],
        "",
    );
    assert_eq!(output.stdout, "<a\r\n'b'><\\\\c\\><*>");

    wine.sandbox.project.write("x.js", "console.log('ran')");
    run(&wine, &["node", "/c/project/x.js"], "")
        .exits(0)
        .prints("ran");

    wine.remove_git_bash();
    in_bash(
        &wine,
        &[],
        r#"python3 "${CLAUDE_PLUGIN_ROOT}/guard.py""#,
        "\"forbidden\"",
    )
    .exits(2)
    .complains("not that");
    in_bash(&wine, &[], "a | b", "")
        .exits(0)
        .prints("no working bash");
}

#[test]
fn a_simple_command_does_what_it_does_in_git_bash() {
    let wine = Wine::with_user("Jo");
    wine.sandbox
        .project
        .write("x.js", "console.log(process.argv[2])");
    wine.sandbox
        .home
        .write("bin/python3", "#!/bin/sh\necho my own \"$@\"\n");
    wine.sandbox
        .project
        .write("guard", "#!/bin/sh\necho script\n");
    wine.sandbox.project.write("guard.cmd", "@echo batch\r\n");
    let bash = r"C:\Program Files\Git\bin\bash.exe";
    for text in ["./guard", "node x.js a", "node x.js /etc/hosts"] {
        let real = feed(wine.command(bash).args(["-c", text]), "").exits(0);
        assert_eq!(
            run(&wine, &["--dialect", "bash", "-c", text], "").stdout,
            real.stdout,
            "{text}"
        );
    }
    run(&wine, &["--dialect", "cmd", "-c", r".\guard"], "").prints("batch");
    run(&wine, &["--dialect", "bash", "-c", "python3 -V"], "").prints("my own -V");
}

/// Plays the host, the hook and the hook's child. The host is a Windows program too, since under Wine every
/// descendant holds the Linux side's stderr. Windows refuses to delete a file that a living process has open.
const FAMILY: &str = r#"
import os, subprocess, sys, time
role = sys.argv[1]
if role == "child":
    held = open("held", "w")
    for _ in range(1200):
        if os.path.exists("over"): break
        time.sleep(0.1)
elif role == "hook":
    subprocess.Popen([sys.executable, "family.py", "child"], stdout=sys.stdout, close_fds=False)
    while not os.path.exists("held"): time.sleep(0.05)
    time.sleep(int(sys.argv[2]))
    print("done")
else:
    def launch(limit, work):
        words = ["hookwright", "run", "--timeout", limit, "python", "family.py", "hook", work]
        return subprocess.run(words, input="{}", capture_output=True, text=True).stdout
    def child():
        for _ in range(20):
            try:
                os.remove("held")
                return "dead"
            except PermissionError:
                time.sleep(0.1)
        return "alive"
    # On a busy machine the child may need longer to appear.
    for limit in ["2", "8", "30"]:
        answer = launch(limit, "120")
        if os.path.exists("held"): break
    print("was stopped" in answer, child())
    print(launch("120", "0").strip(), child())
    open("over", "w").close()
"#;

#[test]
fn a_time_out_ends_the_job_and_an_exit_does_not() {
    let wine = Wine::new();
    wine.sandbox.project.write("family.py", FAMILY);
    let output = feed(wine.command("python").args(["family.py", "host"]), "").exits(0);
    assert_eq!(output.stdout, "True dead\r\ndone alive\r\n");
}

#[test]
fn shell_runs_powershell_7_and_else_5() {
    let wine = Wine::new();
    assert_eq!(
        wine.run(&["shell", "-c", "echo ok"])
            .exits(0)
            .stdout
            .trim_end(),
        "ok"
    );
    wine.sandbox
        .project
        .write("x.js", "console.log(process.argv[2]); process.exit(7)");
    let text = r#"echo 'a "b" 한글'; echo "it's $env:NO_COLOR"; $heard = node x.js '말 "c"'; $heard; node x.js end"#;
    let output = wine
        .run(&["shell", "--timeout", "200", "-c", text])
        .exits(7);
    assert_eq!(
        output.stdout.lines().collect::<Vec<_>>(),
        ["a \"b\" 한글", "it's 1", "말 \"c\"", "end"]
    );
    let describe = || {
        wine.run(&["shell", "--describe", "--format", "json"])
            .json()
    };
    assert_eq!(
        describe()["program"],
        r"C:\Program Files\PowerShell\7\pwsh.exe"
    );

    // Wine has no PowerShell 5.1, so version 7 moves to its place and takes its name.
    let five = wine
        .sandbox
        .root
        .join("windows/system32/WindowsPowerShell/v1.0");
    wine.sandbox
        .root
        .folder("windows/system32/WindowsPowerShell");
    let _ = std::fs::remove_dir_all(&five);
    std::fs::rename(wine.sandbox.root.join("Program Files/PowerShell/7"), &five).unwrap();
    std::fs::rename(five.join("pwsh.exe"), five.join("powershell.exe")).unwrap();
    assert!(
        describe()["description"]
            .as_str()
            .unwrap()
            .contains("Windows PowerShell 5.1")
    );
    wine.run(&["shell", "-c", "[Environment]::ProcessPath"])
        .exits(0)
        .prints(r"v1.0\powershell.exe");
}
