//! What must hold for any input to the parsers that are this project's own.
//!
//! `cargo xtask fuzz` builds the binary with `--cfg fuzzing`, which makes it a fuzzer. `cargo test` replays `inputs/`.

use std::path::Path;

use hookwright_core::fs::parse_document;
use hookwright_core::hosts::transcript::{RowError, RowReader};
use hookwright_protocol::wrapped::{
    LauncherOptions, OriginalCommand, WrappedCommand, escape, unescape,
};
use hookwright_protocol::{HostName, Os};
use hookwright_syntax::document::{Document, Node, TextEdit, apply_edits};

use crate::leak::{self, StrayTokens};

type FuzzTarget = fn(&[u8]);

const TARGETS: [(&str, FuzzTarget); 4] = [
    ("entry", fuzz_wrapped_command),
    ("leak", fuzz_leak_detector),
    ("transcript", fuzz_transcript_rows),
    ("spans", fuzz_document_spans),
];

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static NAME: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap_or_default());
    TARGETS
        .iter()
        .find(|(name, _)| *name == *NAME)
        .expect("FUZZ_TARGET names a target")
        .1(bytes);
});

/// Any text survives being wrapped, and any wrapped command that can be read can be written again.
fn fuzz_wrapped_command(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else {
        return;
    };
    assert_eq!(unescape(&escape(text)).as_deref(), Some(text));
    let wrapped = HostName::ALL.map(|host| WrappedCommand {
        host: Some(host),
        dialect: None,
        options: LauncherOptions::default(),
        command: OriginalCommand::ShellForm(text.into()),
    });
    for command in wrapped
        .into_iter()
        .chain(WrappedCommand::from_shell_line(text).map(|(_, command)| command))
    {
        assert_eq!(
            WrappedCommand::from_args(&command.to_args()).as_ref(),
            Some(&command)
        );
        for (os, launcher) in [
            (Os::Linux, "/a b/hookwright"),
            (Os::Windows, r"C:\a b\hookwright.exe"),
        ] {
            assert_eq!(
                WrappedCommand::from_shell_line(&command.to_shell_line(launcher, os)),
                Some((launcher.into(), command.clone()))
            );
        }
    }
}

/// A message without markup is never a leak, and neither is one that is fenced as code.
fn fuzz_leak_detector(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let tokens = StrayTokens::default();
    assert!(leak::find(&text, &tokens).is_none() || text.contains('<'));
    let fence = "`".repeat(text.matches('`').count() + 3);
    assert!(leak::find(&format!("{fence}\n{text}\n{fence}"), &tokens).is_none());
}

/// A row that is valid JSON is never called damaged, and a reader carries nothing over to the next.
fn fuzz_transcript_rows(bytes: &[u8]) {
    let mut reader = RowReader::default();
    for line in bytes.split(|byte| *byte == b'\n') {
        let row = reader.read(line);
        assert_eq!(row, RowReader::default().read(line));
        let is_of_no_host =
            |json: serde_json::Value| json.is_object() && json.get("type").is_none();
        assert!(
            row != Err(RowError::Damaged)
                || !serde_json::from_slice(line).is_ok_and(is_of_no_host)
                || line.contains(&b'\\')
        );
    }
}

/// Each span holds its own value, an edit inside a string lands where it was aimed, and a syntax error's repair gives valid JSON.
fn fuzz_document_spans(bytes: &[u8]) {
    fn check(document: &Document, node: &Node) {
        let alone = parse_document(
            &document.path,
            format!("[{}]", &document.text[node.span.clone()]).as_bytes(),
        );
        assert_eq!(
            alone.root.as_ref().map(Node::items),
            Some(std::slice::from_ref(node))
        );
        if let Some(text) = node.as_str() {
            let edits = [TextEdit::insert(
                text.floor_char_boundary(text.len() / 2),
                "\"é",
            )];
            let edited = document
                .edit_string(node, &edits)
                .and_then(|document_edits| apply_edits(&document.text, &document_edits))
                .unwrap_or_default();
            let mut literals = serde_json::Deserializer::from_str(&edited[node.span.start..])
                .into_iter::<String>();
            assert_eq!(
                literals.next().and_then(Result::ok),
                apply_edits(text, &edits)
            );
        }
        let members = node.members().iter().map(|member| &member.node);
        for child in members.chain(node.items()).take(8) {
            check(document, child);
        }
    }
    let document = parse_document(Path::new("a.json"), bytes);
    match (&document.syntax_error, &document.root) {
        (None, Some(root)) if document.text.matches(['[', '{']).count() < 60 => {
            check(&document, root)
        }
        (Some(error), Some(_)) if !error.repair_edits.is_empty() => {
            let repaired = apply_edits(&document.text, &error.repair_edits).unwrap_or_default();
            assert!(serde_json::from_str::<serde::de::IgnoredAny>(&repaired).is_ok());
        }
        _ => drop(document.allowing_comments()),
    }
}

#[test]
fn every_saved_input_passes_its_target() {
    for (name, check) in TARGETS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("src/fuzz/inputs")
            .join(name);
        let inputs = folder
            .read_dir()
            .unwrap()
            .map(|input| std::fs::read(input.unwrap().path()).unwrap());
        assert!(inputs.inspect(|bytes| check(bytes)).count() > 0, "{name}");
    }
}
