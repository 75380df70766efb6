//! `test`: each case in a fresh project and home, and then the contract.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use hookwright_run::entry::HostName;

use super::Outcome;
use super::case::{self, Case, Mismatch, Observed};
use super::contract::{self, Audit};
use super::settings::{Settings, is_named};
use super::stage::Stage;
use super::subject::Subject;
use super::suite::Suite;
use crate::config::test::Level;
use crate::files::Files;
use crate::finding::Finding;
use crate::hook::Hook;
use crate::host::Places;
use crate::host::conduct::Verdict;

pub struct Request<'a> {
    pub path: &'a Path,
    pub cases: Option<&'a Path>,
    pub contract: Reach,
    pub update: bool,
    pub options: case::Options<'a>,
}

/// The hooks that the contract is applied to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    ThoseWithCases,
    /// At this level, or else at the configured one.
    All(Option<Level>),
}

#[derive(Default)]
pub struct Report {
    pub cases: Vec<CaseResult>,
    pub audits: Vec<Audit>,
    /// How many cases the filter or `--host` left out.
    pub left_out: usize,
    /// How many daemons the hooks left, and hookwright ended.
    pub orphans: usize,
}

pub struct CaseResult {
    pub name: String,
    pub path: PathBuf,
    pub outcome: Outcome,
    pub mismatches: Vec<Mismatch>,
    pub findings: Vec<Finding>,
    pub is_updated: bool,
}

impl CaseResult {
    pub fn passes(&self) -> bool {
        self.mismatches.is_empty() && !self.findings.iter().any(Finding::is_error)
    }
}

impl Report {
    pub fn passes(&self) -> bool {
        self.cases.iter().all(CaseResult::passes) && self.audits.iter().all(Audit::passes)
    }
}

pub fn run(request: &Request<'_>, places: &Places) -> Result<Report> {
    let (files, mut report) = (Files::default(), Report::default());
    let (folder, stage) = (
        files.real(request.path),
        Stage::open(&places.environment, request.options.jobs)?,
    );
    let suites = suites(request, &folder, places, &files)?;
    let is_one_of_many = suites.len() > 1;
    // Every case is read before any hook runs, so that a bad one stops the run at once.
    let mut work = Vec::new();
    for suite in suites {
        let subject = Subject::new(suite, &stage, &files, request.options.patience)?;
        let mut cases = case::read_all(request.cases.unwrap_or(&subject.settings.cases), &files)?;
        let prefix = subject
            .suite
            .root
            .strip_prefix(&folder)
            .ok()
            .filter(|_| is_one_of_many);
        for case in &mut cases {
            case.name = prefix
                .unwrap_or(Path::new(""))
                .join(&case.name)
                .to_string_lossy()
                .replace('\\', "/");
        }
        let found = cases.len();
        cases.retain(|case| case.is_chosen(&request.options));
        report.left_out += found - cases.len();
        let outcomes = cases
            .iter()
            .map(|case| stage_case(&subject, case, request.options.host))
            .collect::<Result<Vec<_>>>()?;
        work.push((subject, cases, outcomes));
    }
    if work.iter().all(|(_, cases, _)| cases.is_empty()) {
        ensure!(
            report.left_out == 0,
            "none of the cases is chosen by the filter and the host"
        );
        if matches!(
            request.contract,
            Reach::ThoseWithCases | Reach::All(Some(Level::Off))
        ) {
            let place = request
                .cases
                .or(work.first().map(|(subject, ..)| &*subject.settings.cases))
                .unwrap_or(&folder);
            bail!(
                "there are no cases in {}: write one, or test every hook with --contract",
                place.display()
            );
        }
    }
    for (subject, cases, outcomes) in work {
        let results = run_cases(&subject, cases, outcomes, request.update)?;
        let hooks = bound_hooks(&subject, &results, request, &report.audits);
        let level = match request.contract {
            Reach::All(level) => level.unwrap_or(subject.settings.level.max(Level::Basic)),
            Reach::ThoseWithCases => subject.settings.level,
        };
        let outcomes: Vec<_> = results
            .iter()
            .map(|result| (result.name.as_str(), &result.outcome))
            .collect();
        report
            .audits
            .extend(contract::apply(&subject, &hooks, level, &outcomes)?);
        report.cases.extend(results);
    }
    ensure!(
        report.cases.len() + report.audits.len() > 0,
        "{} has no command hook to test",
        request.path.display()
    );
    Ok(Report {
        orphans: stage.close(),
        ..report
    })
}

/// Each plugin and project with its own cases, and all of them as one for cases that lie above them.
fn suites(
    request: &Request<'_>,
    folder: &Path,
    places: &Places,
    files: &Files,
) -> Result<Vec<Suite>> {
    let mut suites = Suite::each_below(request.path, request.options.host, places, files)?;
    let whole = Suite::at(folder, &suites);
    if let Some(cases) = request.cases {
        ensure!(cases.is_dir(), "{} is not a folder", cases.display());
        return Ok(vec![whole]);
    }
    let is_own = suites.iter().any(|suite| suite.root == folder);
    if !is_own && files.is_folder(folder) && files.is_folder(&Settings::of(folder, files)?.cases) {
        suites.insert(
            0,
            Suite {
                root: folder.to_owned(),
                ..whole
            },
        );
    }
    Ok(suites)
}

