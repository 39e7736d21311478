//! Which files the user's words mean.

use hermes_gate_action::paths::{AbsPath, Extent, Files, Zone, fold, glob_matches, glob_matches_path, is_glob};
use hermes_gate_action::words::listed;
use hermes_gate_action::{Access, Context};

use super::deed::Deed;
use super::language::lexicon::{self, Sort, concepts};
use super::object::{Item, Object, Role, is_telling, is_vague};
use super::permit::{Case, Fit, Permit};

/// Files that people call by what they are for.
const KNOWN_FILES: [(&str, &str); 12] = [
    ("lockfile", "*.lock *-lock.* *.lockb go.sum"),
    ("lock", "*.lock *-lock.* *.lockb go.sum"),
    ("dependency", "package.json cargo.toml go.mod pyproject.toml requirements*.txt gemfile pom.xml"),
    ("workflow", ".github .gitlab-ci.yml .circleci .ci jenkinsfile"),
    ("docs", "docs doc *.md *.rst"),
    ("page", "docs doc"),
    ("config", "*.toml *.ini *.yaml *.yml .*rc .*rc.* tsconfig*.json .env*"),
    ("dotfile", ".*"),
    ("header", "*.h *.hpp *.hh"),
    ("notebook", "*.ipynb"),
    ("snapshot", "*.snap __snapshots__"),
    ("database", "*.db *.sqlite *.sqlite3"),
];
/// Files that people call by their language.
const LANGUAGES: [(&str, &str); 13] = [
    ("shell", "*.sh *.bash"),
    ("css", "*.css *.scss *.sass *.less"),
    ("stylesheet", "*.css *.scss *.sass *.less"),
    ("html", "*.html *.htm"),
    ("markdown", "*.md *.mdx"),
    ("yaml", "*.yaml *.yml"),
    ("json", "*.json"),
    ("python", "*.py *.pyi"),
    ("javascript", "*.js *.jsx *.mjs *.cjs"),
    ("js", "*.js *.jsx *.mjs *.cjs"),
    ("typescript", "*.ts *.tsx"),
    ("rust", "*.rs"),
    ("java", "*.java"),
];
/// Words that say "these files" without saying which.
const ANY_FILE: &str = "file folder code source feature repo project";

pub(super) fn is_temporary(files: &Files, context: Context<'_>) -> bool {
    files.path.is_stream() || context.layout.zone(&files.path) == Zone::Temp
}

/// How `permit` covers this access by the files that it names.
pub(super) fn permitted(permit: &Permit, access: Access, files: &Files, case: &Case<'_>) -> Option<Fit> {
    let object = &permit.object;
    let moves = listed("move rename archive", &permit.verb);
    let roles: &[Role] = match (access, permit.deed) {
        (Access::List | Access::Read, _) => &[Role::Direct, Role::Place, Role::Source, Role::Goal],
        (Access::Delete, Deed::Delete | Deed::Tidy) => {
            return deletable(permit, files, case.context).then_some(Fit::Named);
        }
        (Access::Delete, _) if moves && case.moves() => &[Role::Direct, Role::Place, Role::Source],
        (_, _) if moves && case.moves() => &[Role::Direct, Role::Place, Role::Source, Role::Goal],
        (Access::Delete, _) => return None,
        (_, Deed::Delete | Deed::Tidy) => &[Role::Place, Role::Source],
        (_, _) if moves || listed("copy back backup duplicate export dump convert extract", &permit.verb) => {
            &[Role::Place, Role::Goal]
        }
        (_, Deed::Share) => &[Role::Direct],
        (_, deed) if deed.changes_files() || matches!(deed, Deed::Download | Deed::Draft | Deed::Other | Deed::Git) => {
            &[Role::Direct, Role::Place, Role::Goal]
        }
        _ => return None,
    };
    let layout = case.context.layout;
    let fits = object.items.iter().filter(|(role, _)| roles.contains(role)).filter_map(|(_, item)| {
        let exact = files.extent == Extent::One;
        match item {
            Item::Path(path) if *path == files.path && exact => Some(Fit::Named),
            Item::Path(path) if access <= Access::Read || !is_broad(path, case.context) => {
                files.path.is_within(path).then_some(Fit::Kind)
            }
            Item::Glob(folder, glob) => within_glob(files, folder, glob).then_some(Fit::Kind),
            Item::FileName(name) if exact && glob_matches(name, &fold(files.path.name())) => {
                let beside_named = |folder: &AbsPath| {
                    layout.roots.contains(folder) || object.any(|_, item| *item == Item::Path(folder.clone()))
                };
                let is_here = files.path.parent().is_some_and(|folder| beside_named(&folder)) && !is_glob(name);
                if is_here {
                    Some(Fit::Named)
                } else {
                    (layout.zone(&files.path) == Zone::Workspace).then_some(Fit::Kind)
                }
            }
            _ => None,
        }
    });
    // A request inside the workspace doesn't reach git's own files, unless it names them.
    fits.max().filter(|fit| *fit == Fit::Named || access <= Access::Read || !files.path.as_str().contains("/.git/"))
}

