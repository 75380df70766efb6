//! Says that what is reported of a host comes from reading about it, and not from running it.

use hookwright_core::model::Finding;
use hookwright_protocol::HostName;

/// The sentence that goes with a host's hooks and findings. `None` for a host that was measured.
pub(super) fn host_caveat(host: HostName) -> Option<String> {
    let name = host.spec().display_name;
    (!host.is_measured()).then(|| {
        format!(
            "What is said of {name} comes from its documentation and source, and was not measured."
        )
    })
}

/// The same for one finding, with the condition under which it counts.
pub(super) fn finding_caveat(finding: &Finding) -> Option<String> {
    let caveat = host_caveat(finding.host)?;
    Some(if finding.is_conditional {
        format!("{caveat} It reads these hooks only where third-party configs are on.")
    } else {
        caveat
    })
}

/// The finding's message, with its caveat if it has one.
pub(super) fn message_with_caveat(finding: &Finding) -> String {
    match finding_caveat(finding) {
        Some(caveat) => format!("{} {caveat}", finding.message),
        None => finding.message.clone(),
    }
}
