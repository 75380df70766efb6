//! What a rule reports.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_syntax::document::Location;

use super::{
    ConfigFault, Hook, HookFile, HookSource, Repair, RepairAction, Rule, Severity, SourceKind,
};

#[derive(Debug, Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub host: HostName,
    /// The systems on which the fault shows.
    pub systems: Vec<&'static str>,
    pub hook_source: HookSource,
    pub file: Option<Rc<HookFile>>,
    pub hook: Option<Rc<Hook>>,
    /// The other hooks that have the same finding, where `check` has made one of several.
    pub other_hooks: Vec<Rc<Hook>>,
    /// The index, in the hook's analysis, of the step that it is about.
    pub step: Option<usize>,
    pub event: Option<String>,
    pub location: Location,
    /// What goes wrong, for someone who has never heard of a shebang.
    pub message: String,
    /// A few words for the first screen, the same for every finding with this cause, such as "jq is not installed".
    /// Without them, `rules::short_cause` has words for the rule.
    pub cause: Option<String>,
    /// The cause in terms of what a person installs, such as "Git for Windows is not installed" for a missing `cat`.
    /// It outranks `cause`.
    pub install_cause: Option<String>,
    /// What to do about it by hand.
    pub advice: String,
    /// The ways to repair it, best first.
    pub repairs: Vec<Repair>,
    /// Why no repair can be made.
    pub obstacle: Option<String>,
    /// The hooks whose approval a repair would have cost, if that is the obstacle.
    pub approvals_at_risk: Vec<Rc<Hook>>,
    /// The command that installs what is missing.
    pub install_command: Option<String>,
    /// What users must have for the finding not to apply: a program, a package or a version, such as `bun`, `yaml` or
    /// `python3>=3.10`. An author who states that in `hookwright.toml` is not shown the finding.
    pub requirement: Option<String>,
    /// The script that is not there, as the hook names it.
    pub missing_script: Option<String>,
    /// The launcher keeps the hook from failing noisily, but it still does not run.
    pub is_silenced: bool,
    /// It is about another host's file, which this host reads only under a setting that cannot be seen.
    pub is_conditional: bool,
}

impl Finding {
    fn new(
        rule: &'static Rule,
        host: HostName,
        hook_source: &HookSource,
        location: Location,
        message: String,
    ) -> Self {
        Self {
            rule,
            severity: rule.severity,
            host,
            systems: Vec::new(),
            hook_source: hook_source.clone(),
            file: None,
            hook: None,
            other_hooks: Vec::new(),
            step: None,
            event: None,
            location,
            message,
            cause: None,
            install_cause: None,
            advice: String::new(),
            repairs: Vec::new(),
            obstacle: None,
            approvals_at_risk: Vec::new(),
            install_command: None,
            requirement: None,
            missing_script: None,
            is_silenced: false,
            is_conditional: false,
        }
    }

    pub fn for_hook(
        rule: &'static Rule,
        hook: &Rc<Hook>,
        location: Location,
        message: impl Into<String>,
    ) -> Self {
        Self {
            file: Some(hook.file.clone()),
            hook: Some(hook.clone()),
            event: Some(hook.event.clone()),
            ..Self::new(
                rule,
                hook.host,
                &hook.file.hook_source,
                location,
                message.into(),
            )
        }
    }

    /// A finding that concerns no host, and no system in particular.
    pub fn for_file(rule: &'static Rule, location: Location, message: String) -> Self {
        Self::new(
            rule,
            HostName::default(),
            &HookSource::settings(SourceKind::Project),
            location,
            message,
        )
    }

    pub fn from_config_fault(rule: &'static Rule, host: HostName, fault: &ConfigFault) -> Self {
        let repair = match &fault.file {
            Some(file) if !fault.edits.is_empty() => Some(RepairAction::EditDocument(
                file.document.clone(),
                fault.edits.clone(),
            )),
            _ => None,
        };
        let finding = Self::new(
            rule,
            host,
            &fault.hook_source,
            fault.location.clone(),
            fault.message.clone(),
        );
        Self {
            file: fault.file.clone(),
            event: fault.event.clone(),
            ..finding
        }
        .with_advice(&fault.advice)
        .with_repair(repair)
    }

    /// Lowers the severity to `severity`, if it is higher.
    pub fn cap_severity(mut self, severity: Severity) -> Self {
        self.severity = self.severity.min(severity);
        self
    }

    /// Lowers the severity to `severity` when `condition` holds.
    pub fn cap_severity_if(self, severity: Severity, condition: bool) -> Self {
        if condition {
            self.cap_severity(severity)
        } else {
            self
        }
    }

    pub fn with_advice(self, advice: impl Into<String>) -> Self {
        Self {
            advice: advice.into(),
            ..self
        }
    }

    pub fn with_cause(self, cause: impl Into<String>) -> Self {
        Self {
            cause: Some(cause.into()),
            ..self
        }
    }

    pub fn with_requirement(self, requirement: impl Into<String>) -> Self {
        Self {
            requirement: Some(requirement.into()),
            ..self
        }
    }

    /// Adds a way to repair it, if there is one, after those that it has.
    pub fn with_repair(mut self, repair: Option<impl Into<Repair>>) -> Self {
        self.repairs.extend(repair.map(Into::into));
        self
    }

    /// The file that declares its hook, or else the one that it is about.
    pub fn declaring_file(&self) -> &Path {
        self.file
            .as_ref()
            .map_or(&self.location.file, |file| &file.document.path)
    }

    /// The files that its first repair changes.
    pub fn changed_files(&self) -> impl Iterator<Item = &Path> {
        let own = self
            .hook
            .as_ref()
            .map(|hook| hook.document().path.as_path());
        let actions = self
            .repairs
            .iter()
            .take(1)
            .flat_map(|repair| &repair.actions);
        actions.filter_map(move |action| match action.file() {
            None if action.changes_command() => own,
            file => file,
        })
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it can be made to work, and not only be silenced.
    pub fn is_repairable(&self) -> bool {
        self.repairs.iter().any(|repair| !repair.only_silences)
    }
}
