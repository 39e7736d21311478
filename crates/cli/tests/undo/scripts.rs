//! Makes random shell scripts. No name holds `..` or begins with `/`, so none leads out of the workspace.

use std::os::unix::ffi::OsStrExt;

use fastrand::Rng;

use crate::world::World;

const NAMES: &[&[u8]] = &[
    b"a.txt",
    b"b",
    b"src",
    b"deep",
    b"data.db",
    b"ignored",
    b".hidden",
    b"with space",
    b"-dash",
    b"line\nbreak",
    b"quo'te\"",
    "\u{e9}\u{6f22}".as_bytes(),
    b"bad\xff",
    b"star*",
];
const GIT: &[&str] = &[
    "git add -A",
    "git add -A; git commit -qm more",
    "git commit -qa --amend -m again",
    "git reset -q --hard",
    "git reset -q --hard HEAD~",
    "git clean -qfdx",
    "git checkout -q -- .",
    "git stash -qu",
    "git stash pop -q",
    "git stash drop -q",
    "git switch -qc topic/new",
    "git branch -qD old",
    "git merge -q old",
];

pub(crate) struct Scripts {
    rng: Rng,
    /// Those that exist, or have existed.
    paths: Vec<Vec<u8>>,
}

impl Scripts {
    pub(crate) fn new(rng: Rng) -> Self {
        Self { rng, paths: NAMES.iter().map(|name| name.to_vec()).collect() }
    }

    /// Commits, a branch, a stash, and staged, changed, untracked and ignored files.
    pub(crate) fn repository(&mut self) -> String {
        let stages = [
            "git init -q -b main; printf '*.db\\nignored\\n' > .gitignore",
            "git add -A; git commit -qm one; git branch old",
            "git add -A; git commit -qm two",
            "git stash -qu",
            "git add -A",
        ];
        stages.map(|stage| format!("{stage}\n{}", self.several(8, Self::creation))).join("\n")
    }

    pub(crate) fn files(&mut self, count: usize) -> String {
        self.several(count, Self::creation)
    }

    pub(crate) fn any(&mut self, world: &World) -> String {
        self.look_at(world);
        let count = self.rng.usize(1..6);
        self.several(count, |this| {
            if this.rng.u8(..4) == 0 { this.rng.choice(GIT).unwrap().to_string() } else { this.change() }
        })
    }

    pub(crate) fn without_git(&mut self, world: &World, count: usize) -> String {
        self.look_at(world);
        self.several(count, Self::change)
    }

    fn look_at(&mut self, world: &World) {
        self.paths.extend(world.tree().keys().map(|path| path.as_os_str().as_bytes().to_vec()));
    }

    fn several(&mut self, count: usize, mut one: impl FnMut(&mut Self) -> String) -> String {
        (0..count).map(|_| one(self) + "\n").collect::<String>() + "true"
    }

    fn old(&mut self) -> String {
        quoted(self.rng.choice(&self.paths).unwrap())
    }

    /// A new path, and its folder.
    fn fresh(&mut self) -> (String, String) {
        let folder: Vec<_> = (0..self.rng.usize(..3)).map(|_| *self.rng.choice(NAMES).unwrap()).collect();
        let path = [folder.as_slice(), &[*self.rng.choice(NAMES).unwrap()]].concat().join(&b'/');
        self.paths.push(path.clone());
        (quoted(&path), quoted(&folder.join(&b'/')))
    }

    fn creation(&mut self) -> String {
        let ((path, folder), number) = (self.fresh(), self.rng.u32(..));
        let make = match self.rng.u8(..8) {
            0 => format!("ln -s {} {path}", quoted(self.rng.choice(NAMES).unwrap())),
            1 => format!("mkdir {path}"),
            2 => format!(": > {path}"),
            3 => format!("seq {} | tr '0-9' '\\0-\\11' > {path}", number % 20_000),
            _ => format!("echo {number} > {path}"),
        };
        format!("mkdir -p {folder} && {make}")
    }

    fn change(&mut self) -> String {
        let (path, other, (fresh, _), number) = (self.old(), self.old(), self.fresh(), self.rng.u16(..));
        match self.rng.u8(..14) {
            0 => format!("rm -f {path}"),
            1 => format!("rm -rf {path}"),
            2 => format!("mv {path} {fresh}"),
            3 => format!("mv -fT {path} {other}"),
            4 => format!("cp -a {path} {fresh}"),
            5 => format!("echo {number} >> {path}"),
            6 => format!("echo {number} > {path}"),
            7 => format!("sed -i s/1/{number}/ {path}"),
            8 => format!("chmod {} {path}", self.rng.choice(["700", "755", "750", "-R go-r", "-R g+w"]).unwrap()),
            9 => format!("truncate -s {} {path}", number % 50),
            10 => format!("test -f {path} && ln -T {path} {fresh} && echo {number} >> {fresh} && rm {fresh}"),
            11 => format!("rm -rf {path}; mkdir {path}; echo {number} > {path}/b"),
            _ => self.creation(),
        }
    }
}

fn quoted(path: &[u8]) -> String {
    let escaped = path.iter().map(|&byte| match byte {
        b'a'..=b'z' | b'.' | b'/' | b' ' | b'-' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    });
    format!("$'./{}'", escaped.collect::<String>())
}
