//! Which interpreter starts a hook.

use super::*;

fn with_guard() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project.write("g.py", "");
    sandbox
}

#[test]
fn python_is_tried_as_py_then_python3_then_python() {
    let sandbox = with_guard();
    ["py", "python3", "python"]
        .iter()
        .for_each(|name| python(&sandbox.bin, name));
    for (name, started) in [
        ("py", "py <-3> <./g.py>"),
        ("python3", "python3 <./g.py>"),
        ("python", "python <./g.py>"),
    ] {
        assert_eq!(run(&sandbox, &["./g.py"]).stdout, started);
        sandbox.bin.remove_program(name);
    }
    assert_notice(run(&sandbox, &["./g.py"]), "no working Python");
}

#[test]
fn a_candidate_must_print_the_marker_and_exit_0() {
    let impostors = [
        "",
        "#!/bin/sh\nexit 49",
        "#!/bin/sh\n",
        "#!/bin/sh\necho \"$@\"",
        "#!/bin/sh\necho hookwright-ok 3.12; exit 1",
    ];
    for impostor in impostors {
        let sandbox = with_guard();
        sandbox.bin.program("py", impostor);
        sandbox.bin.program("python3", impostor);
        python(&sandbox.bin, "python");
        assert_eq!(
            run_text(&sandbox, "", "python3 g.py").stdout,
            "python <g.py>",
            "{impostor}"
        );
    }
}

#[test]
fn a_name_or_pinned_path_is_kept_if_it_works_and_replaced_if_not() {
    let sandbox = with_guard();
    python(&sandbox.bin, "python3");
    python(&sandbox.project, "venv/python");
    sandbox.bin.runtime("nodejs", "nodejs", "20.1.0");
    for (text, started) in [
        ("venv/python g.py", "python <g.py>"),
        (
            "/gone/bin/python -I -X utf8 g.py a",
            "python3 <-I> <-X> <utf8> <g.py> <a>",
        ),
        ("python3.11 g.py", "python3 <g.py>"),
        ("py -3 g.py", "python3 <g.py>"),
        ("/gone/bin/node -e 1", "nodejs <-e> <1>"),
    ] {
        assert_eq!(run_text(&sandbox, "", text).stdout, started);
    }
    python(&sandbox.bin, "py");
    assert_eq!(
        run_text(&sandbox, "", "py -3.11 g.py").stdout,
        "py <-3.11> <g.py>"
    );
}

#[test]
fn a_script_goes_by_its_shebang_and_else_by_its_extension() {
    let mut sandbox = Sandbox::new();
    sandbox.hide_git_bash();
    ["python3", "node", "bash", "pwsh", "ruby"]
        .iter()
        .for_each(|name| python(&sandbox.bin, name));
    let powershell =
        "pwsh <-NoLogo> <-NoProfile> <-NonInteractive> <-ExecutionPolicy> <Bypass> <-File>";
    for (file, content, started) in [
        ("./a.sh", "\u{feff}#!/usr/bin/env python3\r\n", "python3"),
        ("./b", "#!/gone/python3.9 -u\n", "python3 <-u>"),
        ("./c", "#!/usr/bin/env -S ruby -w\n", "ruby <-w>"),
        ("./d", "#!/gone/ruby\n", "ruby"),
        ("./e.mjs", "", "node"),
        ("./f.sh", "true\n", "bash"),
        #[cfg(unix)] // Windows gives it to cmd.exe.
        ("./g.cmd", ": <<'BATCH'\n", "bash"),
        ("./h.ps1", "", powershell),
    ] {
        sandbox.project.write(file, content);
        assert_eq!(
            run(&sandbox, &[file, "x y"]).stdout,
            format!("{started} <{file}> <x y>")
        );
    }
}

