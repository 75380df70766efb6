//! Any text survives the entry form: through the host's shell, the launcher and the hook's own shell.

use std::path::Path;

use hookwright_protocol::Os;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;
use crate::lab::{Wine, installed};
use crate::support::{Output, PRODUCT, Sandbox, feed};

/// Prints each argument in hexadecimal, which no console or code page can damage.
const ECHO: &str = "console.log(Buffer.from(process.argv[2]).toString('hex'))";

/// Fresh ones on every run, thick with what shells act on, after one that has it all.
fn texts(count: usize) -> Vec<String> {
    let strategy =
        "([^\\x00]|[ -/:-@\\[-`{-~\n\r\t\u{2018}-\u{201e}]|[\\\\\"' ~]|~4|\\$HOME|%PATH%|한){1,24}";
    let mut runner = TestRunner::default();
    let random = (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    let all =
        "/a \"b\" 'c' $d ${e} %PATH% !f! `g` ~41 \u{201c}h\u{201d} \\\\i\\\" ^&|<>;#*{j,k}\r\n한\\";
    [all.to_owned()].into_iter().chain(random).collect()
}

/// An entry whose hook hands `text` to the echo script. The `;` makes the launcher start the hook's shell.
fn echoing(host: HostName, dialect: Dialect, text: &str) -> WrappedCommand {
    let quoted = match dialect {
        Dialect::Pwsh => {
            let double = |c| {
                if "'\u{2018}\u{2019}\u{201a}\u{201b}".contains(c) {
                    vec![c, c]
                } else {
                    vec![c]
                }
            };
            text.chars().flat_map(double).collect()
        }
        // Git Bash drops a carriage return from any text that it parses, whoever handed it over.
        Dialect::Bash => text.replace('\'', r"'\''").replace('\r', r"'$'\r''"),
        _ => text.replace('\'', r"'\''"),
    };
    // Git Bash rewrites an argument that looks like a path on its way to node, whoever started it.
    let prefix = if dialect == Dialect::Pwsh {
        ""
    } else {
        "MSYS2_ARG_CONV_EXCL='*' "
    };
    entry(host, dialect, &format!("{prefix}node echo.js 'x{quoted}';"))
}

#[track_caller]
fn assert_whole(texts: &[String], output: Output) {
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_eq!(lines.len(), texts.len(), "{texts:?} {output:?}");
    for (text, line) in texts.iter().zip(lines) {
        let expected: String = format!("x{text}")
            .bytes()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        assert_eq!(line, expected, "{text:?}");
    }
}

fn script(
    texts: &[String],
    (host, dialect): (HostName, Dialect),
    launcher: &str,
    os: Os,
) -> String {
    texts
        .iter()
        .map(|text| echoing(host, dialect, text).to_shell_line(launcher, os) + "\n")
        .collect()
}

#[test]
fn through_dash_bash_and_powershell_on_linux() {
    let sandbox = Sandbox::with_home("O'Né & $on");
    sandbox.link_tools(&["node"]);
    sandbox.project.write("echo.js", ECHO);
    let launcher = sandbox.home.symlink("hookwright", PRODUCT);
    let pwsh = installed("windows/bin/pwsh-linux");
    sandbox.bin.symlink("pwsh", &pwsh);
    for (shell, dialect, count) in [
        (Path::new("/bin/dash"), Dialect::Sh, 40),
        (Path::new("/bin/bash"), Dialect::Bash, 40),
        (&pwsh, Dialect::Pwsh, 2),
    ] {
        let texts = texts(count);
        let script = script(
            &texts,
            (HostName::Claude, dialect),
            launcher.to_str().unwrap(),
            Os::Linux,
        );
        assert_whole(
            &texts,
            feed(sandbox.command(shell).args(["-c", &script]), ""),
        );
    }
}

#[test]
fn through_powershell_and_git_bash_under_wine() {
    let wine = Wine::with_user("Jo Né");
    wine.sandbox.project.write("echo.js", ECHO);
    let copy = wine.sandbox.home.script(
        "hookwright.exe",
        wine.sandbox.bin.read_bytes("hookwright.exe"),
    );
    let launcher = wine.sandbox.spell(copy);
    for (mode, dialect, count) in [
        ("Standard", Dialect::Bash, 4),
        ("Legacy", Dialect::Bash, 4),
        ("Windows", Dialect::Pwsh, 1),
    ] {
        let texts = texts(count);
        let lines = script(&texts, (HostName::Codex, dialect), &launcher, Os::Windows);
        let script = format!("$PSNativeCommandArgumentPassing = '{mode}'\n{lines}");
        assert_whole(
            &texts,
            feed(
                wine.command("pwsh")
                    .args(["-NoProfile", "-Command", &script]),
                "",
            ),
        );
    }
    let texts = texts(4);
    let script = script(
        &texts,
        (HostName::Claude, Dialect::Bash),
        &launcher,
        Os::Windows,
    );
    assert_whole(
        &texts,
        feed(
            wine.command(r"C:\Program Files\Git\bin\bash.exe")
                .args(["-c", &script]),
            "",
        ),
    );
}
