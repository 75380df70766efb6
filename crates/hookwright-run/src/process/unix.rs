//! Processes on Unix: `exec`, process groups and signals.

use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::{emulate_default_handler, raise};

use super::exit::{OnSignal, ProcessExit};
use crate::files::read_head;

/// The signals that ask this process to end, and that must reach its children too.
pub(super) const ENDING_SIGNALS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// The groups of the bounded children that are running.
static RUNNING_GROUPS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn running_groups() -> MutexGuard<'static, Vec<Pid>> {
    RUNNING_GROUPS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
}

/// Lets `command` take this process's place, with its streams and signals. An error means that it did not start.
pub fn exec_or_wait(mut command: Command) -> io::Result<ProcessExit> {
    // `exec` gives a binary for another processor to /bin/sh, which exits 2 on it. Spawning reports the error.
    if read_head(command.get_program().as_ref()).is_ok_and(|head| is_foreign_binary(&head)) {
        return command.status().map(exit_from_status);
    }
    Err(command.exec())
}

fn is_foreign_binary(head: &[u8]) -> bool {
    match head {
        [b'#', b'!', ..] => false,
        [0x7f, b'E', b'L', b'F', ..] if !cfg!(target_os = "macos") => {
            match std::env::consts::ARCH {
                "x86_64" => head.get(18) != Some(&62),
                "aarch64" => head.get(18) != Some(&183),
                _ => false,
            }
        }
        [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => !cfg!(target_os = "macos"),
        _ => true,
    }
}

/// Ends this process the way a child ended: with its code, or by its signal.
pub fn exit_like(exit: ProcessExit) -> ExitCode {
    match exit {
        ProcessExit::Exited(code) => ExitCode::from(code as u8),
        ProcessExit::Signalled(signal) => {
            let _ = emulate_default_handler(signal).or_else(|_| raise(signal));
            ExitCode::from(128 + signal as u8)
        }
        ProcessExit::TimedOut => ExitCode::from(124),
    }
}

/// Starts a process that outlives this one, if it can.
pub fn spawn_detached(command: &mut Command) {
    let _ = command.process_group(0).spawn();
}

/// How much can be read without waiting. `None` once nothing more can come.
pub(super) fn unread_bytes(reader: &io::PipeReader) -> Option<usize> {
    let mut polled = [PollFd::new(reader, PollFlags::IN)];
    let _ = poll(&mut polled, Some(&Timespec::default()));
    let has_writer = !polled[0].revents().contains(PollFlags::HUP);
    let unread = rustix::io::ioctl_fionread(reader).ok()? as usize;
    (has_writer || unread > 0).then_some(unread)
}

/// Chooses what a request to end this process does to its bounded children. Each has a process group of its own, which
/// the signal would not reach by itself. Only the first call has an effect.
pub fn on_signal(action: OnSignal) {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        let Ok(mut signals) = Signals::new(ENDING_SIGNALS) else {
            return;
        };
        let _ = std::thread::Builder::new().spawn(move || {
            for signal in signals.forever() {
                handle_signal(signal, action);
            }
        });
    });
}

fn handle_signal(number: i32, action: OnSignal) {
    let groups = running_groups();
    for &group in groups.iter() {
        match (action, Signal::from_named_raw(number)) {
            (OnSignal::Forward, Some(signal)) => drop(kill_process_group(group, signal)),
            _ => kill_tree(group),
        }
    }
    if action == OnSignal::EndAll || groups.is_empty() {
        let _ = emulate_default_handler(number);
    }
}

pub(super) fn exit_from_status(status: ExitStatus) -> ProcessExit {
    status.signal().map_or(
        ProcessExit::Exited(status.code().unwrap_or(1)),
        ProcessExit::Signalled,
    )
}

pub(super) fn append_verbatim(command: &mut Command, text: &str) {
    command.arg(text);
}

/// A child and all that it starts. Dropping it lets them live on.
pub(super) struct ProcessTree(Pid);

impl ProcessTree {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Child, ProcessTree)> {
        let mut groups = running_groups();
        let child = command.process_group(0).spawn()?;
        let group = Pid::from_child(&child);
        groups.push(group);
        Ok((child, ProcessTree(group)))
    }

    pub(super) fn kill(&self) {
        kill_tree(self.0);
    }

    pub(super) fn terminate(&self) {
        let _ = kill_process_group(self.0, Signal::TERM);
    }

    /// Whether any of them still runs. `kill -0` is quick but counts zombies too, so the process list confirms it.
    pub(super) fn is_alive(&self) -> bool {
        let group = self.0.as_raw_nonzero().get();
        test_kill_process_group(self.0).is_ok()
            && list_live_processes()
                .iter()
                .any(|process| process.group == group)
    }

    /// Whether any of them is doing something other than sleeping.
    pub(super) fn is_busy(&self) -> bool {
        let group = self.0.as_raw_nonzero().get();
        list_live_processes()
            .iter()
            .any(|process| process.group == group && !process.is_asleep)
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        running_groups().retain(|group| *group != self.0);
    }
}

