//! How Copilot CLI starts hooks.

use crate::hosts::runtime::HostRuntime;

pub(super) const RUNTIME: &dyn HostRuntime = &crate::hosts::claude::Claude;
