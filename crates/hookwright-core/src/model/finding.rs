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
    /// The machines on which it bites.
    pub systems: Vec<&'static str>,
    pub hook_source: HookSource,
    pub file: Option<Rc<HookFile>>,
    pub hook: Option<Rc<Hook>>,
    /// The index, in the hook's trace, of the step that it is about.
    pub step: Option<usize>,
    pub event: Option<String>,
    pub location: Location,
    /// What goes wrong, for someone who has never heard of a shebang.
    pub message: String,
    /// What to do about it by hand.
    pub advice: String,
    /// The ways to repair it, best first.
    pub repairs: Vec<Repair>,
    /// Why none of those ways is open.
    pub obstacle: Option<String>,
    /// The hooks whose approval a repair would have cost, if that is the obstacle.
    pub approvals_at_risk: Vec<Rc<Hook>>,
    /// The command that installs what is missing.
    pub install_command: Option<String>,
    /// The script that is not there, as the hook names it.
    pub missing_script: Option<String>,
    /// The launcher keeps the hook from failing noisily, but it still does not run.
    pub is_silenced: bool,
}

impl Finding {
    fn new(
        rule: &'static Rule,
        host: HostName,
        holder: &HookSource,
        place: Location,
        message: String,
    ) -> Self {
        Self {
            rule,
            severity: rule.severity,
            host,
            systems: Vec::new(),
            hook_source: holder.clone(),
            file: None,
            hook: None,
            step: None,
            event: None,
            location: place,
            message,
            advice: String::new(),
            repairs: Vec::new(),
            obstacle: None,
            approvals_at_risk: Vec::new(),
            install_command: None,
            missing_script: None,
            is_silenced: false,
        }
    }

    pub fn for_hook(
        rule: &'static Rule,
        hook: &Rc<Hook>,
        place: Location,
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
                place,
                message.into(),
            )
        }
    }

    /// A finding that concerns no host, and so bites on no system.
    pub fn for_file(rule: &'static Rule, place: Location, message: String) -> Self {
        Self::new(
            rule,
            HostName::Claude,
            &HookSource::settings(SourceKind::Project),
            place,
            message,
        )
    }

    pub fn from_config_fault(rule: &'static Rule, host: HostName, defect: &ConfigFault) -> Self {
        let mend = defect.file.as_ref().filter(|_| !defect.edits.is_empty());
        let mend = mend.map(|source| {
            RepairAction::EditDocument(source.document.clone(), defect.edits.clone())
        });
        let finding = Self::new(
            rule,
            host,
            &defect.hook_source,
            defect.location.clone(),
            defect.message.clone(),
        );
        Self {
            file: defect.file.clone(),
            event: defect.event.clone(),
            ..finding
        }
        .with_advice(&defect.advice)
        .with_repair(mend)
    }

    /// Lowers the severity to `severity` when `condition` holds.
    pub fn cap_severity_if(mut self, severity: Severity, condition: bool) -> Self {
        if condition {
            self.severity = self.severity.min(severity);
        }
        self
    }

    pub fn with_advice(self, advice: impl Into<String>) -> Self {
        Self {
            advice: advice.into(),
            ..self
        }
    }

    /// Adds a way to repair it, if there is one, after those that it has.
    pub fn with_repair(mut self, repair: Option<impl Into<Repair>>) -> Self {
        self.repairs.extend(repair.map(Into::into));
        self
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
        actions.filter_map(move |action| action.file().or(own.filter(|_| action.changes_command())))
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it can be made to work, and not only be silenced.
    pub fn is_repairable(&self) -> bool {
        self.repairs.iter().any(|repair| !repair.only_silences)
    }
}
