//! Hooks that were written for Claude Code and run under another host, with the translating launcher or without it.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::translate::{self, WRITTEN_FOR};
use hookwright_protocol::wrapped::LauncherOptions;
use hookwright_protocol::{MatcherSubject, WorkingDirPolicy};

use super::host::HostContext;
use super::invocation::{self, PluginFolders};
use super::roster::host;
use crate::model::{Declaration, Handler, Hook, HookCommand, HookInvocation};

impl<'a> HostContext<'a> {
    /// The hook as Claude Code would load it, if it is written for Claude Code and this is another host.
    pub fn as_written(&self, hook: &Hook) -> Option<Rc<Hook>> {
        if !hook.is_translated() && !self.host.is_foreign(hook, self.files) {
            return None;
        }
        let event = translate::event_written_as(hook.host, &hook.event)?;
        // A ported hook's matcher has this host's names, which tell Claude Code nothing.
        let source = host(WRITTEN_FOR);
        let matcher = source.matcher_at(hook.matcher_text(), event);
        let is_understood = event.matcher_subject != MatcherSubject::Tool
            || source.tools().iter().any(|tool| matcher.matches(tool));
        let declaration = Declaration {
            event: event.name.into(),
            matcher: hook.matcher.clone().filter(|_| is_understood),
            ..(*hook.declaration).clone()
        };
        Some(Rc::new(Hook {
            host: WRITTEN_FOR,
            handler: Handler::read(&hook.entry, &WRITTEN_FOR.spec().entry),
            declaration: Rc::new(declaration),
            ..hook.clone()
        }))
    }

    /// The same files and machine, for a hook from [`Self::as_written`].
    pub fn for_author_host(&self) -> HostContext<'a> {
        HostContext {
            host: host(WRITTEN_FOR),
            ..*self
        }
    }

    /// How the hook's own command is started: by its host, or by a launcher that translates.
    pub fn invocation(&self, hook: &Hook, command: &HookCommand) -> HookInvocation {
        let own = self
            .host
            .invocation(hook, command, self.inventory, self.target);
        if hook.is_translated()
            && let Some(wrapper) = hook.wrapper()
            && let Some(written) = self.as_written(hook)
        {
            return self.translated(&written, command, &wrapper.wrapped.options, own);
        }
        own
    }

    fn translated(
        &self,
        written: &Hook,
        command: &HookCommand,
        options: &LauncherOptions,
        own: HookInvocation,
    ) -> HookInvocation {
        let usual = PluginFolders::of(written);
        let folders = PluginFolders {
            root: options.plugin_root.as_deref().map(Path::new).or(usual.root),
            data: options.plugin_data.as_deref().map(Path::new).or(usual.data),
        };
        let mut translated =
            invocation::invocation(written, command, folders, self.inventory, self.target);
        // The launcher answers in JSON, so no shell can lose an exit code 2.
        translated.loses_exit_2 = false;
        let is_new = |(name, _): &(&str, String)| WRITTEN_FOR.spec().variable(name).is_none();
        translated
            .roots
            .extend(own.roots.into_iter().filter(is_new));
        if options.keep_native && own.working_dir == self.inventory.project {
            translated.working_dir_policy = WorkingDirPolicy::ProjectRoot;
        }
        translated
    }
}
