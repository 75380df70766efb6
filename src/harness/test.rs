//! `test`: each case in a fresh project and home, and then the contract.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use hookwright_core::fs::Files;
use hookwright_core::hosts::SearchRoots;
use hookwright_core::hosts::runtime::Verdict;
use hookwright_core::model::{Finding, Hook};
use hookwright_protocol::HostName;

use super::EventOutcome;
use super::case::{self, Case, Mismatch, Observed};
use super::contract::{self, ContractResult};
use super::runner::SuiteRunner;
use super::settings::{TestSettings, hook_matches_filter};
use super::suite::Suite;
use super::workspace::TempWorkspace;
use crate::config::test::ContractLevel;

pub struct TestOptions<'a> {
    pub path: &'a Path,
    pub cases: Option<&'a Path>,
    pub contract: ContractScope,
    pub update: bool,
    pub options: case::CaseOptions<'a>,
}

/// The hooks that the contract is applied to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ContractScope {
    HooksWithCases,
    /// At this level, or else at the configured one.
    All(Option<ContractLevel>),
}

#[derive(Default)]
pub struct TestReport {
    pub cases: Vec<CaseResult>,
    pub contract_results: Vec<ContractResult>,
    /// How many cases the filter or `--host` left out.
    pub filtered_out: usize,
    /// How many daemons the hooks left, and hookwright ended.
    pub orphans: usize,
}

pub struct CaseResult {
    pub name: String,
    pub path: PathBuf,
    pub outcome: EventOutcome,
    pub mismatches: Vec<Mismatch>,
    pub findings: Vec<Finding>,
    pub is_updated: bool,
}

impl CaseResult {
    pub fn passes(&self) -> bool {
        self.mismatches.is_empty() && !self.findings.iter().any(Finding::is_error)
    }
}

impl TestReport {
    pub fn passes(&self) -> bool {
        self.cases.iter().all(CaseResult::passes)
            && self.contract_results.iter().all(ContractResult::passes)
    }
}

