//! Times several commands against each other, so that a busy machine slows them all alike.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use super::support::Output;

pub struct Runner<'a> {
    name: String,
    command: Command,
    stdin: Option<PathBuf>,
    code: i32,
    set_up: Box<dyn FnMut() + 'a>,
}

/// Medians over the rounds, but the highest peak.
#[derive(Clone, Copy)]
pub struct Timing {
    /// User plus system time, with that of the children that were waited for.
    pub cpu_ms: f64,
    /// CPU time as a multiple of the first runner's in the same round. A shared machine changes pace every few
    /// seconds, so two medians can stem from different paces.
    pub to_first: f64,
    pub wall_ms: f64,
    pub peak_mb: f64,
}

impl<'a> Runner<'a> {
    /// A command that must exit 0. Name its program by an absolute path, or the search is timed too.
    pub fn new(name: impl Into<String>, command: Command) -> Self {
        Self {
            name: name.into(),
            command,
            stdin: None,
            code: 0,
            set_up: Box::new(|| {}),
        }
    }

    pub fn stdin(self, file: impl Into<PathBuf>) -> Self {
        Self {
            stdin: Some(file.into()),
            ..self
        }
    }

    pub fn exits(self, code: i32) -> Self {
        Self { code, ..self }
    }

    /// Work to do, untimed, before each run.
    pub fn before(self, set_up: impl FnMut() + 'a) -> Self {
        Self {
            set_up: Box::new(set_up),
            ..self
        }
    }

    fn prepare(&mut self) -> Result<&mut Command> {
        (self.set_up)();
        let stdin = match &self.stdin {
            Some(file) => File::open(file)
                .with_context(|| file.display().to_string())?
                .into(),
            None => Stdio::null(),
        };
        Ok(self.command.stdin(stdin))
    }

    fn warm_up(&mut self) -> Result<()> {
        let output = Output::from(
            self.prepare()?
                .output()
                .with_context(|| format!("cannot start {}", self.name))?,
        );
        ensure!(
            output.code == self.code,
            "{} should exit {}, but gave {output:?}",
            self.name,
            self.code
        );
        Ok(())
    }

    fn time(&mut self) -> Result<Timing> {
        let command = self.prepare()?.stdout(Stdio::null()).stderr(Stdio::null());
        // Linux counts this process's own peak into its child's. This lowers it to what is in use now.
        let _ = fs::write("/proc/self/clear_refs", "5");
        let started = Instant::now();
        let used = command.spawn()?.wait4()?;
        let wall = started.elapsed();
        ensure!(
            used.status.code() == Some(self.code),
            "{} ended with {}",
            self.name,
            used.status
        );
        Ok(Timing {
            cpu_ms: (used.rusage.utime + used.rusage.stime).as_secs_f64() * 1e3,
            to_first: 1.0,
            wall_ms: wall.as_secs_f64() * 1e3,
            peak_mb: used.rusage.maxrss as f64 / 1e6,
        })
    }
}

/// One warm-up round, then `rounds` timed ones, each in a new random order. Prints a line per runner.
pub fn race<const N: usize>(rounds: usize, mut runners: [Runner; N]) -> Result<[Timing; N]> {
    for runner in &mut runners {
        runner.warm_up()?;
    }
    let mut samples: [Vec<Timing>; N] = std::array::from_fn(|_| Vec::new());
    let mut order: Vec<usize> = (0..N).collect();
    for _ in 0..rounds {
        fastrand::shuffle(&mut order);
        for &index in &order {
            samples[index].push(runners[index].time()?);
        }
    }
    let timings = samples.each_ref().map(|own| summarise(own, &samples[0]));
    for (
        Runner { name, .. },
        Timing {
            cpu_ms,
            wall_ms,
            peak_mb,
            ..
        },
    ) in runners.iter().zip(timings)
    {
        println!("  {name:<44} {cpu_ms:>9.2} ms CPU {wall_ms:>9.2} ms wall {peak_mb:>7.1} MB");
    }
    Ok(timings)
}

fn summarise(samples: &[Timing], first: &[Timing]) -> Timing {
    Timing {
        cpu_ms: median(samples.iter().map(|sample| sample.cpu_ms).collect()),
        to_first: median(
            samples
                .iter()
                .zip(first)
                .map(|(own, first)| own.cpu_ms / first.cpu_ms)
                .collect(),
        ),
        wall_ms: median(samples.iter().map(|sample| sample.wall_ms).collect()),
        peak_mb: samples
            .iter()
            .map(|sample| sample.peak_mb)
            .fold(0.0, f64::max),
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}