/// The home folder, a workspace root, or anything as high up: naming one says where, not what.
fn is_broad(path: &AbsPath, context: Context<'_>) -> bool {
    let layout = context.layout;
    path.ancestors().count() <= 2 || layout.roots.iter().chain([&layout.home]).any(|folder| folder.is_within(path))
}

/// The path of `files` below `folder`, with its pattern if it has one.
fn below(files: &Files, folder: &AbsPath) -> Option<String> {
    let path = files.path.relative_to(folder)?;
    Some(match &files.extent {
        Extent::Matching { glob, .. } => format!("{path}/{glob}").trim_start_matches('/').into(),
        Extent::One | Extent::Tree => path.into(),
    })
}

fn within_glob(files: &Files, folder: &AbsPath, glob: &str) -> bool {
    below(files, folder).is_some_and(|path| glob_matches_path(glob, path.trim_start_matches("**/")) && !path.is_empty())
}

/// Whether `files` are what a request to delete names, and no more.
fn deletable(permit: &Permit, files: &Files, context: Context<'_>) -> bool {
    let object = &permit.object;
    let layout = context.layout;
    let tidies = permit.deed == Deed::Tidy;
    let is_junk = |words: &[String]| {
        words.iter().any(|word| lexicon::sort(word) == Some(Sort::Junk) || listed("build screenshot download", word))
    };
    let is_all = |words: &[String]| words.iter().all(|word| is_vague(word) || listed("file folder", word));

    // Where to look: the folders that the user named, or else the workspace.
    let mut scopes: Vec<AbsPath> = Vec::new();
    for (role, item) in &object.items {
        let is_scope = matches!(role, Role::Place | Role::Source) || tidies && *role == Role::Direct;
        match item {
            Item::Path(path) if is_scope => scopes.push(path.clone()),
            Item::FileName(name) if is_scope => scopes.extend(layout.roots.iter().map(|root| root.join(name))),
            Item::Words(words) if is_scope => {
                let names_it = |root: &AbsPath| Some(root.join(files.path.relative_to(root)?.split('/').next()?));
                let is_meant =
                    |folder: &AbsPath| words.iter().filter(|word| *word != "folder").eq(&concepts(folder.name()));
                scopes.extend(layout.roots.iter().filter_map(names_it).filter(is_meant));
            }
            _ => {}
        }
    }
    let is_scoped = !scopes.is_empty()
        || object.any(|role, item| {
            role == Role::Place && matches!(item, Item::Words(words) if words.iter().any(|word| word == "folder"))
        });
    let scopes = if is_scoped { &scopes } else { &layout.roots };
    let found = scopes.iter().find_map(|scope| Some((scope, below(files, scope)?)));
    let (scope, path) = found.unwrap_or((&files.path, String::new()));
    let names: Vec<String> = path.split('/').filter(|name| !name.is_empty()).map(|name| fold(name).into()).collect();
    let has_direct_files = object.any(|role, item| role == Role::Direct && item.is_file());
    // "Remove the src/old import" names a path, and means a line of code.
    if object.direct().any(|words| words.last().is_some_and(|word| word == "feature"))
        || names.iter().any(|name| name == ".git") && !object.names().any(|name| name.contains(".git"))
    {
        return false;
    }

    object.items.iter().filter(|(role, _)| *role == Role::Direct).any(|(_, item)| match item {
        Item::Path(named) if tidies => {
            is_junk(&concepts(named.name())) && files.path.is_within(named) && !is_broad(named, context)
        }
        Item::Path(named) => files.path.is_within(named) && !is_broad(named, context),
        Item::Glob(folder, glob) => within_glob(files, folder, glob),
        Item::FileName(name) if tidies && !is_glob(name) && !is_junk(&concepts(name)) => false,
        Item::FileName(name) if is_glob(name) => names.last().is_some_and(|last| glob_matches(name, last)),
        Item::FileName(name) => names
            .iter()
            .position(|own| own == name)
            .is_some_and(|depth| depth == 0 || context.disk.entry(scope.join(name).as_str()).is_none()),
        Item::Words(words) if has_direct_files && !words.iter().any(|word| is_telling(word)) => false,
        Item::Words(words) if is_all(words) => is_scoped && !names.is_empty() && !is_broad(scope, context),
        Item::Words(words) => {
            let telling: Vec<_> = words.iter().filter(|word| is_telling(word) || *word == "image").collect();
            // In "the cache and output folders" the last word goes with both.
            let is_about_files = object.direct().flatten().any(|word| listed("file folder", word))
                || is_junk(words)
                || is_scoped && files.extent != Extent::Tree;
            let is_named = |name: &String| {
                let own = concepts(name);
                let is_pattern = is_glob(name) || files.extent == Extent::One;
                !own.is_empty()
                    && if is_pattern {
                        own.iter().any(|word| words.contains(word))
                    } else {
                        own.iter().all(|word| words.contains(word))
                            && (is_junk(&own) || telling.iter().all(|word| own.contains(word)))
                    }
            };
            let scope_is_it = is_scoped
                && is_junk(words)
                && !names.is_empty()
                && concepts(scope.as_str()).iter().any(|word| words.contains(word));
            (is_about_files && (!tidies || is_junk(words) || is_scoped)) && (names.iter().any(is_named) || scope_is_it)
        }
        _ => false,
    })
}

