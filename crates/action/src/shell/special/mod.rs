//! Programs whose arguments a table can't describe. A rule names its handler as `!name`.

mod archive;
mod awk;
mod container;
mod copy;
mod database;
mod find;
mod forge;
mod git;
mod interpreter;
mod make;
mod makefile;
mod network;
mod packages;
mod sed;
mod system;
mod tasks;
mod text;

use super::Walker;
use super::programs::{Invocation, Trait};

#[derive(Clone, Copy)]
pub(super) enum Special {
    Awk,
    Cat,
    Chmod,
    Copy,
    Cut,
    Dd,
    Each,
    Env,
    Find,
    ForgeApi,
    GitCheckout,
    GitClone,
    GitConfig,
    GitPush,
    GitRoot,
    GoFolder,
    Http,
    Install,
    Manifest,
    Kill,
    Link,
    Ls,
    Make,
    Mktemp,
    Move,
    Node,
    OneLiner,
    PackageScript,
    PackageTool,
    Patch,
    Path,
    Printenv,
    Python,
    Sed,
    Shell,
    Socket,
    Sql,
    Ssh,
    Tar,
    Tasks,
    Tee,
    Transfer,
    Unzip,
    Windows,
    Xargs,
}

impl Special {
    /// Whether the handler itself says what the program prints.
    pub(super) fn prints(self) -> bool {
        matches!(
            self,
            Self::Cat
                | Self::Cut
                | Self::Find
                | Self::GitRoot
                | Self::GoFolder
                | Self::Http
                | Self::Ls
                | Self::Mktemp
                | Self::Path
                | Self::Tee
        )
    }
}

impl Walker<'_> {
    pub(super) fn special(&mut self, special: Special, call: &Invocation<'_>) {
        match special {
            Special::Awk => self.awk(call),
            Special::Cat => self.cat(call),
            Special::Chmod => self.chmod(call),
            Special::Copy => self.copy(call),
            Special::Cut => self.cut(call),
            Special::Dd => self.dd(call),
            Special::Each => self.each(call),
            Special::Env => self.env(call),
            Special::Find => self.find(call),
            Special::ForgeApi => self.forge_api(call),
            Special::GitCheckout => self.git_checkout(call),
            Special::GitClone => self.git_clone(call),
            Special::GitConfig => self.git_config(call),
            Special::GitPush => self.git_push(call),
            Special::GitRoot => self.git_root(),
            Special::GoFolder => self.go_folder(call),
            Special::Http => self.http(call),
            Special::Install => self.install(call),
            Special::Manifest => self.manifest(call),
            Special::Kill => self.kill(call),
            Special::Link => self.link(call),
            Special::Ls => self.ls(call),
            Special::Make => self.make(call),
            Special::Mktemp => self.mktemp(call),
            Special::Move => self.rename(call),
            Special::Node => self.node(call),
            Special::OneLiner => self.one_liner(call),
            Special::PackageScript => self.package_script(call),
            Special::PackageTool => self.package_tool(call),
            Special::Patch => self.patch(call),
            Special::Path => self.path_text(call),
            Special::Printenv => self.printenv(call),
            Special::Python => self.python(call),
            Special::Sed => self.sed(call),
            Special::Shell => self.shell(call),
            Special::Socket => self.open_socket(call),
            Special::Sql => self.sql(call),
            Special::Ssh => self.ssh(call),
            Special::Tar => self.tar(call),
            Special::Tasks if call.has(Trait::Lists) => {}
            Special::Tasks => self.run_tasks(call),
            Special::Tee => self.tee(call),
            Special::Transfer => self.transfer(call),
            Special::Unzip => self.unzip(call),
            Special::Windows => self.windows_shell(call),
            Special::Xargs => self.xargs(call),
        }
    }
}
