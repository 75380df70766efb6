//! Plays the examples on the rules' pages: writes their files and runs their commands.

use crate::support::{Sandbox, json};

/// The bad example of a page, and the good one.
pub fn examples(page: &str) -> (&str, &str) {
    let (_, both) = page.split_once("## Bad example").unwrap();
    both.split_once("## Good example").unwrap()
}

/// Writes the files of an example and runs its commands, but for the last, whose arguments are returned.
pub fn set_up<'a>(sandbox: &Sandbox, example: &'a str) -> Option<&'a str> {
    if example.contains("`hooks/hooks.json`") {
        sandbox
            .project
            .write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    }
    let mut lines = example.lines();
    let mut caption = None;
    let mut command: Option<&str> = None;
    while let Some(line) = lines.next() {
        let Some(language) = line.strip_prefix("```") else {
            if let Some(rest) = line.strip_prefix('`') {
                caption = rest.split_once('`');
            }
            if let Some((name, " is deleted.")) = caption {
                sandbox.project.remove(name);
                caption = None;
            }
            continue;
        };
        let block: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
        if let Some(earlier) = command.take() {
            run(sandbox, earlier);
        }
        if language == "console" {
            let (last, earlier_lines) = block.split_last().unwrap();
            for line in earlier_lines {
                run(sandbox, arguments(line));
            }
            command = Some(arguments(last));
        } else {
            let (name, note) = caption.take().unwrap();
            write_file(sandbox, name, note, block.join("\n") + "\n");
        }
    }
    command
}

fn arguments(line: &str) -> &str {
    line.strip_prefix("$ hookwright ").unwrap()
}

fn run(sandbox: &Sandbox, arguments: &str) {
    sandbox
        .run(&arguments.split(' ').collect::<Vec<_>>())
        .exits(0);
}

/// `note` is the rest of the file's caption, such as ", with CRLF line ends:".
fn write_file(sandbox: &Sandbox, name: &str, note: &str, mut text: String) {
    if note.contains("CRLF") {
        text = text.replace('\n', "\r\n");
    }
    if note.contains("spelt out") {
        text = text.replace('~', sandbox.home.as_str());
    }
    if note.contains("byte-order") {
        text.insert(0, '\u{feff}');
    }
    let (folder, name) = match name.strip_prefix("~/") {
        Some(name) => (&sandbox.home, name),
        None => (&sandbox.project, name),
    };
    folder.script(name, text);
    if note.contains("no exec bit") {
        folder.chmod(name, 0o644);
    }
}
