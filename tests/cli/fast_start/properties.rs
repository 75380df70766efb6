//! The fast way starts what the slow way does, while versions and tools come and go.

use super::stand_ins::{UNSET_VARIABLES, add_npx, add_pyenv_shims};
use super::{package_changes, version_changes};

#[test]
fn both_ways_start_the_same_python_whatever_is_installed_and_chosen() {
    version_changes::pyenv(add_pyenv_shims, UNSET_VARIABLES).assert_same_starts(16);
}

#[test]
fn both_ways_start_the_same_tool_wherever_it_is_installed() {
    let calls = [
        "npx lint",
        "npx -y lint",
        "npx --no-install lint",
        "npx lint@latest",
    ];
    package_changes::assert_same_starts("npx", &calls, 16, add_npx, UNSET_VARIABLES);
}