/// Kills a tree if this process dies first. `SIGKILL` cannot be passed on, and one that is sent to this process's
/// group misses the tree's. So a shell in a third group waits for the end of a pipe that only this process holds.
pub(super) struct Watchdog(Option<Child>);

impl Watchdog {
    /// Where no shell can be started, it does nothing.
    pub(super) fn start() -> Watchdog {
        let mut shell = Command::new("/bin/sh");
        shell
            .args([
                "-c",
                r#"read -r target && { read -r _; kill -9 "$target"; }"#,
            ])
            .env_clear();
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Watchdog(shell.process_group(0).spawn().ok())
    }

    pub(super) fn watch(&mut self, tree: &ProcessTree) {
        self.name_target(-tree.0.as_raw_nonzero().get());
    }

    /// For a child that has no group of its own.
    pub(super) fn watch_process(&mut self, child: &Child) {
        self.name_target(Pid::from_child(child).as_raw_nonzero().get());
    }

    /// As `kill` takes it: a group's id has a minus sign.
    fn name_target(&mut self, id: i32) {
        if let Some(pipe) = self.0.as_mut().and_then(|shell| shell.stdin.as_mut()) {
            let _ = pipe.write_all(format!("{id}\n").as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            let _ = shell.kill().and_then(|()| shell.wait());
        }
    }
}

/// On Linux, takes in the daemons that children leave behind, which no process group holds any more.
pub struct OrphanReaper {
    /// The children that were there from the start: a shell that `exec`s this program hands its own on.
    inherited: Vec<i32>,
}

impl OrphanReaper {
    pub fn start() -> OrphanReaper {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        OrphanReaper {
            inherited: own_children(),
        }
    }

    /// Kills them, and says how many there were. Call it when no child is meant to be running.
    pub fn kill_orphans(self) -> usize {
        let orphans = own_children()
            .into_iter()
            .filter(|id| !self.inherited.contains(id));
        orphans.filter_map(Pid::from_raw).map(kill_tree).count()
    }
}

fn own_children() -> Vec<i32> {
    let own = rustix::process::getpid().as_raw_nonzero().get();
    let processes = if cfg!(target_os = "linux") {
        list_live_processes()
    } else {
        Vec::new()
    };
    processes
        .iter()
        .filter(|process| process.parent == own)
        .map(|process| process.id)
        .collect()
}

/// Kills the group, and the descendants that left it, as those of `setsid` and `timeout` do.
fn kill_tree(root: Pid) {
    let _ = kill_process_group(root, Signal::STOP);
    let processes = list_live_processes();
    let mut family = vec![root.as_raw_nonzero().get()];
    let mut next = 0;
    while let Some(&member) = family.get(next) {
        let children = processes
            .iter()
            .filter(|child| child.parent == member && !family.contains(&child.id));
        family.extend(children.map(|child| child.id).collect::<Vec<_>>());
        next += 1;
    }
    for member in family.into_iter().filter_map(Pid::from_raw) {
        let _ = kill_process_group(member, Signal::KILL);
        let _ = kill_process(member, Signal::KILL);
    }
}

struct ProcessInfo {
    id: i32,
    parent: i32,
    group: i32,
    is_asleep: bool,
}

impl ProcessInfo {
    /// From an id and the words `STATE PARENT GROUP`. `None` for one that has ended.
    fn parse(id: &str, rest: &str) -> Option<ProcessInfo> {
        let mut words = rest.split_whitespace();
        let state = words.next().filter(|state| !state.starts_with('Z'))?;
        Some(ProcessInfo {
            id: id.parse().ok()?,
            parent: words.next()?.parse().ok()?,
            group: words.next()?.parse().ok()?,
            is_asleep: state.starts_with(['S', 'I']),
        })
    }
}

fn list_live_processes() -> Vec<ProcessInfo> {
    if cfg!(target_os = "linux") {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let read = |entry: std::fs::DirEntry| {
            let status = std::fs::read_to_string(entry.path().join("stat")).ok()?;
            ProcessInfo::parse(entry.file_name().to_str()?, status.rsplit_once(')')?.1)
        };
        return entries.filter_map(read).collect();
    }
    let columns = [
        "-A", "-o", "pid=", "-o", "state=", "-o", "ppid=", "-o", "pgid=",
    ];
    let listing = Command::new("/bin/ps")
        .args(columns)
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    let read = |line: &str| {
        line.trim()
            .split_once(' ')
            .and_then(|(id, rest)| ProcessInfo::parse(id, rest))
    };
    String::from_utf8_lossy(&listing)
        .lines()
        .filter_map(read)
        .collect()
}
