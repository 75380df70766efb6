//! A folder whose files a test writes and reads by their relative names.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::snapshot::Snapshot;

/// Also a [`Path`], so `exists` and `display` work. Every method panics with the file's name on failure.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// Names a folder without creating it.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The path of `name` below this folder. On Windows its slashes become backslashes, as programs report it.
    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.0.join(name);
        if cfg!(windows) {
            path.components().collect()
        } else {
            path
        }
    }

    /// Creates a folder below this one.
    pub fn folder(&self, name: impl AsRef<Path>) -> Self {
        let path = self.join(name);
        or_panic(fs::create_dir_all(&path), &path);
        Self(path)
    }

    /// Writes a file and the folders above it. A new file has no exec bit.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.join(name);
        or_panic(write_closed(&path, content.as_ref()), &path);
        path
    }

    /// Writes JSON as the hosts do: two spaces and a final newline.
    pub fn write_json(&self, name: impl AsRef<Path>, value: &Value) -> PathBuf {
        self.write(name, format!("{value:#}\n"))
    }

    /// Adds to a JSON file, which may not exist yet. Objects are merged, and other values replaced.
    pub fn merge_json(&self, name: impl AsRef<Path>, value: &Value) -> PathBuf {
        let mut whole = if self.join(&name).exists() {
            self.read_json(&name)
        } else {
            Value::Null
        };
        merge(&mut whole, value);
        self.write_json(name, &whole)
    }

    /// Writes a file with the exec bit. It replaces a link, never the program behind it.
    pub fn script(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        self.remove(&name);
        let path = self.write(&name, content);
        self.chmod(name, 0o755);
        path
    }

    /// On Windows this sets only whether the file is read-only.
    pub fn chmod(&self, name: impl AsRef<Path>, mode: u32) {
        let path = self.join(name);
        let mut permissions = or_panic(fs::metadata(&path), &path).permissions();
        #[cfg(unix)]
        std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode);
        #[cfg(not(unix))]
        permissions.set_readonly(mode & 0o200 == 0);
        or_panic(fs::set_permissions(&path, permissions), &path);
    }

    /// The permission bits.
    #[cfg(unix)]
    pub fn mode(&self, name: impl AsRef<Path>) -> u32 {
        let path = self.join(name);
        std::os::unix::fs::MetadataExt::mode(&or_panic(fs::metadata(&path), &path)) & 0o777
    }

    /// Makes `name` a symlink to `target`, replacing what was there.
    pub fn symlink(&self, name: impl AsRef<Path>, target: impl AsRef<Path>) -> PathBuf {
        #[cfg(unix)]
        use std::os::unix::fs::symlink;
        #[cfg(windows)]
        use std::os::windows::fs::symlink_file as symlink;

        self.remove(&name);
        let path = self.join(name);
        or_panic(
            create_parent(&path).and_then(|()| symlink(target, &path)),
            &path,
        );
        path
    }

    /// Removes a file, a link or a whole folder, if it is there.
    pub fn remove(&self, name: impl AsRef<Path>) {
        let path = self.join(name);
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() => or_panic(fs::remove_dir_all(&path), &path),
            Ok(_) => or_panic(fs::remove_file(&path), &path),
            Err(_) => {}
        }
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        let path = self.join(name);
        or_panic(fs::read_to_string(&path), &path)
    }

    pub fn read_bytes(&self, name: impl AsRef<Path>) -> Vec<u8> {
        let path = self.join(name);
        or_panic(fs::read(&path), &path)
    }

    pub fn read_json(&self, name: impl AsRef<Path>) -> Value {
        or_panic(
            serde_json::from_str(&self.read(&name)).map_err(io::Error::from),
            &self.join(name),
        )
    }

    /// The names, bytes and modes of everything below this folder, now.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(self)
    }

    /// The path as text, for a command line or a JSON value.
    pub fn as_str(&self) -> &str {
        self.0
            .to_str()
            .expect("the temporary folder has a UTF-8 name")
    }
}

impl Deref for Folder {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for Folder {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<OsStr> for Folder {
    fn as_ref(&self) -> &OsStr {
        self.0.as_os_str()
    }
}

/// A process that another test is just starting holds a copy of every open file, and Linux refuses to run a file
/// that is open for writing. The second lock is granted only when the last such copy is closed.
fn write_closed(path: &Path, content: &[u8]) -> io::Result<()> {
    create_parent(path)?;
    let mut file = File::create(path)?;
    file.write_all(content)?;
    if cfg!(windows) {
        return Ok(());
    }
    file.lock()?;
    drop(file);
    let reader = File::open(path)?;
    reader.lock_shared()?;
    reader.unlock()
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn merge(into: &mut Value, from: &Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            for (key, value) in from {
                merge(into.entry(key).or_insert(Value::Null), value);
            }
        }
        (into, from) => *into = from.clone(),
    }
}

pub(super) fn or_panic<T>(result: io::Result<T>, path: &Path) -> T {
    result.unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
