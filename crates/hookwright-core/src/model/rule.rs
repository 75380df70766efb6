//! A rule's declaration: what it is called, how grave its findings are, and how the verbs are to treat them.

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

/// A rule's one declaration. `explain` and the docs are made from it, and the verbs take their policy from it.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    /// The severity of its usual case; a finding may be milder.
    pub severity: Severity,
    pub summary: &'static str,
    /// Markdown.
    pub page: &'static str,
    /// Whether `heal` may make its repairs with nobody watching.
    pub unattended: Unattended,
    /// Whether `check --fix` may make its repairs without `--unsafe-fixes`. An edit of a script's code always needs
    /// that flag.
    pub has_safe_fix: bool,
    /// The findings of other rules that `check` leaves out where this rule marks the same text.
    pub supersedes: &'static [Superseded],
    /// Whether the fault keeps a step from starting.
    pub start_failure: StartFailure,
    /// The id of another rule whose fault gives the same error message when the hook runs.
    pub fails_like: Option<&'static str>,
    /// What `check` makes of a finding in a file that another host loads too.
    pub in_shared_file: InSharedFile,
    /// Whether it looks after hookwright's own changes, so that its warnings are repaired along with the errors.
    pub is_upkeep: bool,
    /// Whether its findings still count for a hook that the user has switched off.
    pub applies_when_off: bool,
    /// Whether it has nothing to say of a launcher entry that the user wrote by hand.
    pub skips_handwritten_entries: bool,
    /// Whether it reports files as missing, which a package may get only once it is installed.
    pub reports_missing_files: bool,
}

impl Rule {
    /// A rule with the default policy: it is repaired only on request, and has no bearing on other rules.
    pub const fn new(
        id: &'static str,
        severity: Severity,
        summary: &'static str,
        page: &'static str,
    ) -> Self {
        Self {
            id,
            severity,
            summary,
            page,
            unattended: Unattended::Never,
            has_safe_fix: false,
            supersedes: &[],
            start_failure: StartFailure::None,
            fails_like: None,
            in_shared_file: InSharedFile::Report,
            is_upkeep: false,
            applies_when_off: false,
            skips_handwritten_entries: false,
            reports_missing_files: false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unattended {
    /// Right for any repair that changes when a hook fires, or for how long it runs.
    Never,
    /// Only where the repair leaves every matcher and timeout as it is.
    KeepingMatcherAndTimeout,
    /// Only where the repair changes no more than the launcher's options.
    ThroughLauncher,
    Allowed,
}

/// Another rule's finding that says the same thing in a less useful way.
#[derive(Debug)]
pub struct Superseded {
    /// That rule's id.
    pub rule: &'static str,
    /// Only where the marked text is this.
    pub only_at: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartFailure {
    /// The step starts all the same.
    None,
    /// The step does not start properly, and may end with any exit code.
    AnyExitCode,
    /// The step ends with a complaint and an exit code above 1, which a host may take for a refusal.
    Loud,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InSharedFile {
    Report,
    /// A warning about a field is dropped if the other host reads that field.
    DropIfOtherHostReadsField,
    /// The repair is right for one host only, so it is withheld if the other runs the hook and reads it otherwise.
    WithholdRepair,
}
