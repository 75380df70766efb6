//! A bar on stderr, in a terminal, once a scan has lasted long enough to wonder about.

use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const SHOW_AFTER: Duration = Duration::from_millis(500);
const TEMPLATE: &str =
    "Reading transcripts {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left";

/// Leaves the screen when dropped.
pub struct ScanProgressBar {
    bar: ProgressBar,
    shown: Once,
}

impl ScanProgressBar {
    pub fn new(bytes: u64) -> Self {
        let style =
            ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(bytes), ProgressDrawTarget::hidden());
        Self {
            bar: bar.with_style(style).with_finish(ProgressFinish::AndClear),
            shown: Once::new(),
        }
    }

    pub fn advance(&self, bytes: u64) {
        if self.bar.elapsed() > SHOW_AFTER {
            self.shown
                .call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        self.bar.inc(bytes);
    }
}
