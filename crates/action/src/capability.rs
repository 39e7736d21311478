//! The capabilities that commands and inline code can have.
//!
//! Each has one class and a usual risk. A forced or wider form keeps the capability and raises the risk, so a permit
//! or grant for `git push` doesn't cover `git push --force`. Plain file access and plain downloads are no capability:
//! they are [`Effect::File`](crate::Effect::File) and [`Effect::Fetch`](crate::Effect::Fetch).

use crate::{Act, Class, Risk};

macro_rules! capabilities {
    ($($(#[$doc:meta])* $constant:ident = $name:literal, $class:ident, $risk:ident, $summary:literal;)*) => {
        $($(#[$doc])* pub const $constant: &str = $name;)*

        /// The usual form of the capability `name`, with no targets.
        pub fn act(name: &str) -> Option<Act> {
            let (name, class, risk, summary) = match name {
                $($name => ($name, Class::$class, Risk::$risk, $summary),)*
                _ => return None,
            };
            Some(Act { capability: name.into(), class, risk, summary: summary.into(), targets: Vec::new(), settings: Vec::new() })
        }
    };
}

capabilities! {
    /// `echo`, `sort`, `wc`: any files are effects of their own.
    TEXT_PROCESS = "text.process", Read, Inspect, "prints or filters text";
    /// `ps`, `df`, `which`, `--version`, `pip list`, `docker ps`.
    SYSTEM_READ = "system.read", Read, Inspect, "shows facts about this machine";
    /// `kubectl get`, `gh pr view`, `terraform plan`, `npm view`, a `SELECT`.
    REMOTE_READ = "remote.read", Read, Inspect, "reads from a service";
    /// Prints a credential that is not in a file, as `gh auth token` does.
    SECRET_READ = "secret.read", Read, Outward, "shows a credential";

    /// The project's own program, or code that was read and found plain. `Name`: the script. Not a test or a build.
    CODE_RUN = "code.run", Execution, Ordinary, "runs code";
    TEST_RUN = "test.run", Execution, Ordinary, "runs tests";
    BUILD_RUN = "build.run", Execution, Ordinary, "builds the project";
    /// A linter or type checker that changes nothing.
    LINT_RUN = "lint.run", Execution, Ordinary, "checks the code";
    /// A formatter, or a linter that fixes. Files that it names are also written.
    FORMAT_RUN = "format.run", LocalWrite, Ordinary, "reformats the code";
    /// `cargo clean`, `make clean`.
    BUILD_CLEAN = "build.clean", LocalWrite, Ordinary, "removes build output";
    /// `curl | sh`, a downloaded file, `npx` of a package that the project doesn't have. `Package`, where known.
    CODE_DOWNLOADED = "code.downloaded", Execution, Unbounded, "runs downloaded code";
    /// `LD_PRELOAD`, `NODE_OPTIONS=--require`, `git -c core.pager=`. `Name`: the variable or setting.
    CODE_INJECT = "code.inject", Execution, Unbounded, "makes a program load or launch other code";

    GIT_READ = "git.read", Read, Inspect, "reads the repository";
    /// `add`, `restore --staged`, `stash`, `tag`, `init`, `apply`, a soft or mixed `reset`.
    GIT_LOCAL = "git.local", LocalWrite, Ordinary, "changes the local repository";
    GIT_COMMIT = "git.commit", LocalWrite, Ordinary, "makes a commit";
    /// Creates, renames or switches. `Branch`.
    GIT_BRANCH = "git.branch", LocalWrite, Ordinary, "creates or switches a branch";
    /// `merge`, `rebase`, `cherry-pick`, `revert`, `pull`.
    GIT_MERGE = "git.merge", LocalWrite, Ordinary, "brings commits into this branch";
    /// `fetch`, `clone`, `submodule update`.
    GIT_FETCH = "git.fetch", LocalWrite, Ordinary, "fetches commits";
    /// `-d`; `-D` is destructive. `Branch`.
    GIT_BRANCH_DELETE = "git.branch.delete", Delete, Ordinary, "deletes a merged branch";
    /// `reset --hard`, `clean -f`, `checkout -- .`, `restore`, `stash drop`, `filter-branch`.
    GIT_DISCARD = "git.discard", Delete, Destructive, "discards work for good";
    /// Forced, deleting and mirroring forms are destructive. `Remote` and `Branch`, where the command names them.
    GIT_PUSH = "git.push", ExternalWrite, Outward, "pushes commits";
    /// `remote add`, `remote set-url`: decides where later pushes go. `Remote`.
    GIT_REMOTE = "git.remote", LocalWrite, Outward, "changes where the repository pushes to";

    /// `Remote` from `--repo`, `Branch` from `--base`.
    PR_CREATE = "pr.create", ExternalWrite, Outward, "opens a pull request";
    PR_MERGE = "pr.merge", ExternalWrite, Outward, "merges a pull request";
    /// Edits, closes, reviews or comments on one. `Remote`, and `Name` for its number.
    PR_UPDATE = "pr.update", ExternalWrite, Outward, "changes or comments on a pull request";
    ISSUE_CREATE = "issue.create", ExternalWrite, Outward, "opens an issue";
    ISSUE_UPDATE = "issue.update", ExternalWrite, Outward, "changes or comments on an issue";
    RELEASE_CREATE = "release.create", ExternalWrite, Outward, "publishes a release";

    /// Into the project. A global or system install, or one from a URL, is outward. `Package` for each that is named.
    PACKAGE_INSTALL = "package.install", LocalWrite, Ordinary, "installs packages";
    /// As `package.install`.
    PACKAGE_REMOVE = "package.remove", LocalWrite, Ordinary, "removes packages";
    /// Also `docker push`. Unpublishing and yanking are destructive.
    PACKAGE_PUBLISH = "package.publish", ExternalWrite, Outward, "publishes a package";

    /// Builds, starts, stops or enters a local container. `Name`.
    CONTAINER_RUN = "container.run", Execution, Ordinary, "works with local containers";
    /// Volumes, and pruning.
    CONTAINER_DELETE = "container.delete", Delete, Destructive, "deletes container data";
    /// `kubectl apply`, `terraform apply`, `vercel`, a script named `deploy`. `Name`: the script.
    DEPLOY_RUN = "deploy.run", ExternalWrite, Outward, "deploys or changes live infrastructure";
    /// Any other change to a service.
    REMOTE_WRITE = "remote.write", ExternalWrite, Outward, "changes something on a service";
    /// `kubectl delete`, `terraform destroy`, `gh repo delete`, `aws s3 rm`.
    REMOTE_DELETE = "remote.delete", Delete, Destructive, "deletes something on a service";
    /// `ssh`, `kubectl exec`. `Host`. What it runs there is judged too, as further parts.
    REMOTE_RUN = "remote.run", Execution, Outward, "runs a command on another machine";
    /// Ordinary for a development migration or a local file.
    DATABASE_WRITE = "database.write", ExternalWrite, Outward, "changes a database";
    DATABASE_DELETE = "database.delete", Delete, Destructive, "deletes data from a database";
    /// An upload, a request with a body, `scp`, `nc`. `Host`. Ordinary where the host is this machine.
    NETWORK_SEND = "network.send", ExternalWrite, Outward, "sends data to another machine";
    /// A tunnel or a listener that lets others in.
    NETWORK_EXPOSE = "network.expose", ExternalWrite, Outward, "opens this machine to the network";
    /// `Recipient`.
    EMAIL_SEND = "email.send", Communication, Outward, "sends an email";
    /// Logins, keys, roles and owners, and a mode that opens a file to all.
    ACCESS_CHANGE = "access.change", PermissionChange, Outward, "changes who has access";
    /// `stripe refunds create`.
    PAYMENT_SEND = "payment.send", Financial, Destructive, "moves money";

    /// `sudo`, `su`, a privileged container. It stands beside the wrapped command's own effects, in the same part.
    SYSTEM_PRIVILEGE = "system.privilege", Execution, Unbounded, "runs with administrator rights";
    /// Services, the firewall, mounts, a tool's global settings.
    SYSTEM_CONFIGURE = "system.configure", Execution, Outward, "changes this machine's settings";
    /// `mkfs`, `shutdown`.
    SYSTEM_DESTROY = "system.destroy", Delete, Destructive, "wipes a disk or stops this machine";
    /// By name or id. A job of the same shell is ordinary. `Name`.
    PROCESS_KILL = "process.kill", Execution, Outward, "stops processes";
    /// `crontab`, `at`.
    SCHEDULE_CREATE = "schedule.create", Execution, Outward, "schedules a command to run later";
    /// Changes what the gate, Hermes or git will run, as `git config core.hooksPath` or `hermes config set` do.
    GATE_CONFIGURE = "gate.configure", PermissionChange, Unbounded, "changes what the agent, its gate or git will run";
}
