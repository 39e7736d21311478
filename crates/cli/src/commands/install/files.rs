//! The plugin's files, as a profile gets them.

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../../plugin/", $name)))),*] };
}

/// `__init__.py` and the manifest come last, so that Hermes never loads half of a first installation.
pub(crate) const FILES: &[(&str, &str)] = embed![
    "calls.py",
    "checkpoint.py",
    "child.py",
    "commands.py",
    "daemon.py",
    "flags.py",
    "hermes/__init__.py",
    "hermes/bypasses.py",
    "hermes/dispatch.py",
    "hermes/part.py",
    "hermes/parts.py",
    "hermes/processes.py",
    "hermes/profile.py",
    "hermes/questions.py",
    "hermes/turn.py",
    "hooks.py",
    "keeper.py",
    "link.py",
    "sandbox.py",
    "settings.py",
    "terminal.py",
    "__init__.py",
    "plugin.yaml",
];
