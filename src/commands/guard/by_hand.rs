//! The modes of `guard stop` that a person runs: `--check`, `--scan` and `--self-test`.

use std::io;
use std::path::Path;

use hookwright_run::runtime::Environment;

use super::stdin::read_stdin;
use crate::commands::exit::Exit;
use crate::guard::stop;
use crate::leak::{self, StrayTokens};
use crate::output;

pub(super) fn check_stdin() -> Exit {
    let leak = leak::find(&read_stdin(), &configured_tokens());
    output::leak::print_leak_json(None, leak.as_ref(), None);
    Exit::Success
}

/// A missing file exits 1, as it does in stop-guard.
pub(super) fn scan_transcript(file: &Path) -> Exit {
    let error = match stop::find_leak_in_transcript(file, &configured_tokens()) {
        Ok(leak) => {
            output::leak::print_leak_json(Some(file), leak.as_ref(), None);
            return Exit::Success;
        }
        Err(error) => error,
    };
    let cause = if error.kind() == io::ErrorKind::NotFound {
        "file not found".to_owned()
    } else {
        error.to_string()
    };
    output::leak::print_leak_json(Some(file), None, Some(&cause));
    output::print_error(&format!("cannot read {}: {cause}", file.display()));
    Exit::FaultsRemain
}

pub(super) fn self_test() -> Exit {
    let results = stop::samples().map(|sample| {
        let found = leak::find(&sample.text, &StrayTokens::default());
        output::leak::SelfTestResult {
            label: sample.label,
            passed: found.is_some() == sample.is_leak,
            found,
        }
    });
    output::leak::print_self_test(&results);
    if results.iter().all(|result| result.passed) {
        Exit::Success
    } else {
        Exit::FaultsRemain
    }
}

fn configured_tokens() -> StrayTokens {
    stop::StopSettings::new(Environment::current(), false, 1).tokens
}
