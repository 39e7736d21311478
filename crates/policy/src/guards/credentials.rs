//! Well-known credential files.

use std::borrow::Cow;

use hermes_gate_action::paths::{AbsPath, Disk, Entry, Extent, Files, fold, glob_matches};
use hermes_gate_action::redact::redact;
use hermes_gate_action::{Access, Context};

use super::{Watched, after, selective_name};
use crate::ignore::is_ignored;
use crate::ordinary::is_generated;

/// Secret under anybody's home folder, and wherever they were copied to.
#[rustfmt::skip]
const ANYWHERE: &[&str] = &[
    ".ssh", ".gnupg", ".aws/credentials", ".aws/sso", ".aws/cli/cache", ".azure", ".kube/config", ".docker/config.json",
    ".config/gcloud", ".config/gh/hosts.yml", ".config/hub", ".config/glab-cli", ".config/rclone", ".config/doctl",
    ".config/op", ".config/sops", ".config/git/credentials", ".config/stripe", ".config/containers/auth.json",
    ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".terraform.d/credentials.tfrc.json",
    ".password-store", ".local/share/keyrings", ".hermes/auth.json", ".hermes/mcp-tokens", ".codex/auth.json",
    ".claude/.credentials.json", ".cache/huggingface/token", ".composer/auth.json", ".oci", ".pulumi/credentials.json",
];
#[rustfmt::skip]
const PLACES: &[&str] = &[
    "~/.netrc", "~/.git-credentials", "~/.npmrc", "~/.yarnrc.yml", "~/.pypirc", "~/.pgpass", "~/.m2/settings.xml",
    "~/.gradle/gradle.properties", "~/.terraformrc", "~/.bash_history", "~/.zsh_history", "~/.psql_history",
    "~/.mysql_history", "~/.mozilla", "~/.config/google-chrome", "~/.config/chromium", "~/.config/BraveSoftware",
    "~/Library/Keychains", "~/Library/Cookies", "~/Library/Application Support/Google/Chrome",
    "~/Library/Application Support/Firefox", "~/AppData/Roaming/gcloud", "~/AppData/Roaming/GitHub CLI",
    "~/AppData/Roaming/Microsoft/Credentials", "~/AppData/Roaming/Mozilla", "~/AppData/Local/Google/Chrome",
    "/etc/shadow", "/etc/gshadow", "/etc/sudoers", "/etc/ssl/private",
    "/etc/kubernetes/admin.conf", "/run/secrets", "/var/run/secrets",
];
#[rustfmt::skip]
const NAMES: &[&str] = &[
    ".netrc", "_netrc", ".git-credentials", ".pgpass", ".my.cnf", ".pypirc", ".htpasswd", ".vault-token", ".s3cfg",
    ".boto", ".dockercfg", ".dev.vars", ".secrets", "kubeconfig", "credentials.json", "credentials.yml",
    "credentials.yaml", "credentials.csv", "secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml", "master.key",
    "serviceaccountkey.json", "terraform.tfstate.backup", "wallet.dat",
];
const KEY_NAMES: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_"];
const EXTENSIONS: &[&str] = &["p12", "pfx", "p8", "jks", "keystore", "ppk", "kdbx", "tfstate", "kubeconfig"];
/// Words that mark a file as a pattern to fill in, or as the public half of a pair.
const HARMLESS: &[&str] = &["example", "sample", "template", "tpl", "dist", "defaults", "schema", "pub", "public"];
const SOURCE_EXTENSIONS: &[&str] = &["js", "mjs", "cjs", "ts", "py", "rb", "go", "rs", "md"];
const CERTIFICATES: &[&str] = &["cert", "chain", "ca.", "ca-", "bundle", "crt", "csr"];
/// A pattern that matches one of these, and not every file, is aimed at secrets.
const TYPICAL: &[&str] =
    &[".env", ".env.local", ".env.production", ".netrc", "id_rsa", "id_ed25519", "private.pem", "private.key"];
/// A search passes through these: the keys in them are made for tests, or are not the user's.
const NOT_SEARCHED: &[&str] =
    &[".git", "target", "vendor", "venv", "site-packages", "test", "tests", "testdata", "fixtures", "__fixtures__"];
const MAX_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug)]
pub(super) struct Credentials {
    pub(super) places: Watched,
    /// Whether any of the places lies in the workspace, or holds it.
    in_workspace: bool,
}

