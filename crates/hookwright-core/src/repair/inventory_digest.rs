//! Reduces an inventory to one number, which changes with anything in it that a rule can see.
//!
//! Each type is taken apart field by field, so that a new field does not compile until it is dealt with here.

use std::fmt::Debug;
use std::rc::Rc;

use foldhash::HashMap;

use crate::fs::digest;
use crate::model::{ConfigFault, Declaration, Hook, HookFile, Inventory};

pub fn inventory_digest(inventory: &Inventory) -> u64 {
    let Inventory {
        host,
        config_dir,
        home,
        project,
        start_dir,
        checkouts,
        not_loaded_here,
        maybe_read,
        former_names,
        is_host_present,
        searched_paths,
        has_exec_form,
        loses_exit_2,
        environment,
        variable_files,
        plugins,
        hooks,
        faults,
    } = inventory;
    let mut parts = Digester::default();
    parts.add((host, is_host_present, has_exec_form, loses_exit_2));
    parts.add((config_dir, home, project, start_dir, checkouts));
    parts.add((not_loaded_here, maybe_read, searched_paths));
    parts.add((former_names, environment, variable_files, plugins));
    for hook in hooks {
        parts.add_hook(hook);
    }
    for fault in faults {
        parts.add_fault(fault);
    }
    parts.digest
}

#[derive(Default)]
struct Digester {
    digest: u64,
    /// Thousands of hooks can share one file.
    files: HashMap<*const HookFile, u64>,
}

impl Digester {
    fn add(&mut self, part: impl Debug) {
        self.digest = digest((self.digest, format!("{part:?}")));
    }

    fn add_file(&mut self, file: &Rc<HookFile>) {
        let HookFile {
            hook_source,
            document,
            owner,
        } = &**file;
        let of_file = *self.files.entry(Rc::as_ptr(file)).or_insert_with(|| {
            let origin = format!("{:?}", (hook_source, owner, &document.path));
            digest((origin, &document.bytes))
        });
        self.add(of_file);
    }

    /// What is left out follows from the file's bytes and the entry's place in them, and the id also from the journal.
    fn add_hook(&mut self, hook: &Hook) {
        let Hook {
            id: _,
            host,
            declaration,
            handler,
            command,
            load_state,
            approval,
        } = hook;
        let Declaration {
            file,
            event,
            event_map: _,
            matcher: _,
            entry,
        } = &**declaration;
        self.add_file(file);
        self.add((
            host,
            event,
            &entry.span,
            handler,
            command,
            load_state,
            approval,
        ));
    }

    fn add_fault(&mut self, fault: &ConfigFault) {
        let ConfigFault {
            kind,
            hook_source,
            file,
            location,
            event,
            message,
            advice,
            edits,
        } = fault;
        if let Some(file) = file {
            self.add_file(file);
        }
        self.add((kind, hook_source, &location.file, &location.span));
        self.add((event, message, advice, edits));
    }
}
