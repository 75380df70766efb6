//! A redirection into a folder that nothing has made. The shell then does not start the command.

use std::path::Path;

use super::rule::RULE;
use crate::analysis::behaviour::{Fact, FactKind, SourceLanguage, is_hole};
use crate::model::{Finding, Severity};
use crate::rules::context::{AnalysedHook, RuleContext};
use crate::target::DescribedMachine;

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let of_hook = |analysed_hook: AnalysedHook| {
        let mut before_any_folder = analysed_hook
            .facts()
            .take_while(|fact| !matches!(fact.kind, FactKind::MakesFolder(_)));
        before_any_folder.find_map(|fact| check_fact(analysed_hook, fact))
    };
    let is_made_by_another = |analysed_hook: &AnalysedHook| {
        let source = &analysed_hook.hook.file.hook_source.name;
        let mut others = context
            .analysed_hooks()
            .filter(|other| other.hook.file.hook_source.name == *source);
        others.any(|other| {
            other
                .behaviour()
                .has_fact(|kind| matches!(kind, FactKind::MakesFolder(_)))
                && of_hook(other).is_none()
        })
    };
    let suspects = context
        .analysed_hooks()
        .filter_map(|analysed_hook| Some((analysed_hook, of_hook(analysed_hook)?)));
    suspects
        .filter(|(analysed_hook, _)| !is_made_by_another(analysed_hook))
        .map(|(_, finding)| finding)
        .collect()
}

fn check_fact(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let FactKind::Opens { path, writes: true } = &fact.kind else {
        return None;
    };
    let (folder, _) = path
        .rsplit_once('/')
        .filter(|(folder, _)| !folder.contains(is_hole))?;
    // In a script, some other hook or an earlier run has mostly made it.
    if fact.language != SourceLanguage::Shell
        || fact.place.file().is_some()
        || !fact.reach.is_sure()
    {
        return None;
    }
    let inventory = analysed_hook.context.inventory;
    let is_below = |root: &Path| Path::new(folder).starts_with(root) && Path::new(folder) != root;
    let is_given = analysed_hook
        .analysis
        .invocation
        .roots
        .iter()
        .any(|(_, root)| root == folder)
        || folder.ends_with(analysed_hook.context.host.spec().folders.name);
    if is_given
        || !(is_below(&inventory.project)
            || is_below(&inventory.home)
            || is_below(&DescribedMachine::home()))
        || analysed_hook.context.files.is_folder(Path::new(folder))
    {
        return None;
    }
    let roots = [
        &inventory.project,
        &inventory.home,
        &DescribedMachine::home(),
    ];
    let name = roots
        .iter()
        .find_map(|root| Path::new(folder).strip_prefix(root).ok())?
        .display();
    let message = if analysed_hook.is_for_author() {
        format!(
            "A fresh project or home has no folder `{name}` for this file, and then the shell does not start the command."
        )
    } else {
        format!(
            "There is no folder `{name}` for this file, so the shell does not start the command."
        )
    };
    let finding = analysed_hook
        .finding_at(&RULE, &fact.place, message)
        .with_advice("Make the folder first, with mkdir -p, or leave the redirection out.");
    Some(finding.cap_severity_if(Severity::Warning, analysed_hook.is_for_author()))
}
