//! Masks what may differ on stderr between two runs: ISO-8601 timestamps, process ids and the temporary folder.

use std::path::Path;
use std::sync::LazyLock;

use hookwright_run::process::ProcessOutput;
use regex::bytes::{Captures, Regex};

pub(super) fn normalised_stderr(process: &ProcessOutput, folder: &Path) -> Vec<u8> {
    mask_volatile_text(
        &process.stderr.bytes,
        process.process_id,
        &folder.to_string_lossy(),
    )
}

/// A number is a process id if it is the command's own, or follows the word `pid`.
fn mask_volatile_text(stderr: &[u8], process_id: u32, folder: &str) -> Vec<u8> {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        let time = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?|\d{8}T\d{6}Z?";
        Regex::new(&format!(
            r#"(?-u)({time})|((?i)(?:\b|_)p?pid["']?[ :=#]*)\d+|\b\d+\b"#
        ))
        .expect("the pattern is valid")
    });
    let mut text = Vec::new();
    let mut done = 0;
    for offset in memchr::memmem::find_iter(stderr, folder) {
        text.extend([&stderr[done..offset], b"<tmp>"].concat());
        done = offset + folder.len();
    }
    text.extend(&stderr[done..]);
    let mask = |captures: &Captures<'_>| match (captures.get(1), captures.get(2)) {
        (Some(_), _) => b"<time>".to_vec(),
        (_, Some(label)) => [label.as_bytes(), b"<pid>"].concat(),
        _ if captures[0] == *process_id.to_string().as_bytes() => b"<pid>".to_vec(),
        _ => captures[0].to_vec(),
    };
    NOISE.replace_all(&text, mask).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_times_process_ids_and_the_folder_are_masked() {
        let text =
            "2026-01-02T03:04:05.678+01:00 [4711] PID=9 /t/x 47110 rapid 7 on 2026-01-02 at 03:04";
        let expected = "<time> [<pid>] PID=<pid> <tmp>/x 47110 rapid 7 on 2026-01-02 at 03:04";
        assert_eq!(
            String::from_utf8(mask_volatile_text(text.as_bytes(), 4711, "/t")).unwrap(),
            expected
        );
    }
}
