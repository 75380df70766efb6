//! Whether a script can refuse with exit code 2.

use hookwright_syntax::encoding::Encoding;

const EXIT_2_PATTERNS: [&str; 5] = ["exit 2", "exit(2)", "Exit(2)", "exitCode = 2", "return 2"];

/// Whether the source, in any language, has a line that ends the script with exit code 2.
pub fn can_exit_2(source: &[u8]) -> bool {
    let source = Encoding::detect(source).decode(source).0;
    let is_whole = |line: &str, refusal| {
        line.split(refusal)
            .skip(1)
            .any(|rest| !rest.starts_with(char::is_numeric))
    };
    let mut code = source.lines().filter(|line| !is_comment(line.trim_start()));
    code.any(|line| {
        EXIT_2_PATTERNS
            .into_iter()
            .any(|refusal| is_whole(line, refusal))
    })
}

/// Whether a line is a comment in any language. An arm of a shell's `case`, such as `*) exit 2` or
/// `/*) exit 2`, starts much as a comment does.
fn is_comment(line: &str) -> bool {
    let in_block = line
        .strip_prefix("/**")
        .or(line.strip_prefix("/*"))
        .or(line.strip_prefix('*'));
    let is_prose =
        |rest: &str| rest.starts_with([' ', '\t']) && !rest.trim_start().starts_with([')', '|']);
    line.starts_with('#') || line.starts_with("//") || in_block.is_some_and(is_prose)
}