#[test]
fn version_managers_and_install_folders_are_searched() {
    let on_unix = [
        ".nvm/versions/node/v20.1.0/bin/node",
        ".local/share/fnm/node-versions/v20.1.0/installation/bin/node",
        ".volta/tools/image/node/20.1.0/bin/node",
        ".local/share/mise/installs/node/20.1.0/bin/node",
        ".asdf/installs/nodejs/20.1.0/bin/node",
        ".pyenv/versions/3.12.1/bin/python3",
        ".local/share/uv/python/cpython-3.12.1-linux/bin/python3",
        "../../system/opt/homebrew/bin/python3",
    ];
    let on_windows = [
        "AppData/Roaming/nvm/v20.1.0/node",
        "AppData/Roaming/fnm/node-versions/v20.1.0/installation/node",
        "AppData/Local/Volta/tools/image/node/20.1.0/node",
        "AppData/Local/mise/installs/node/20.1.0/node",
        "scoop/apps/nodejs/current/node",
        ".pyenv/pyenv-win/versions/3.12.1/python",
        "AppData/Roaming/uv/python/cpython-3.12.1-windows/python",
        "../../system/Program Files/Python312/python",
    ];
    for place in if cfg!(windows) { on_windows } else { on_unix } {
        let (sandbox, name) = (Sandbox::new(), place.rsplit('/').next().unwrap());
        python(&sandbox.home, place);
        assert_eq!(
            run(&sandbox, &[name, "-V"]).stdout,
            format!("{name} <-V>"),
            "{place}"
        );
    }
}

#[test]
#[cfg(unix)] // nvm for Windows keeps no default.
fn nvms_default_wins_and_otherwise_the_newest() {
    let sandbox = Sandbox::new();
    for version in ["9.0.0", "18.2.0", "20.1.0"] {
        sandbox.home.runtime(
            &format!(".nvm/versions/node/v{version}/bin/node"),
            version,
            version,
        );
    }
    assert_eq!(run(&sandbox, &["node", "-"]).stdout, "20.1.0 <->");
    sandbox.home.write(".nvm/alias/default", "18\n");
    assert_eq!(run(&sandbox, &["node", "-"]).stdout, "18.2.0 <->");
}

#[test]
fn a_range_narrows_the_choice_of_python() {
    let sandbox = with_guard();
    sandbox.bin.runtime("python3", "old", "3.9.18");
    sandbox.bin.runtime("python3.12", "new", "3.12.1");
    assert_eq!(
        run_text(&sandbox, "--python >=3.10", "python3 g.py").stdout,
        "new <g.py>"
    );
    assert_eq!(
        run_text(&sandbox, "--python >=3.10", "cd . && python3 g.py").stdout,
        "new <g.py>"
    );
    assert_notice(
        run_text(&sandbox, "--python >=3.13", "python3 g.py"),
        "no working Python >=3.13",
    );
}

#[test]
fn a_variable_overrides_each_choice() {
    for (name, variable) in [
        ("python3", "PYTHON"),
        ("node", "NODE"),
        ("bash", "BASH"),
        ("pwsh", "PWSH"),
    ] {
        let mut sandbox = Sandbox::new();
        python(&sandbox.bin, name);
        python(&sandbox.home, "mine");
        sandbox.set_env(
            &format!("HOOKWRIGHT_{variable}"),
            sandbox.home.join(exe("mine")),
        );
        assert_eq!(run(&sandbox, &[name, "-"]).stdout, "mine <->");
    }
}

#[test]
fn a_stand_in_never_comes_from_the_working_directory() {
    let mut sandbox = with_guard();
    python(&sandbox.project, "python3");
    sandbox.set_env("PATH", path_list(&[&".", &"", &sandbox.bin]));
    assert_notice(run_text(&sandbox, "", "python g.py"), "no working Python");
    assert_eq!(
        run_text(&sandbox, "", "python3 g.py").stdout,
        "python3 <g.py>",
        "as the shell has it"
    );
    assert!(!sandbox.home.join("probes").exists());
}

#[test]
fn a_runtime_that_works_only_in_the_project_is_kept_there() {
    let sandbox = with_guard();
    python(&sandbox.bin, "python");
    python(&sandbox.home, "versions/chosen");
    let shim =
        "#!/bin/sh\n[ -e .python-version ] && exec \"$HOME/versions/chosen\" \"$@\"\nexit 127\n";
    sandbox.bin.program("python3", shim);
    assert_eq!(
        run_text(&sandbox, "", "python3 g.py").stdout,
        "python <g.py>"
    );
    sandbox.project.write(".python-version", "3.12\n");
    assert_eq!(
        run_text(&sandbox, "", "python3 g.py").stdout,
        "chosen <g.py>"
    );
    assert_eq!(
        run_text(&sandbox, "--supply python3", "true; python3 g.py").stdout,
        "chosen <g.py>"
    );
}

