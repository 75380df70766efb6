//! The rules: each judges a host's hooks against a target. None writes a file, starts a process or calls another rule.
//!
//! A rule is one file that declares it with `rule!` and has a `check`, or one folder whose `rule.rs` declares it.
//! `roster.rs` lists them all.

mod context;
mod declaration;
mod engine;
mod impact;
mod roster;
mod shared;
mod short_cause;

mod backslash_path;
mod bad_output;
mod crlf;
mod dead_interpreter;
mod dead_matcher;
mod disabled_hook;
mod duplicate_hook;
mod encoding;
mod failing_hook;
mod fallback_chain;
mod foreign_wrapper;
mod hangs;
mod ignored_field;
mod invalid_entry;
mod invalid_json;
mod lost_exit_code;
mod lost_refusal;
mod missing_import;
mod missing_script;
mod missing_tool;
mod not_executable;
mod not_portable;
mod other_host;
mod outdated_repair;
mod phantom_input;
mod python_encoding;
mod recursive_script;
mod relative_path;
mod slow_start;
mod stale_launcher;
mod stop_loop;
mod syntax_error;
mod timeout_unit;
mod unapproved;
mod unknown_event;
mod unquoted_path;
mod unread_file;
mod untranslated;
mod unused_waiver;
mod wrong_shell;

pub use self::disabled_hook::check_disabled_hooks;
pub use self::engine::{HookCode, check, check_with_code, unread_code};
pub use self::impact::{ErrorsByHook, Impact, assess_impact};
pub use self::roster::{
    BAD_OUTPUT, DISABLED_HOOK, FAILING_HOOK, HANGS, LOST_REFUSAL, OTHER_HOST, SLOW_START,
    STALE_LAUNCHER, STOP_LOOP, UNAPPROVED, UNREAD_FILE, UNUSED_WAIVER, UnknownRule, all,
    find_by_id,
};
pub use self::shared::event_name::is_made_up_event;
pub use self::shared::terminal_path::not_found_by_host;
pub use self::short_cause::short_cause;
pub use self::slow_start::detour_of;
