//! What each Python has built in.

use std::ops::RangeInclusive;

use ruff_python_stdlib::sys::is_known_standard_library;

/// The minor versions of Python 3 whose modules are known.
const KNOWN_MINORS: RangeInclusive<u8> = 7..=14;

/// Names that came after their module, with the minor version that added each.
const NEWER_NAMES: [(&str, u8); 16] = [
    ("datetime.UTC", 11),
    ("enum.StrEnum", 11),
    ("asyncio.TaskGroup", 11),
    ("asyncio.timeout", 11),
    ("contextlib.chdir", 11),
    ("hashlib.file_digest", 11),
    ("itertools.batched", 12),
    ("itertools.pairwise", 10),
    ("typing.Never", 11),
    ("typing.NotRequired", 11),
    ("typing.Required", 11),
    ("typing.Self", 11),
    ("typing.ParamSpec", 10),
    ("typing.TypeAlias", 10),
    ("typing.TypeGuard", 10),
    ("typing.override", 12),
];

/// The minor versions of Python 3 that have this top-level module. Beyond the known ones, nothing changes.
pub fn minors_with_module(module: &str) -> Option<RangeInclusive<u8>> {
    let mut minors = KNOWN_MINORS.filter(|minor| is_known_standard_library(*minor, module));
    let first = minors.next()?;
    let last = minors.next_back().unwrap_or(first);
    let start = if first == *KNOWN_MINORS.start() {
        0
    } else {
        first
    };
    let end = if last == *KNOWN_MINORS.end() {
        u8::MAX
    } else {
        last
    };
    Some(start..=end)
}

/// Whether the newest known Python has this top-level module.
pub fn is_standard_module(module: &str) -> bool {
    is_known_standard_library(*KNOWN_MINORS.end(), module)
}

/// For a dotted name such as `datetime.UTC`, which older versions of its module lack.
pub fn minor_that_adds(name: &str) -> Option<u8> {
    NEWER_NAMES
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, minor)| *minor)
}

/// Whether Python for Windows lacks this module, or this dotted name of a module.
pub fn is_unix_only(name: &str) -> bool {
    matches!(
        name,
        "curses"
            | "fcntl"
            | "grp"
            | "posix"
            | "pty"
            | "pwd"
            | "readline"
            | "resource"
            | "syslog"
            | "termios"
            | "tty"
            | "os.fork"
            | "os.getuid"
            | "os.geteuid"
            | "os.killpg"
            | "os.setsid"
            | "os.uname"
            | "signal.alarm"
            | "signal.SIGALRM"
            | "signal.SIGHUP"
            | "signal.SIGKILL"
            | "signal.SIGPIPE"
            | "socket.AF_UNIX"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_has_the_versions_that_ship_it() {
        assert_eq!(minors_with_module("json"), Some(0..=u8::MAX));
        assert_eq!(minors_with_module("tomllib"), Some(11..=u8::MAX));
        assert_eq!(minors_with_module("distutils"), Some(0..=11));
        assert_eq!(minors_with_module("yaml"), None);
    }
}
