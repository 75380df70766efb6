//! The result that another build's heal stored is never reused, and never gets in the way. Never edit the copy.

use crate::demo_plugin::{broken, state};
use crate::support::Sandbox;

#[test]
fn it_is_replaced_without_a_word() {
    let sandbox = Sandbox::new();
    broken(&sandbox, "1.0.0");
    let start = || sandbox.run(&["heal", "--announce"]).exits(0).stdout;
    start();
    let announcement = start();
    let mut results = state(&sandbox).join("results").read_dir().unwrap();
    let file = results.next().unwrap().unwrap().path();
    let copy = include_str!("heal-result-1.txt");
    state(&sandbox).write(&file, copy);
    assert_eq!(start(), announcement);
    assert_ne!(state(&sandbox).read(&file), copy);
}