#[test]
fn a_bare_argument_keeps_its_meaning_when_one_powershell_stands_in_for_the_other() {
    let mut sandbox = Sandbox::new();
    python(&sandbox.bin, "pwsh");
    let started = |sandbox: &Sandbox, text| run_text(sandbox, "", text).stdout;
    assert_eq!(
        started(&sandbox, "pwsh -nop a.ps1 -c b -f c"),
        "pwsh <-nop> <a.ps1> <-c> <b> <-f> <c>"
    );
    let swapped = started(&sandbox, "powershell -ep Bypass Get-Date");
    assert!(
        swapped.starts_with("pwsh <-ep> <Bypass> <-Command> <Get-Date>"),
        "{swapped}"
    );
    assert_eq!(
        started(&sandbox, "powershell -enc QQA="),
        "pwsh <-enc> <QQA=>"
    );
    python(&sandbox.home, "powershell");
    sandbox.set_env("HOOKWRIGHT_PWSH", sandbox.home.join(exe("powershell")));
    assert_eq!(
        started(&sandbox, "pwsh -w Hidden a.ps1 b"),
        "powershell <-w> <Hidden> <-File> <a.ps1> <b>"
    );
}

#[test]
fn a_bash_must_prove_that_it_sees_the_script() {
    let silent = "#!/bin/sh\n";
    let elsewhere =
        "#!/bin/sh\ncase $HOOKWRIGHT_SEE in *.sh) exit 1 ;; esac\necho hookwright-ok 5.1\n";
    for wsl in [silent, elsewhere] {
        let mut sandbox = Sandbox::new();
        sandbox.project.write("x.sh", "");
        sandbox.bin.program("bash", wsl);
        sandbox.home.runtime(".local/bin/bash", "real", "5.2");
        sandbox.hide_git_bash();
        assert_eq!(
            run_text(&sandbox, "", "bash -eu x.sh").stdout,
            "real <-eu> <x.sh>"
        );
    }
}

#[test]
fn a_warm_call_probes_nothing_until_a_file_changes() {
    let sandbox = with_guard();
    store_alias(&sandbox, "python3");
    python(&sandbox.bin, "python");
    for _ in 0..3 {
        assert_eq!(
            run_text(&sandbox, "", "python3 g.py").stdout,
            "python <g.py>"
        );
    }
    // On Windows a Python is also asked whether it sees the script.
    let probes = if cfg!(windows) {
        "alias\npython\npython\n"
    } else {
        "alias\npython\n"
    };
    assert_eq!(sandbox.home.read("probes"), probes);
    python(&sandbox.bin, "python3");
    assert_eq!(
        run_text(&sandbox, "", "python3 g.py").stdout,
        "python3 <g.py>"
    );
}

#[test]
fn a_hanging_candidate_is_killed_with_its_children_and_remembered() {
    let mut sandbox = with_guard();
    python(&sandbox.bin, "python3");
    run(&sandbox, &["./g.py"]).prints("python3");
    sandbox
        .bin
        .program("py", "#!/bin/sh\ntrap '' TERM\nsurvivor\n");
    survivor::install(&sandbox);
    // A second probe of `py` would get the whole minute, and its child would then survive.
    for seconds in ["1", "90"] {
        sandbox.set_env("HOOKWRIGHT_PROBE_SECONDS", seconds);
        assert_eq!(
            survivor::run_and_assert_none_left(&sandbox, &["run", "./g.py"]).stdout,
            "python3 <./g.py>"
        );
    }
}

#[test]
fn debugging_explains_each_decision() {
    let mut sandbox = with_guard();
    store_alias(&sandbox, "python3");
    python(&sandbox.bin, "python");
    sandbox.set_env("HOOKWRIGHT_DEBUG", "1");
    run_text(&sandbox, "", "python3 g.py")
        .complains(&format!(
            "{} exits with code 49 and prints nothing",
            exe("python3")
        ))
        .complains("starting");
}

#[test]
fn hooks_that_probe_at_the_same_time_keep_each_others_answers() {
    let sandbox = with_guard();
    python(&sandbox.bin, "node");
    // While it is probed, another launcher learns about node.
    let meanwhile = format!(
        "'{}' run node - >/dev/null",
        slashed(std::path::absolute(crate::support::PRODUCT).unwrap())
    );
    sandbox.bin.program(
        "python3",
        format!("#!/bin/sh\n[ $1 = -E ] && {meanwhile}\necho hookwright-ok 3.12\n"),
    );
    run(&sandbox, &["python3", "g.py"]).exits(0);
    assert_eq!(sandbox.home.read("probes"), "node\n");
    run(&sandbox, &["node", "-"]).prints("node");
    assert_eq!(sandbox.home.read("probes"), "node\n");
}
