//! Recovers the command that win-hooks replaced, where that is certain.

use std::path::Path;
use std::sync::LazyLock;

use hookwright_syntax::document::Node;
use regex::Regex;

use crate::fs::parse_document;
use crate::model::Hook;
use crate::rules::context::RuleContext;
use crate::rules::shared::foreign_wrapper::DispatcherCall;

/// A path in the plugin, as far as win-hooks recognises one.
static PLUGIN_PATH_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\$(?:CLAUDE_PLUGIN_ROOT|\{CLAUDE_PLUGIN_ROOT\})"?/([-./0-9A-Z_a-z]+)"#)
        .expect("the pattern is valid")
});

impl DispatcherCall<'_> {
    pub(super) fn recover_original(&self, context: &RuleContext, hook: &Hook) -> Option<String> {
        let root = &hook.plugin()?.root;
        let has_its_files = |command: &String| {
            PLUGIN_PATH_PATTERN.captures_iter(command).all(|path| {
                context.files.exists(&root.join(&path[1])) || is_path_truncated(command, &path[0])
            })
        };
        let sources = [
            command_in_backup(context, hook),
            self.command_in_descriptor(context, root),
            self.command_in_wrapper(context, root),
        ];
        sources
            .into_iter()
            .flatten()
            .find(|command| self.was_generated_from(command) && has_its_files(command))
    }

    /// Whether win-hooks would have made this very entry of that command.
    fn was_generated_from(&self, command: &str) -> bool {
        let command = command.replace("\\\"", "\"");
        let paths: Vec<_> = PLUGIN_PATH_PATTERN.captures_iter(&command).collect();
        let after_paths = paths.last().map_or(0, |path| path.get_match().end());
        let tail = command[after_paths..]
            .trim_start_matches(|c: char| c == '"' || c.is_whitespace())
            .trim_end();
        let plain =
            |text: String| text.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "");
        let keyed = command
            .match_indices("-k")
            .map(|(index, _)| &command[index + 2..])
            .find(|rest| rest.starts_with([' ', '\t']));
        let name = match (
            keyed.and_then(|rest| rest.split_whitespace().next()),
            paths.first(),
        ) {
            (Some(key), _) => key.to_owned(),
            (None, Some(path)) => {
                let file = path[1].rsplit('/').next().unwrap_or_default();
                plain(
                    file.rsplit_once('.')
                        .map_or(file, |(stem, _)| stem)
                        .replace('_', "-"),
                )
            }
            (None, None) => {
                let words: Vec<_> = command.split_whitespace().take(3).collect();
                let name = plain(words.join("-"));
                if name.is_empty() {
                    "hook-wrapper".into()
                } else {
                    name
                }
            }
        };
        (name.as_str(), tail) == (self.name, self.tail)
    }

    /// Only a command that names no path of the plugin is kept whole.
    fn command_in_descriptor(&self, context: &RuleContext, root: &Path) -> Option<String> {
        let map = context
            .files
            .document(&root.join("_hooks").join("hooks.map.json"))
            .ok()?;
        map.get(self.name)?.get_str("command").map(String::from)
    }

    fn command_in_wrapper(&self, context: &RuleContext, root: &Path) -> Option<String> {
        if self.name.contains(['/', '\\']) {
            return None;
        }
        let bytes = context
            .files
            .read(&root.join("_hooks").join(self.name))
            .ok()?;
        let text = str::from_utf8(&bytes)
            .ok()
            .filter(|text| text.contains("command -v"))?;
        Some(text.split_once("\nfi\n")?.1.trim_end().into())
    }
}

/// Whether the path goes on with a character at which win-hooks stops reading, such as a space inside quotes.
fn is_path_truncated(command: &str, path: &str) -> bool {
    let rest = command.split_once(path).map_or("", |(_, rest)| rest);
    !rest.is_empty() && !rest.starts_with('"')
}

/// The backup is written once, and goes stale when the plugin is updated in place. So it counts only if every
/// handler of the file still fits it.
fn command_in_backup(context: &RuleContext, hook: &Hook) -> Option<String> {
    let path = &hook.document().path;
    let backup = parse_document(
        path,
        &context.files.read(&path.with_added_extension("bak")).ok()?,
    );
    let pairs = pair_with_old_handlers(&hook.event_map, backup.get("hooks")?);
    let fits = |(now, old): &(&Node, Option<&Node>)| match now
        .get_str("command")
        .and_then(DispatcherCall::parse)
    {
        Some(wrapped) => old
            .and_then(|old| old.get_str("command"))
            .is_some_and(|old| wrapped.was_generated_from(old)),
        None => old.is_some(),
    };
    let (_, old) = pairs.iter().find(|(now, _)| now.span == hook.entry.span)?;
    if !pairs.iter().all(fits) {
        return None;
    }
    (*old)?.get_str("command").map(String::from)
}

/// Each handler, with the one that has its event, group and position in an older map of events.
pub(super) fn pair_with_old_handlers<'a>(
    events: &'a Node,
    old: &'a Node,
) -> Vec<(&'a Node, Option<&'a Node>)> {
    let handlers = |group: &'a Node| group.get("hooks").map_or(&[][..], Node::items);
    let mut pairs = Vec::new();
    for event in events.members() {
        for (index, group) in event.node.items().iter().enumerate() {
            let old = old
                .get(&event.key)
                .and_then(|groups| groups.items().get(index))
                .map_or(&[][..], handlers);
            pairs.extend(
                handlers(group)
                    .iter()
                    .enumerate()
                    .map(|(index, handler)| (handler, old.get(index))),
            );
        }
    }
    pairs
}
