//! Groups faults into rows: one for each cause and remedy.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use console::{measure_text_width, truncate_str};
use hookwright_core::model::{Finding, Hook};
use hookwright_core::rules;
use hookwright_protocol::HostName;
use indexmap::{IndexMap, IndexSet};

use crate::commands::triage::Fault;
use crate::output::command_name::with_command_name;
use crate::output::terminal::sanitise;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Remedy {
    /// There is nothing to do, or the row only informs.
    None,
    Patch,
    Command(String),
    /// In the host, which hookwright never does for its user.
    Approve,
    ByHand,
}

pub(super) struct Row {
    pub cause: String,
    pub remedy: Remedy,
    pub hooks: BTreeSet<*const Hook>,
    /// The plugins and settings.
    sources: IndexSet<String>,
    /// Empty where the screen is about one host.
    hosts: BTreeSet<HostName>,
}

pub(super) fn remedy(finding: &Finding) -> Remedy {
    let repair = finding.repairs.first();
    if repair.is_some_and(|repair| !repair.only_silences) {
        return Remedy::Patch;
    }
    if let Some(command) = &finding.install_command {
        return Remedy::Command(sanitise(command).into());
    }
    // An obstacle that a flag removes names the command with that flag.
    let mut quoted = finding.obstacle.iter().flat_map(|it| it.rsplit('`'));
    let with_flag = |text: &&str| {
        let words: Vec<_> = text.split(' ').collect();
        matches!(words[..], ["hookwright", "patch", "--shared" | "--yes"])
    };
    if let Some(command) = quoted.find(with_flag) {
        let named = with_command_name(&format!("`{command}"));
        return Remedy::Command(sanitise(&named[1..]).into());
    }
    if finding.rule.id == rules::UNAPPROVED.id && finding.cause.is_none() {
        Remedy::Approve
    } else {
        Remedy::ByHand
    }
}

/// The rows with the most hooks come first.
pub(super) fn group<'a>(
    faults: impl IntoIterator<Item = &'a Fault<'a>>,
    names_hosts: bool,
    remedy_for: fn(&Finding) -> Remedy,
) -> Vec<Row> {
    let mut rows = IndexMap::new();
    for Fault { finding, hook, .. } in faults {
        let cause = sanitise(rules::short_cause(finding)).into_owned();
        let remedy = remedy_for(finding);
        // One installation stands for all that it cures.
        let is_install = matches!(remedy, Remedy::Command(_)) && finding.install_command.is_some();
        let key = (remedy.clone(), (!is_install).then(|| cause.clone()));
        let row = rows.entry(key).or_insert_with(|| Row {
            cause: cause.clone(),
            remedy,
            hooks: BTreeSet::new(),
            sources: IndexSet::new(),
            hosts: BTreeSet::new(),
        });
        if row.cause != cause {
            row.cause = "what it needs is not installed".into();
        }
        row.hooks.extend(hook.map(Rc::as_ptr));
        row.sources.insert(source_name(finding));
        if names_hosts {
            row.hosts.insert(finding.host);
        }
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_key(|row| Reverse(row.hooks.len()));
    rows
}

/// A plugin goes by its name alone, unless `status NAME` would take that for a host's.
fn source_name(finding: &Finding) -> String {
    let source = &finding.hook_source;
    let name = match source.name.split_once('@') {
        _ if source.plugin.is_none() => source.display_name(),
        Some((name, _)) if name.parse::<HostName>().is_err() => name.into(),
        _ => source.name.clone(),
    };
    sanitise(&name).into_owned()
}

impl Row {
    /// Such as "lint, notes +3 (claude)", with as many names as fit.
    pub fn sources_text(&self, room: usize) -> String {
        /// Less of a name than this tells nothing.
        const MIN_NAME_CHARS: usize = 8;
        let hosts: Vec<_> = self.hosts.iter().map(|host| host.as_str()).collect();
        let ending = |named: usize, hosts: &str| {
            let more = match self.sources.len() - named {
                0 => String::new(),
                more => format!(" +{more}"),
            };
            match hosts {
                "" => more,
                hosts => format!("{more} ({hosts})"),
            }
        };
        let mut hosts_text = hosts.join(", ");
        if hosts.len() > 1 && ending(1, &hosts_text).len() + MIN_NAME_CHARS > room {
            hosts_text = format!("{} hosts", hosts.len());
        }
        let first_room = room.saturating_sub(ending(1, &hosts_text).len());
        let mut text = truncate_str(&self.sources[0], first_room.max(4), "...").into_owned();
        let mut named = 1;
        for name in self.sources.iter().skip(1) {
            let longer = format!("{text}, {name}");
            if measure_text_width(&longer) + ending(named + 1, &hosts_text).len() > room {
                break;
            }
            text = longer;
            named += 1;
        }
        truncate_str(&(text + &ending(named, &hosts_text)), room, "...").into_owned()
    }
}
