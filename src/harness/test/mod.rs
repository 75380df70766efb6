//! `test`: runs each case in a fresh project and home, and then checks the contract.

mod cases;
mod report;

use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use hookwright_core::fs::Files;
use hookwright_core::hosts::SearchRoots;
use hookwright_core::model::{Hook, LoadState};

use self::cases::{prepare_case, run_cases};
use super::case::{self, Case};
use super::contract::{self, ContractResult};
use super::outcome::EventOutcome;
use super::runner::SuiteRunner;
use super::settings::TestSettings;
use super::suite::Suite;
use super::workspace::TempWorkspace;
use crate::config::ContractLevel;

pub use report::{CaseResult, TestReport};

pub struct TestOptions<'a> {
    pub path: &'a Path,
    pub cases: Option<&'a Path>,
    pub contract: ContractScope,
    pub update: bool,
    pub case_options: case::CaseOptions<'a>,
}

/// The hooks that the contract is applied to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ContractScope {
    HooksWithCases,
    /// At this level, or else at the configured one.
    All(Option<ContractLevel>),
}

/// A suite whose cases are read and prepared, and have not run.
struct PreparedSuite<'a> {
    runner: SuiteRunner<'a>,
    cases: Vec<Case>,
    /// One for each of `cases`.
    outcomes: Vec<EventOutcome>,
}

pub fn run(options: &TestOptions<'_>, roots: &SearchRoots) -> Result<TestReport> {
    let files = Files::default();
    let folder = files.real_path(options.path);
    let workspace = TempWorkspace::open(&roots.environment, options.case_options.jobs)?;
    let suites = find_suites(options, &folder, roots, &files)?;
    let has_many_suites = suites.len() > 1;
    let mut report = TestReport::default();

    // Every case is read before any hook runs, so that a bad one stops the run at once.
    let mut prepared = Vec::new();
    for suite in suites {
        let runner = SuiteRunner::new(suite, &workspace, &files, &options.case_options)?;
        let mut cases = case::read_all(options.cases.unwrap_or(&runner.settings.cases), &files)?;
        let prefix = match runner.suite.root.strip_prefix(&folder) {
            Ok(prefix) if has_many_suites => prefix,
            _ => Path::new(""),
        };
        for case in &mut cases {
            case.name = prefix.join(&case.name).to_string_lossy().replace('\\', "/");
        }
        let total = cases.len();
        cases.retain(|case| case.is_selected(&options.case_options));
        report.filtered_out += total - cases.len();
        let outcomes = cases
            .iter()
            .map(|case| prepare_case(&runner, case, options.case_options.host))
            .collect::<Result<_>>()?;
        prepared.push(PreparedSuite {
            runner,
            cases,
            outcomes,
        });
    }
    if prepared.iter().all(|suite| suite.cases.is_empty()) {
        ensure!(
            report.filtered_out == 0,
            "none of the cases is chosen by the filter and the host"
        );
        if matches!(
            options.contract,
            ContractScope::HooksWithCases | ContractScope::All(Some(ContractLevel::Off))
        ) {
            let configured = prepared.first().map(|suite| &*suite.runner.settings.cases);
            bail!(
                "there are no cases in {}: write one, or test every hook with --contract",
                options.cases.or(configured).unwrap_or(&folder).display()
            );
        }
    }

    for suite in prepared {
        run_suite(suite, options, &mut report)?;
    }
    ensure!(
        report.cases.len() + report.contract_results.len() > 0,
        "{} has no command hook to test",
        options.path.display()
    );
    report.orphans = workspace.close();
    Ok(report)
}

/// Runs the suite's cases and then the contract, and adds the results to `report`.
fn run_suite(
    suite: PreparedSuite<'_>,
    options: &TestOptions<'_>,
    report: &mut TestReport,
) -> Result<()> {
    let runner = &suite.runner;
    let results = run_cases(runner, suite.cases, suite.outcomes, options.update)?;
    let hooks = hooks_under_contract(runner, &results, options, &report.contract_results);
    let level = match options.contract {
        ContractScope::All(level) => {
            level.unwrap_or(runner.settings.level.max(ContractLevel::Basic))
        }
        ContractScope::HooksWithCases => runner.settings.level,
    };
    let outcomes: Vec<_> = results
        .iter()
        .map(|result| (result.name.as_str(), &result.outcome))
        .collect();
    report
        .contract_results
        .extend(contract::check_hooks(runner, &hooks, level, &outcomes)?);
    report.cases.extend(results);
    Ok(())
}

/// Each plugin and project with its own cases, and all of them as one for cases that lie above them.
fn find_suites(
    options: &TestOptions<'_>,
    folder: &Path,
    roots: &SearchRoots,
    files: &Files,
) -> Result<Vec<Suite>> {
    let mut suites = Suite::find_all(options.path, options.case_options.host, roots, files)?;
    let whole = Suite::select_or_merge(folder, &suites);
    if let Some(cases) = options.cases {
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

fn hooks_under_contract(
    runner: &SuiteRunner<'_>,
    results: &[CaseResult],
    options: &TestOptions<'_>,
    done: &[ContractResult],
) -> Vec<Rc<Hook>> {
    let has_case = |hook| {
        results
            .iter()
            .flat_map(|result| &result.outcome.hooks)
            .any(|own| Rc::ptr_eq(own, hook))
    };
    runner
        .suite
        .all_hooks()
        .filter(|hook| hook.command.is_some() && hook.load_state != LoadState::Disabled)
        .filter(|hook| !done.iter().any(|result| Rc::ptr_eq(&result.hook, hook)))
        .filter(|hook| options.contract != ContractScope::HooksWithCases || has_case(hook))
        .cloned()
        .collect()
}