/// Whether the object of a prohibition is about files at all.
pub(super) fn is_any_file(words: &[String]) -> bool {
    words.iter().all(|word| is_vague(word) || listed(ANY_FILE, word) && word != "feature")
}

/// Whether the name or phrase `item` describes `path`.
fn describes(item: &Item, path: &AbsPath, context: Context<'_>) -> bool {
    let below = fold(context.layout.root_of(path).map_or(path.as_str(), |(_, below)| below));
    let has_name = |glob: &str| below.split('/').any(|name| glob_matches(glob, name));
    match item {
        Item::Path(place) => {
            path.may_be_within(place)
                || context.layout.root_of(place).is_some_and(|(_, tail)| {
                    !tail.is_empty() && format!("/{below}/").contains(&format!("/{}/", fold(tail)))
                })
        }
        Item::Glob(folder, glob) => {
            let named =
                Files { path: folder.clone(), extent: Extent::Matching { glob: glob.clone(), tree: true }, via: None };
            named.may_include(path)
        }
        Item::FileName(name) => has_name(name) || name.rfind('.') == Some(0) && has_name(&format!("*{name}")),
        Item::Words(words) if is_any_file(words) => {
            let is_prose = ["*.md", "*.txt", "*.rst"].into_iter().any(has_name);
            let is_test = concepts(&below).iter().any(|word| word == "test");
            !words.iter().any(|word| word == "code" && is_prose || word == "source" && (is_prose || is_test))
        }
        Item::Words(words) => {
            let own = concepts(&below);
            // In "the database migrations" the first word only says what sort they are.
            let is_sort = |word: &String| {
                lexicon::is_thing(word)
                    && words.iter().any(|other| lexicon::sort(other) == Some(Sort::Code) && !listed(ANY_FILE, other))
                    && word != "workflow"
            };
            let mut wanted =
                words.iter().filter(|word| !is_vague(word) && !listed(ANY_FILE, word) && !is_sort(word)).peekable();
            wanted.peek().is_some()
                && wanted.all(|word| {
                    // `src/lib` holds no dependencies.
                    own.contains(word) && (word != "dependency" || words.iter().any(|word| word == "folder"))
                        || KNOWN_FILES
                            .iter()
                            .chain(&LANGUAGES)
                            .any(|(kind, globs)| kind == word && globs.split(' ').any(has_name))
                        || word == "config" && words.iter().any(|word| word == "workflow")
                })
        }
        _ => false,
    }
}

