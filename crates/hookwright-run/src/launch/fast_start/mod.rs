//! Starts what a package runner or a version manager's shim would have started, without the detour.
