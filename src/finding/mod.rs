//! What a rule reports.

mod repair;

use std::path::Path;
use std::rc::Rc;

use hookwright_run::entry::HostName;
pub use repair::{Action, Repair, Wanted};

use crate::document::Place;
use crate::hook::{Defect, Holder, Hook, Origin, Source};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    /// It probably fails, or will.
    Warning,
    /// It fails, never fires or loses its verdict.
    Error,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A rule's one declaration, from which `explain` and the docs are made.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// The severity of its usual case; a finding may be milder.
    pub severity: Severity,
    pub summary: &'static str,
    /// Markdown.
    pub page: &'static str,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub host: HostName,
    /// The machines on which it bites.
    pub systems: Vec<&'static str>,
    pub holder: Holder,
    pub source: Option<Rc<Source>>,
    pub hook: Option<Rc<Hook>>,
    /// The index, in the hook's trace, of the step that it is about.
    pub step: Option<usize>,
    pub event: Option<String>,
    pub place: Place,
    /// What goes wrong, for someone who has never heard of a shebang.
    pub message: String,
    /// What to do about it by hand.
    pub advice: String,
    /// The ways to repair it, best first.
    pub repairs: Vec<Repair>,
    /// Why none of those ways is open.
    pub obstacle: Option<String>,
    /// The hooks whose approval a repair would have cost, if that is the obstacle.
    pub at_stake: Vec<Rc<Hook>>,
    /// The command that installs what is missing.
    pub install: Option<String>,
    /// The launcher keeps the hook from failing noisily, but it still does not run.
    pub is_off: bool,
}

impl Finding {
    fn new(
        rule: &'static Rule,
        host: HostName,
        holder: &Holder,
        place: Place,
        message: String,
    ) -> Self {
        Self {
            rule,
            severity: rule.severity,
            host,
            systems: Vec::new(),
            holder: holder.clone(),
            source: None,
            hook: None,
            step: None,
            event: None,
            place,
            message,
            advice: String::new(),
            repairs: Vec::new(),
            obstacle: None,
            at_stake: Vec::new(),
            install: None,
            is_off: false,
        }
    }

    pub fn of_hook(
        rule: &'static Rule,
        hook: &Rc<Hook>,
        place: Place,
        message: impl Into<String>,
    ) -> Self {
        Self {
            source: Some(hook.source.clone()),
            hook: Some(hook.clone()),
            event: Some(hook.event.clone()),
            ..Self::new(rule, hook.host, &hook.source.holder, place, message.into())
        }
    }

    /// A finding that concerns no host, and so bites on no system.
    pub fn of_file(rule: &'static Rule, place: Place, message: String) -> Self {
        Self::new(
            rule,
            HostName::Claude,
            &Holder::settings(Origin::Project),
            place,
            message,
        )
    }

    pub fn of_defect(rule: &'static Rule, host: HostName, defect: &Defect) -> Self {
        let mend = defect.source.as_ref().filter(|_| !defect.mends.is_empty());
        let mend =
            mend.map(|source| Action::EditDocument(source.document.clone(), defect.mends.clone()));
        let finding = Self::new(
            rule,
            host,
            &defect.holder,
            defect.place.clone(),
            defect.message.clone(),
        );
        Self {
            source: defect.source.clone(),
            event: defect.event.clone(),
            ..finding
        }
        .advise(&defect.advice)
        .repair(mend)
    }

    /// Lowers the severity to `severity` when `condition` holds.
    pub fn only(mut self, severity: Severity, condition: bool) -> Self {
        if condition {
            self.severity = self.severity.min(severity);
        }
        self
    }

    pub fn advise(self, advice: impl Into<String>) -> Self {
        Self {
            advice: advice.into(),
            ..self
        }
    }

    /// Adds a way to repair it, if there is one, after those that it has.
    pub fn repair(mut self, repair: Option<impl Into<Repair>>) -> Self {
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
        self.repairs.iter().any(|repair| !repair.silences)
    }
}