pub fn run(request: &TestOptions<'_>, places: &SearchRoots) -> Result<TestReport> {
    let (files, mut report) = (Files::default(), TestReport::default());
    let (folder, stage) = (
        files.real_path(request.path),
        TempWorkspace::open(&places.environment, request.options.jobs)?,
    );
    let suites = find_suites(request, &folder, places, &files)?;
    let is_one_of_many = suites.len() > 1;
    // Every case is read before any hook runs, so that a bad one stops the run at once.
    let mut work = Vec::new();
    for suite in suites {
        let subject = SuiteRunner::new(suite, &stage, &files, request.options.timeout)?;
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
        cases.retain(|case| case.is_selected(&request.options));
        report.filtered_out += found - cases.len();
        let outcomes = cases
            .iter()
            .map(|case| prepare_case(&subject, case, request.options.host))
            .collect::<Result<Vec<_>>>()?;
        work.push((subject, cases, outcomes));
    }
    if work.iter().all(|(_, cases, _)| cases.is_empty()) {
        ensure!(
            report.filtered_out == 0,
            "none of the cases is chosen by the filter and the host"
        );
        if matches!(
            request.contract,
            ContractScope::HooksWithCases | ContractScope::All(Some(ContractLevel::Off))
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
        let hooks = hooks_under_contract(&subject, &results, request, &report.contract_results);
        let level = match request.contract {
            ContractScope::All(level) => {
                level.unwrap_or(subject.settings.level.max(ContractLevel::Basic))
            }
            ContractScope::HooksWithCases => subject.settings.level,
        };
        let outcomes: Vec<_> = results
            .iter()
            .map(|result| (result.name.as_str(), &result.outcome))
            .collect();
        report
            .contract_results
            .extend(contract::check_hooks(&subject, &hooks, level, &outcomes)?);
        report.cases.extend(results);
    }
    ensure!(
        report.cases.len() + report.contract_results.len() > 0,
        "{} has no command hook to test",
        request.path.display()
    );
    Ok(TestReport {
        orphans: stage.close(),
        ..report
    })
}

/// Each plugin and project with its own cases, and all of them as one for cases that lie above them.
fn find_suites(
    request: &TestOptions<'_>,
    folder: &Path,
    places: &SearchRoots,
    files: &Files,
) -> Result<Vec<Suite>> {
    let mut suites = Suite::find_all(request.path, request.options.host, places, files)?;
    let whole = Suite::select_or_merge(folder, &suites);
    if let Some(cases) = request.cases {
        ensure!(cases.is_dir(), "{} is not a folder", cases.display());
        return Ok(vec![whole]);
    }
    let is_own = suites.iter().any(|suite| suite.root == folder);
    if !is_own
        && files.is_folder(folder)
        && files.is_folder(&TestSettings::load(folder, files)?.cases)
    {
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

fn prepare_case(
    subject: &SuiteRunner<'_>,
    case: &Case,
    host: Option<HostName>,
) -> Result<EventOutcome> {
    let (suite, wanted) = (&subject.suite, case.host()?.or(host));
    let (host, event) = case.event(|name| suite.resolve_event(name, wanted))?;
    let mut outcome = subject.prepare(host, case.event_input(host, event)?);
    let is_meant = |hook: &&Rc<Hook>| {
        hook.event == event.name && hook_matches_filter(hook, case.hook_filter())
    };
    let candidates = suite.hooks(host.name()).filter(is_meant);
    (outcome.hooks, outcome.skipped) =
        suite.select_hooks(host, candidates, &outcome.payload(), &outcome.dirs);
    Ok(outcome)
}

fn run_cases(
    subject: &SuiteRunner<'_>,
    cases: Vec<Case>,
    mut outcomes: Vec<EventOutcome>,
    update: bool,
) -> Result<Vec<CaseResult>> {
    let files = subject.run_all(&mut outcomes, |index, scene| {
        cases[index].expect().read_files(scene)
    })?;
    let judge = |((mut case, outcome), files): ((Case, EventOutcome), _)| {
        let observed = Observed::from_outcome(&outcome, files);
        let is_waived = |one: &Finding| {
            one.hook
                .as_ref()
                .and_then(|hook| subject.settings.waiver_reason(one.rule.id, hook))
                .is_some()
        };
        let findings: Vec<_> = outcome
            .findings()
            .into_iter()
            .filter(|one| !is_waived(one))
            .collect();
        // What a broken hook did is not to become what is expected of it.
        let is_sound = !findings.iter().any(Finding::is_error)
            && outcome
                .runs()
                .all(|(_, run)| run.crash_description().is_none())
            && no_hook_message(subject, &case, &outcome).is_none();
        let is_updated = update && is_sound && case::update(&mut case, &observed)?;
        let mut mismatches = case.mismatches(&observed);
        mismatches.extend(
            no_hook_message(subject, &case, &outcome)
                .into_iter()
                .chain(unexpected_failures(&case, &outcome))
                .map(Mismatch::from_message),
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
fn no_hook_message(
    subject: &SuiteRunner<'_>,
    case: &Case,
    outcome: &EventOutcome,
) -> Option<String> {
    let can_run =
        |hook: &Hook| hook.command.is_some() && subject.suite.why_not_loaded(hook).is_none();
    let is_absent =
        outcome.hooks.is_empty() && !outcome.skipped.iter().any(|one| can_run(&one.hook));
    let named = case
        .hook_filter()
        .map(|part| format!(" with {part:?} in its command"))
        .unwrap_or_default();
    (is_absent && !case.expect().expects_no_hooks()).then(|| {
        format!(
            "{} loads no {} hook{named}",
            outcome.host.display_name(),
            outcome.event().name
        )
    })
}

/// A hook that fails lets everything pass, and one that crashes may block by accident.
fn unexpected_failures(case: &Case, outcome: &EventOutcome) -> Vec<String> {
    let failure = |(hook, run): (&Rc<Hook>, &super::HookExecution)| {
        let is_reported =
            run.timed_out() || run.exceeded_output_cap() || run.answer.bad_output.is_some();
        let failure = run
            .answer
            .failure
            .as_ref()
            .filter(|_| !is_reported && run.answer.verdict != Verdict::Block);
        let how = run
            .crash_description()
            .or(failure.map(|why| format!("fails: {why}")))?;
        Some(format!("`{}` {how}", hook.summary()))
    };
    outcome
        .runs()
        .filter(|_| !case.expect().expects_failure())
        .filter_map(failure)
        .collect()
}

fn hooks_under_contract(
    subject: &SuiteRunner<'_>,
    results: &[CaseResult],
    request: &TestOptions<'_>,
    done: &[ContractResult],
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
    let hooks = hooks.filter(|hook| {
        hook.command.is_some() && hook.load_state != hookwright_core::model::LoadState::Disabled
    });
    let hooks = hooks.filter(|hook| !done.iter().any(|audit| Rc::ptr_eq(&audit.hook, hook)));
    hooks
        .filter(|hook| request.contract != ContractScope::HooksWithCases || has_case(hook))
        .cloned()
        .collect()
}
