//! The rules that read a hook's code.

mod bad_input;
mod memory;
mod rows;
mod rules;
mod table;