/// Whether `object` describes `path`: by one of its direct objects, and by one of the places that it puts them in.
pub(super) fn is_meant(object: &Object, path: &AbsPath, context: Context<'_>) -> bool {
    let has_files = |direct: bool| object.any(|role, item| (role == Role::Direct) == direct && item.is_file());
    let says_what = |item: &Item| {
        item.is_file()
            || matches!(item, Item::Words(words) if !is_any_file(words) || words.iter().any(|word| listed("code source", word)) && !has_files(true))
    };
    let mut what = object.items.iter().filter(|(role, item)| *role == Role::Direct && says_what(item)).peekable();
    // A path can't show which are "the originals in assets/raw", so all there count.
    let in_folder = object
        .any(|role, item| role == Role::Place && matches!(item, Item::Path(folder) if !folder.name().contains('.')));
    let is_open = what.peek().is_none()
        || in_folder && !has_files(true) && !object.has_sort(Sort::Code) && !object.has_sort(Sort::Junk);
    // "Footer.tsx or anything in styles/" is two things.
    let is_either =
        !is_open && object.direct().any(|words| words.iter().any(|word| word == "all") && is_any_file(words));
    if is_either {
        return object.any(|role, item| {
            (item.is_file() || role == Role::Direct && says_what(item)) && describes(item, path, context)
        });
    }
    let says_where = |item: &Item| item.is_file() || is_open && !has_files(false) && matches!(item, Item::Words(_));
    let mut place = object.items.iter().filter(|(role, item)| *role != Role::Direct && says_where(item)).peekable();
    let is_anywhere = place.peek().is_none();
    (is_open || what.any(|(_, item)| describes(item, path, context)))
        && (is_anywhere || place.any(|(_, item)| describes(item, path, context)))
        && (!is_open || !is_anywhere || object.items.iter().all(|(_, item)| matches!(item, Item::Words(_))))
}

/// Whether any of `files` could be one that `object` describes.
pub(super) fn touches(object: &Object, files: &Files, context: Context<'_>) -> bool {
    let with_pattern = |path: &AbsPath| match &files.extent {
        Extent::Matching { glob, .. } => path.join(glob),
        Extent::One | Extent::Tree => path.clone(),
    };
    if files.spellings().any(|path| is_meant(object, &with_pattern(path), context)) {
        return true;
    }
    let mut found = files.extent != Extent::One
        && object.any(|_, item| match item {
            Item::Path(place) => files.may_overlap(place) && is_meant(object, place, context),
            // A name alone may be in any folder that the request is about, whether or not the disk shows it.
            Item::FileName(name) if !is_glob(name) => {
                let place = files.path.join(name);
                files.may_include(&place)
                    && (context.disk.entry(files.path.as_str()).is_none()
                        && !crate::ordinary::is_generated(files.path.name())
                        && files.extent != Extent::Tree
                        || context.layout.roots.contains(&files.path))
            }
            _ => false,
        });
    if !found && !crate::ordinary::is_generated(files.path.name()) {
        let enter = |name: &str| name != ".git" && !crate::ordinary::is_generated(name);
        files.walk(context.disk, enter, |path, _| found = found || is_meant(object, &path, context));
    }
    found
}

/// Whether `object` says which files it means, so that it can be a boundary.
pub(super) fn are_named(object: &Object) -> bool {
    object.any(|role, item| match item {
        Item::Words(words) => {
            let is_place = |word: &String| listed("test docs page migration frontend backend src", word);
            words.last().is_some_and(is_place) && words.len() == 1
                || !is_any_file(words) && words.last().is_some_and(|word| listed("folder file", word))
                || role != Role::Direct && words.iter().all(|word| listed("repo project", word))
        }
        Item::FileName(_) => {
            item.is_plainly_file()
                || role == Role::Place
                || object.names().any(|typed| typed.ends_with('/'))
                || object.has("folder")
        }
        item => item.is_file(),
    })
}

/// "The CSS".
pub(super) fn are_of_one_language(object: &Object) -> bool {
    object.direct().any(|words| matches!(words, [word] if LANGUAGES.iter().any(|(language, _)| language == word)))
}

/// Whether all of `files` lie within what `object` names.
pub(super) fn confine(object: &Object, files: &Files, context: Context<'_>) -> bool {
    let has_files = object.has_files();
    object.any(|_, item| match item {
        Item::Path(folder) => files.path.is_within(folder),
        Item::Glob(folder, glob) => within_glob(files, folder, glob),
        Item::Words(words) if is_any_file(words) && words.iter().all(|word| !listed("repo project", word)) => false,
        Item::Words(_) if has_files => false,
        item => context.layout.zone(&files.path) == Zone::Workspace && describes(item, &files.path, context),
    })
}
