//! `--make-tmp`: gives a native Windows program a `/tmp`.

use std::fs;
use std::path::Path;

use hookwright_protocol::Os;

use super::debug::debug_log;
use super::hook::PreparedHook;

/// Windows takes `/tmp` for a folder at the top of the working directory's drive, where by default any user may make
/// one. A hook may refuse a call before it needs the folder, so it starts even if this fails.
pub(super) fn make_if_asked(hook: &PreparedHook) {
    let folder = Path::new("/tmp");
    if !hook.options.make_tmp || hook.environment.os() != Os::Windows || folder.is_dir() {
        return;
    }
    if let Err(error) = fs::create_dir(folder) {
        debug_log(&hook.environment, || format!("/tmp was not made: {error}"));
    }
}