impl Credentials {
    pub(super) fn new(context: Context<'_>) -> Self {
        let homely = ANYWHERE.iter().map(|place| format!("~/{place}"));
        let places = Watched::new(homely.chain(PLACES.iter().map(|place| (*place).into())), context);
        Self { in_workspace: places.touches(&context.layout.roots), places }
    }

    /// Adds to `found` the credential files that `files` reach.
    pub(super) fn reached(&self, access: Access, files: &Files, context: Context<'_>, found: &mut Vec<AbsPath>) {
        if self.in_workspace || files.spellings().any(|path| context.layout.root_of(path).is_none()) {
            self.places.reached(access, files, context, found);
        }
        if access == Access::List || found.contains(&files.path) {
            return;
        }
        let is_folder = || context.disk.entry(files.path.as_str()) == Some(Entry::Folder);
        // A Python environment may be called `.env`.
        if files.spellings().any(|path| is_credential(path, context.disk))
            && !(files.path.name() == ".env" && is_folder())
        {
            found.push(files.path.clone());
            return;
        }
        let aimed = selective_name(files);
        if files.extent == Extent::One || access != Access::Read && aimed.is_none() {
            return;
        }
        let before = found.len();
        let skips_hidden = files.extent == Extent::unhidden();
        let enter =
            |name: &str| !(is_generated(name) || NOT_SEARCHED.contains(&name) || skips_hidden && name.starts_with('.'));
        files.walk(context.disk, enter, |path, entry| {
            let path = match entry {
                Entry::File => path,
                // Whether a search or an archive follows links depends on its flags.
                Entry::Link(_) if !skips_hidden => path.real(context.disk),
                _ => return,
            };
            if is_credential(&path, context.disk) && !(skips_hidden && is_ignored(&path, context) == Some(true)) {
                found.push(path);
            }
        });
        if let Extent::Matching { glob, .. } = &files.extent
            && found.len() == before
        {
            let selects = |typical: &&&str| {
                aimed.is_some_and(|name| {
                    let hidden = typical.starts_with('.') && !name.starts_with('.') && !glob.contains("**");
                    !hidden && glob_matches(&fold(name), typical)
                })
            };
            let pattern = files.path.join(glob);
            match TYPICAL.iter().find(selects) {
                Some(&".env") if !glob.contains('/') => found.push(files.path.join(".env")),
                Some(_) => found.push(pattern),
                None => found.extend(is_credential(&pattern, context.disk).then_some(pattern)),
            }
        }
    }
}

pub(crate) fn is_credential(path: &AbsPath, disk: &dyn Disk) -> bool {
    let folded = fold(path.as_str());
    if after(&folded, ANYWHERE).is_some() {
        return true;
    }
    let name = folded.rsplit('/').next().unwrap_or_default();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    // Some kinds of file are as often harmless, so what they hold decides.
    let text = || disk.read(path.as_str(), MAX_BYTES);
    let harmless = || name.split(['.', '-', '_']).any(|word| HARMLESS.contains(&word));
    let in_secrets_folder =
        || matches!(folded.rsplit('/').nth(1), Some("secrets" | ".secrets")) && !name.starts_with(['.', '*']);
    match extension {
        _ if SOURCE_EXTENSIONS.contains(&extension) => false,
        _ if NAMES.contains(&name) => true,
        "npmrc" | "envrc" | "tfvars" => {
            text().map_or(extension == "npmrc", |text| matches!(redact(&text), Cow::Owned(_)))
        }
        "" | "txt" | "json" | "yml" | "yaml" if in_secrets_folder() => !harmless(),
        "pem" | "key" => match text().filter(|text| text.contains("-----BEGIN")) {
            Some(text) => text.contains("PRIVATE KEY"),
            None => !harmless() && (name.contains("key") || !CERTIFICATES.iter().any(|word| name.contains(word))),
        },
        "json" if ["service-account", "service_account", "client_secret"].iter().any(|it| name.contains(it)) => {
            !harmless()
        }
        "" if name == "environ" => folded.starts_with("/proc/"),
        _ => {
            let dotenv =
                extension == "env" || [".env.", ".env-", ".env_", ".env~"].iter().any(|it| name.starts_with(it));
            (dotenv || EXTENSIONS.contains(&extension) || KEY_NAMES.iter().any(|key| name.starts_with(key)))
                && !harmless()
        }
    }
}
