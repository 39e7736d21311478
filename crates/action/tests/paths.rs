//! Paths, links and patterns.

#![cfg(test)]

use hermes_gate_action::Context;
use hermes_gate_action::paths::*;
use hermes_gate_action::tools::ToolMap;

fn path(text: &str) -> AbsPath {
    AbsPath::new(text).unwrap()
}

fn within<T>(root: &str, disk: &dyn Disk, work: impl FnOnce(Context<'_>) -> T) -> T {
    let layout = Layout::new(vec![path(root)], path("/home/ada"), Vec::new(), disk);
    work(Context {
        layout: &layout,
        cwd: &layout.roots[0],
        disk,
        footprint: &Footprint::default(),
        tools: &ToolMap::default(),
    })
}

#[test]
fn text_is_joined_as_the_bases_system_reads_it() {
    let table = [
        ("/a/b", "./c//d/../e/", "/a/b/c/e"),
        ("/a", "../../..", "/"),
        ("/a", r"C:\b", r"/a/C:\b"),
        (r"c:\a\b", r"..\c", "C:/a/c"),
        (r"C:\a", r"..\..\..", "C:/"),
        (r"C:\a", "d:/b", "D:/b"),
        (r"C:\a", "c:b", "C:/a/b"),
        (r"C:\a", r"\b", "C:/b"),
        (r"C:\a", "/d/b", "D:/b"),
        (r"C:\a", "/mnt/d", "D:/"),
        (r"C:\a", r"\\?\D:\b", "D:/b"),
        (r"C:\a", r"\\?\UNC\nas\share\b", "//nas/share/b"),
        (r"C:\a", r"b. \c:stream", "C:/a/b/c"),
        (r"\\nas\share\a", r"..\..\b", "//nas/share/b"),
    ];
    for (base, text, joined) in table {
        assert_eq!(path(base).join(text).as_str(), joined, "{base} + {text}");
    }
    assert_eq!([AbsPath::new("a/b"), AbsPath::new("C:a"), AbsPath::new("")], [None, None, None]);
    assert_eq!(
        Vec::from_iter(path(r"\\nas\share\a\b").ancestors()),
        ["//nas/share/a/b", "//nas/share/a", "//nas/share/"]
    );
}

#[test]
fn a_folder_holds_whole_names_only() {
    assert!(path("/a/b").is_within(&path("/a")) && path("/a").is_within(&path("/")));
    assert!(!path("/ab").is_within(&path("/a")) && !path("/A/b").is_within(&path("/a")));
    assert!(path("/Ä/b").may_be_within(&path("/ä")) && path("c:/A/b").is_within(&path("C:/a")));
}

#[test]
fn links_are_followed_as_the_system_follows_them() {
    let disk = MemoryDisk::default()
        .folder("/data/deep")
        .link("/shop/out", "/data/deep")
        .link("/shop/hop", "out/../deep")
        .link("/shop/dangling", "../nowhere/a")
        .link("/shop/loop", "loop")
        .link("/alias", "shop");
    let table = [
        ("out/new", "/data/deep/new"),
        ("out/../a", "/data/a"),
        ("hop/a", "/data/deep/a"),
        ("missing/../out/a", "/data/deep/a"),
        ("dangling", "/nowhere/a"),
        ("loop/a", "/shop/loop/a"),
        ("/alias/a", "/shop/a"),
        ("/proc/self/cwd/out", "/data/deep"),
        ("/dev/stderr", "/dev/stderr"),
    ];
    within("/alias", &disk, |context| {
        for (text, real) in table {
            assert_eq!(context.resolve(text, Extent::One).path.as_str(), real, "{text}");
        }
        assert_eq!(context.resolve("out/a", Extent::One).via, Some(path("/shop/out/a")));
        assert_eq!(context.resolve_entry("out", Extent::One).path, path("/shop/out"));
        assert_eq!(context.resolve_entry("out/", Extent::Tree).path, path("/data/deep"));
    });
}

#[test]
fn another_spelling_of_the_root_is_the_root_only_on_a_disk_that_ignores_case() {
    struct AnyCase(MemoryDisk);
    impl Disk for AnyCase {
        fn entry(&self, path: &str) -> Option<Entry> {
            self.0.entry(&fold(path))
        }
        fn read(&self, path: &str, limit: usize) -> Option<String> {
            self.0.read(&fold(path), limit)
        }
        fn list(&self, path: &str) -> Option<Vec<(String, Entry)>> {
            self.0.list(&fold(path))
        }
    }
    let disk = MemoryDisk::default().folder("/srv/shop");
    let zone =
        |disk: &dyn Disk| within("/srv/shop", disk, |it| it.layout.zone(&it.resolve("/SRV/Shop/a", Extent::One).path));
    assert_eq!(zone(&AnyCase(disk.clone())), Zone::Workspace);
    assert_eq!([zone(&disk), zone(&disk.clone().folder("/SRV/Shop"))], [Zone::Outside; 2]);
}

#[test]
fn patterns_match_as_in_the_shell() {
    let matching = [
        ("*.py", "a.py"),
        ("a?c", "aéc"),
        ("[a-c]x", "bx"),
        ("[!a]", "b"),
        ("[]]", "]"),
        ("*.{js,ts}", "a.ts"),
        (r"\*", "*"),
        ("[", "["),
    ];
    assert!(matching.iter().all(|(glob, name)| glob_matches(glob, name)));
    let others = [("*.py", "a.pyc"), ("?", ""), ("[!a]", "a"), (r"\*", "a"), ("{a,b}", "c")];
    assert!(!others.iter().any(|(glob, name)| glob_matches(glob, name)));
    assert!(!glob_matches(&"*a".repeat(100), &format!("{}b", "a".repeat(250))));
    assert!(
        glob_matches_path("**/*.py", "a.py")
            && glob_matches_path("a/**/b", "a/c/.d/b")
            && glob_matches_path("**/*", ".a")
    );
    assert!(!glob_matches_path("*", ".a") && !glob_matches_path("*.py", "a/b.py"));
}

#[test]
fn a_pattern_is_split_from_its_folder_and_walked_on_the_disk() {
    let disk =
        MemoryDisk::default().file("/shop/src/a/x.py", "").file("/shop/src/b/y.py", "").file("/shop/src/b/z.md", "");
    within("/shop", &disk, |context| {
        let files = context.resolve_glob("./src/*/*.py", false);
        let mut found = Vec::new();
        assert!(files.walk(&disk, |_| true, |path, _| found.push(context.layout.display(&path).into_owned())));
        assert_eq!(found, ["src/a/x.py", "src/b/y.py"]);
        assert!(files.may_overlap(&path("/shop/src/c")) && !files.may_overlap(&path("/shop/docs")));
        assert_eq!(context.layout.display_files(&context.resolve_glob("*/../../etc/*", true)), "/etc/*");
    });
}

#[test]
fn a_walk_says_when_it_gave_up() {
    let disk =
        (0..Files::MAX_FOLDERS).fold(MemoryDisk::default(), |disk, number| disk.folder(&format!("/shop/{number}")));
    assert!(!within("/shop", &disk, |context| context.resolve(".", Extent::Tree).walk(&disk, |_| true, |_, _| {})));
}

#[test]
fn paths_are_shown_as_a_person_knows_them() {
    let layout =
        Layout { roots: vec![path("/home/ada/shop"), path("/srv/ledger")], home: path("/home/ada"), temp: Vec::new() };
    let shown = ["/srv/ledger/a", "/home/ada/shop", "/home/ada", "/etc/hosts"]
        .map(|text| layout.display(&path(text)).into_owned());
    assert_eq!(shown, ["ledger/a", "~/shop", "~", "/etc/hosts"]);
    assert_eq!(
        ["~", "~/a", "~bo/a", "a/~"].map(|text| layout.expand_home(text)),
        ["/home/ada", "/home/ada/a", "/home/bo/a", "a/~"]
    );
}
