//! The `hookwright` command: parse, dispatch, exit.

fn main() {}
