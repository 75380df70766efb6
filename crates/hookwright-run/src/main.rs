//! The slim launcher that plugins ship: `run`, and nothing else.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use hookwright_run::launch;

fn main() -> ExitCode {
    if let Some(code) = launch::run_if_shim() {
        return code;
    }
    let mut args: Vec<_> = std::env::args_os().skip(1).collect();
    match args.first().and_then(|first| first.to_str()) {
        Some("--version") => {
            let _ = writeln!(
                std::io::stdout(),
                "hookwright-run {}",
                env!("CARGO_PKG_VERSION")
            );
            ExitCode::SUCCESS
        }
        _ if args.is_empty() && std::io::stdin().is_terminal() => {
            launch::slim_main(vec!["--help".into()])
        }
        _ if args.is_empty() => launch::report_missing_args(),
        Some("run") => launch::slim_main(args.split_off(1)),
        _ => launch::slim_main(args),
    }
}
