//! What the languages' own functions do, as far as that bears on a hook's input, output and imports.

pub(super) mod dispatch;
mod javascript;
mod javascript_system;
mod methods;
mod paths;
mod powershell;
mod python;
mod python_system;
