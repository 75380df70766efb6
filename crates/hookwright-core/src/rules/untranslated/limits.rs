//! What a translated hook uses that no translation can give it.

use hookwright_protocol::translate::{self, Feature};

use super::rule::RULE;
use crate::model::{Finding, Hook, Severity};
use crate::rules::context::AnalysedHook;

/// Code that names one of these uses it. The signs of the other features are common words.
const PLAIN_IN_CODE: [Feature; 3] = [Feature::Transcript, Feature::EnvFile, Feature::OtherAnswer];

pub(super) fn check(analysed: AnalysedHook, written: &Hook) -> Option<Finding> {
    let hook = analysed.hook;
    let limits = translate::limits(hook.host, &written.event).into_iter();
    let mut plain = limits.filter(|limit| PLAIN_IN_CODE.contains(&limit.feature));
    let (limit, name) = plain.find_map(|limit| {
        let mut signs = limit.feature.signs_in_code().iter();
        Some((
            limit,
            signs.find(|name| analysed.behaviour().uses_name(name))?,
        ))
    })?;
    let host = analysed.context.host.display_name();
    let message = format!("This hook uses `{name}`. {host} {}", limit.text);
    let location = hook.location(&hook.command.as_ref()?.node.span);
    let finding = Finding::for_hook(&RULE, hook, location, message)
        .with_cause("not all of it can be translated")
        .with_advice("Only its author can make that part work there.");
    Some(finding.cap_severity(Severity::Warning))
}
