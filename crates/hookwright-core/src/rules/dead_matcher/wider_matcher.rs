//! The repair that adds the host's second shell tool to a guard's matcher.

use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_syntax::document::TextEdit;

use crate::hosts::MatcherSubject;
use crate::model::{Hook, RepairAction};
use crate::rules::context::RuleContext;
use crate::rules::shared::decisions::may_grant;

/// A matcher's file and offset. All the hooks of a group have the same.
type Group = (PathBuf, usize);

/// What is known of the groups whose matchers might be widened.
pub(super) struct WiderMatchers<'a> {
    context: &'a RuleContext<'a>,
    tool: &'a str,
    /// The groups with a hook that is not known to grant nothing.
    may_grant: HashSet<Group>,
    /// The hooks whose own code looks for the usual shell tool's name, and not for the second's.
    tests_tool_name: HashSet<*const Hook>,
}

impl<'a> WiderMatchers<'a> {
    pub fn new<'h>(
        context: &'a RuleContext<'a>,
        tool: &'a str,
        guards: impl Iterator<Item = &'h Rc<Hook>>,
    ) -> Self {
        let groups: HashSet<_> = guards.filter_map(|hook| group_of(hook)).collect();
        let wanted_group = |hook: &Hook| group_of(hook).filter(|group| groups.contains(group));
        let mut unproven = HashMap::default();
        let mut tests_tool_name = HashSet::default();
        if !groups.is_empty() {
            for hook in &context.inventory.hooks {
                unproven.extend(wanted_group(hook).map(|group| (Rc::as_ptr(hook), group)));
            }
            context.visit_hooks(
                |hook| wanted_group(hook).is_some(),
                |analysed_hook| {
                    let (hook, behaviour) =
                        (Rc::as_ptr(analysed_hook.hook), analysed_hook.behaviour());
                    if !may_grant(analysed_hook) {
                        unproven.remove(&hook);
                    }
                    if behaviour.uses_name(context.host.spec().tools.shell)
                        && !behaviour.uses_name(tool)
                    {
                        tests_tool_name.insert(hook);
                    }
                },
            );
        }
        Self {
            context,
            tool,
            may_grant: unproven.into_values().collect(),
            tests_tool_name,
        }
    }

    /// The error says why a wider matcher would not help, or would do harm.
    pub fn repair_for(&self, hook: &Rc<Hook>) -> Result<RepairAction, String> {
        let (tool, shell) = (self.tool, self.context.host.spec().tools.shell);
        if hook.condition().is_some() {
            return Err(format!("its `if` is for {shell} commands alone"));
        }
        if self.tests_tool_name.contains(&Rc::as_ptr(hook)) {
            return Err(format!("the hook's own code looks for the name {shell}"));
        }
        if group_of(hook).is_some_and(|group| self.may_grant.contains(&group)) {
            return Err(format!(
                "with a wider matcher, a hook might approve {tool} commands, past your permission settings"
            ));
        }
        self.edit(hook)
            .ok_or_else(|| format!("the matcher cannot simply be given `|{tool}`"))
    }

    fn edit(&self, hook: &Hook) -> Option<RepairAction> {
        let (host, old) = (self.context.host, hook.matcher_text());
        let addition = format!("|{}", self.tool);
        let [before, after] =
            [old, &format!("{old}{addition}")].map(|text| host.matcher(text, MatcherSubject::Tool));
        let others_stay = host
            .tools()
            .iter()
            .all(|name| *name == self.tool || before.matches(name) == after.matches(name));
        if !others_stay || !after.matches(self.tool) {
            return None;
        }
        let insertion = TextEdit::insert(old.len(), addition);
        let edits = hook
            .document()
            .edit_string(hook.matcher.as_ref()?, &[insertion])?;
        Some(RepairAction::EditDocument(hook.document().clone(), edits))
    }
}

fn group_of(hook: &Hook) -> Option<Group> {
    Some((
        hook.document().path.clone(),
        hook.matcher.as_ref()?.span.start,
    ))
}