fn stage_case(subject: &Subject<'_>, case: &Case, host: Option<HostName>) -> Result<Outcome> {
    let (suite, wanted) = (&subject.suite, case.host()?.or(host));
    let (host, event) = case.event(|name| suite.event(name, wanted))?;
    let mut outcome = subject.set(host, case.occasion(host, event)?);
    let is_meant =
        |hook: &&Rc<Hook>| hook.event == event.name && is_named(hook, case.hook_filter());
    let candidates = suite.hooks(host.name()).filter(is_meant);
    (outcome.hooks, outcome.skipped) =
        suite.choose(host, candidates, &outcome.payload(), &outcome.scene);
    Ok(outcome)
}

fn run_cases(
    subject: &Subject<'_>,
    cases: Vec<Case>,
    mut outcomes: Vec<Outcome>,
    update: bool,
) -> Result<Vec<CaseResult>> {
    let files = subject.play(&mut outcomes, |index, scene| {
        cases[index].expect().read_files(scene)
    })?;
    let judge = |((mut case, outcome), files): ((Case, Outcome), _)| {
        let observed = Observed::of(&outcome, files);
        let is_waived = |one: &Finding| {
            one.hook
                .as_ref()
                .and_then(|hook| subject.settings.waiver(one.rule.id, hook))
                .is_some()
        };
        let findings: Vec<_> = outcome
            .findings()
            .into_iter()
            .filter(|one| !is_waived(one))
            .collect();
        // What a broken hook did is not to become what is expected of it.
        let is_sound = !findings.iter().any(Finding::is_error)
            && outcome.runs().all(|(_, run)| run.crash().is_none())
            && absence(subject, &case, &outcome).is_none();
        let is_updated = update && is_sound && case::update(&mut case, &observed)?;
        let mut mismatches = case.mismatches(&observed);
        mismatches.extend(
            absence(subject, &case, &outcome)
                .into_iter()
                .chain(failures(&case, &outcome))
                .map(Mismatch::plain),
        );
        Ok(CaseResult {
            name: case.name,
            path: case.path,
            outcome,
            mismatches,
            findings,
            is_updated,
        })
    };
    cases
        .into_iter()
        .zip(outcomes)
        .zip(files)
        .map(judge)
        .collect()
}

/// A case that no hook could ever answer would pass whatever became of the hooks.
fn absence(subject: &Subject<'_>, case: &Case, outcome: &Outcome) -> Option<String> {
    let can_run = |hook: &Hook| hook.command.is_some() && subject.suite.unloaded(hook).is_none();
    let is_absent =
        outcome.hooks.is_empty() && !outcome.skipped.iter().any(|one| can_run(&one.hook));
    let named = case
        .hook_filter()
        .map(|part| format!(" with {part:?} in its command"))
        .unwrap_or_default();
    (is_absent && !case.expect().names_no_hooks()).then(|| {
        format!(
            "{} loads no {} hook{named}",
            outcome.host.title(),
            outcome.event().name
        )
    })
}

/// A hook that fails lets everything pass, and one that crashes may block by accident.
fn failures(case: &Case, outcome: &Outcome) -> Vec<String> {
    let failure = |(hook, run): (&Rc<Hook>, &super::Run)| {
        let is_reported = run.timed_out() || run.floods() || run.answer.bad_output.is_some();
        let failure = run
            .answer
            .failure
            .as_ref()
            .filter(|_| !is_reported && run.answer.verdict != Verdict::Block);
        let how = run.crash().or(failure.map(|why| format!("fails: {why}")))?;
        Some(format!("`{}` {how}", hook.summary()))
    };
    outcome
        .runs()
        .filter(|_| !case.expect().names_a_failure())
        .filter_map(failure)
        .collect()
}

fn bound_hooks(
    subject: &Subject<'_>,
    results: &[CaseResult],
    request: &Request<'_>,
    done: &[Audit],
) -> Vec<Rc<Hook>> {
    let has_case = |hook| {
        results
            .iter()
            .flat_map(|result| &result.outcome.hooks)
            .any(|own| Rc::ptr_eq(own, hook))
    };
    let hooks = subject
        .suite
        .inventories
        .iter()
        .flat_map(|inventory| &inventory.hooks);
    let hooks = hooks
        .filter(|hook| hook.command.is_some() && hook.loading != crate::hook::Loading::Dormant);
    let hooks = hooks.filter(|hook| !done.iter().any(|audit| Rc::ptr_eq(&audit.hook, hook)));
    hooks
        .filter(|hook| request.contract != Reach::ThoseWithCases || has_case(hook))
        .cloned()
        .collect()
}
