//! The entry form is frozen: these are its exact spellings.

use proptest::prelude::*;

use std::time::Duration;

use super::*;
use crate::Os;
use crate::{Dialect, HostName};

fn entry(host: HostName, dialect: Dialect, text: &str) -> WrappedCommand {
    let target = OriginalCommand::ShellForm(text.to_owned());
    WrappedCommand {
        host: Some(host),
        dialect: Some(dialect),
        options: LauncherOptions::default(),
        command: target,
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

#[test]
fn the_escape_is_frozen() {
    assert_eq!(
        escape("\"$%!`\n\u{201c} ~/a ~ab é \\x\\"),
        r"~22~24~25~21~60~0A~E2~80~9C ~/a ~7Eab é \x~5C"
    );
    assert_eq!(unescape("~FF"), None);
}

#[test]
fn every_option_is_frozen() {
    let options = LauncherOptions {
        supervise: true,
        timeout: Some(Duration::from_millis(1500)),
        on_failure: OnFailure::Block,
        needs: words("node $R/x"),
        supply: SuppliedProgram::ALL.into(),
        find: words("bun"),
        python: Some(">=3.10".to_owned()),
        block_as_json: true,
        off: true,
        ..LauncherOptions::default()
    };
    let full = WrappedCommand {
        options,
        ..entry(HostName::Claude, Dialect::Sh, "$x")
    };
    let args = words(
        "run --host claude --dialect sh --timeout 1.5 --on-failure block --supply python3,jq --python >=3.10 \
         --needs node --needs ~24R/x --find bun --supervise --block-as-json --off -e ~24x",
    );
    assert_eq!(full.to_args(), args);
    assert_eq!(WrappedCommand::from_args(&args), Some(full));
}

#[test]
fn the_later_options_are_frozen() {
    let mut later = entry(HostName::Claude, Dialect::Sh, "x");
    later.options.python_packages = words("kit rule_kit");
    later.options.add_event_name = true;
    let args = words(
        "run --host claude --dialect sh --python-package kit --python-package rule_kit --add-event-name -e x",
    );
    assert_eq!(later.to_args(), args);
    assert_eq!(WrappedCommand::from_args(&args), Some(later));
}

#[test]
fn the_options_for_translating_are_frozen() {
    let mut ported = entry(HostName::Copilot, Dialect::Sh, "x");
    ported.options = LauncherOptions {
        written_for: Some(HostName::Claude),
        only: words("Edit Write"),
        keep_native: true,
        plugin_root: Some("/$a".into()),
        plugin_data: Some("/b".into()),
        ..LauncherOptions::default()
    };
    let args = words(
        "run --host copilot --written-for claude --only Edit,Write --plugin-root /~24a \
         --plugin-data /b --dialect sh --keep-native -e x",
    );
    assert_eq!(ported.to_args(), args);
    assert_eq!(WrappedCommand::from_args(&args), Some(ported));
}

#[test]
fn the_options_for_windows_are_frozen() {
    let mut bridged = entry(HostName::Claude, Dialect::Bash, "x");
    bridged.options.python_utf8 = true;
    bridged.options.forward_slashes = true;
    bridged.options.make_tmp = true;
    let args =
        words("run --host claude --dialect bash --python-utf8 --forward-slashes --make-tmp -e x");
    assert_eq!(bridged.to_args(), args);
    assert_eq!(WrappedCommand::from_args(&args), Some(bridged));
}

#[test]
fn a_switch_does_not_take_the_program_for_its_value() {
    for switch in ["--python-utf8", "--forward-slashes", "--make-tmp"] {
        let parsed = ParsedRunArgs::parse(&words(&format!("{switch} guard --strict")));
        let command = OriginalCommand::ExecForm(words("guard --strict"));
        assert_eq!((parsed.command, parsed.errors), (Some(command), Vec::new()));
    }
}

#[test]
fn the_lines_are_frozen() {
    assert_eq!(
        entry(HostName::Codex, Dialect::Pwsh, r"a\b")
            .to_shell_line(r"C:\Users\Jo Né\hookwright.exe", Os::Windows),
        r#"C:\"Users\Jo Né\hookwright.exe" run --host codex --dialect pwsh -e "a\b""#
    );
    assert_eq!(
        entry(HostName::Gemini, Dialect::Bash, "${extensionPath}/x")
            .to_shell_line("/a b/hookwright", Os::Linux),
        "test -x '/a b/hookwright' || exit 1; exec '/a b/hookwright' run --host gemini --dialect bash \
         --extension-path \"${extensionPath}\" -e \"~24{extensionPath}/x\""
    );
}

#[test]
fn a_line_that_does_more_is_not_an_entry() {
    for line in [
        "hookwright run -c x || true",
        "hookwright run -c \"$X\"",
        "other run -c x",
        "hookwright heal",
        "",
    ] {
        assert_eq!(WrappedCommand::from_shell_line(line), None, "{line}");
    }
}

#[test]
fn a_mistake_is_skipped_and_the_command_is_kept() {
    for (args, target) in [
        (
            "--suply python3 -e x",
            OriginalCommand::ShellForm("x".to_owned()),
        ),
        (
            "--colour red -c x",
            OriginalCommand::ShellForm("x".to_owned()),
        ),
        ("--timeout -- x", OriginalCommand::ExecForm(words("x"))),
        ("--timout 5 x", OriginalCommand::ExecForm(words("x"))),
        (
            "--supervize x --flag",
            OriginalCommand::ExecForm(words("x --flag")),
        ),
        (
            "--bogus python3 -c x",
            OriginalCommand::ExecForm(words("python3 -c x")),
        ),
    ] {
        let reading = ParsedRunArgs::parse(&words(args));
        assert_eq!(
            (reading.command, reading.errors.len()),
            (Some(target), 1),
            "{args}"
        );
        assert_eq!(
            WrappedCommand::from_args(&words(&format!("run {args}"))),
            None
        );
    }
}

proptest! {
    #[test]
    fn any_entry_is_read_back(
        text in "(.|[~\\\\\"'$a0\n]){0,30}",
        folder in "[a-z $'&é`]{1,8}",
        host in 0..3usize,
        dialect in 0..4usize,
        is_program: bool,
    ) {
        let mut entry = entry(HostName::ALL[host], Dialect::ALL[dialect], &text);
        entry.options.needs.push(format!("./{text}"));
        if is_program {
            entry.command = OriginalCommand::ExecForm(vec![text.clone(), text]);
        }
        prop_assert_eq!(WrappedCommand::from_args(&entry.to_args()), Some(entry.clone()));
        for (os, launcher) in [(Os::Linux, format!("/{folder}/hookwright")), (Os::Windows, format!("C:\\{folder}\\hookwright.exe"))] {
            prop_assert_eq!(WrappedCommand::from_shell_line(&entry.to_shell_line(&launcher, os)), Some((launcher, entry.clone())));
        }
    }
}
