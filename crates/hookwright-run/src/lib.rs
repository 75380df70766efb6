//! The launcher: starts a hook on whatever this machine has.
