//! Parses PowerShell with poshtree, and translates it into the common tree.
//!
//! PowerShell ignores case, so the names of variables, commands and methods are put in lower case.

mod calls;
mod command;
mod expression;
mod parser;
mod recognise;
mod statement;
mod strings;
mod translator;

pub use calls::{ENV_PREFIX, parse_calls};
pub use parser::{misread_as_quote, parse};
pub use recognise::looks_like_powershell;
