"""Real work doesn't notice the sandbox: no question, no stray file, the same results."""

import json
import zipfile

import pytest
from harness import free_port, until
from plot import CONTAINER, ORDINARY, Plot

every_machine = pytest.mark.parametrize("plot", [None, ORDINARY], ids=["self", "ordinary"], indirect=True)


@pytest.fixture
def plot(request):
    with Plot(getattr(request, "param", None)) as made:
        yield made


@every_machine
def test_npm(plot):
    scripts = {"postinstall": "node -e \"fs.writeFileSync('built', '')\""}
    plot.write(
        {
            "home/.npmrc": "//localhost/:_authToken=npm_0123456789abcdefghijklmnopqrstuvwxyz\n",
            "tmp/package/package.json": json.dumps({"name": "twice", "version": "1.0.0", "scripts": scripts}),
            "tmp/package/index.js": "module.exports = (number) => 2 * number;",
            "tmp/package/.vscode/settings.json": "{}",
            "work/package.json": json.dumps(
                {"scripts": {"test": "node --test"}, "dependencies": {"twice": "file:t.tgz"}}
            ),
            "work/it.test.js": "require('node:test')('twice', () => require('assert').equal(require('twice')(2), 4));",
        }
    )
    plot.bare(f"tar -czf t.tgz -C {plot.temp} package")
    assert "pass 1" in plot.quietly("npm install --offline && npm test")
    assert (plot.work / "node_modules/twice/built").exists()


@every_machine
def test_pip_and_pytest(plot):
    with zipfile.ZipFile(plot.work / "twice-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("twice.py", "def twice(number): return 2 * number")
        wheel.writestr("twice-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: twice\nVersion: 1\n")
        wheel.writestr("twice-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("twice-1.dist-info/RECORD", "")
    test = """
        import multiprocessing, pty, sqlite3, subprocess, tempfile
        from twice import twice

        def test_it(tmp_path):
            with multiprocessing.Pool(2) as pool, tempfile.TemporaryFile() as nameless:
                assert pool.map(twice, [1, 2]) == [2, 4] and nameless.write(b"x")
            sqlite3.connect(tmp_path / "db").executescript("pragma journal_mode=wal; create table t(a)")
            subprocess.run(["git", "init", "-q", tmp_path], check=True)
            assert pty.spawn(["sh", "-c", "echo hello > /dev/tty"]) == 0
        """
    plot.write({"work/test_it.py": test, "work/pytest.ini": "[pytest]\npythonpath = lib\naddopts = -s"})
    plot.quietly(
        "python3 -m venv --without-pip .venv && pip install -q --no-index --target lib twice-1-py3-none-any.whl"
    )
    assert "1 passed" in plot.quietly("pytest -q")


@every_machine
def test_cargo(plot):
    plot.write({"home/.cargo/credentials.toml": "[registry]\ntoken = 'secret'"})
    assert "1 passed" in plot.quietly("cargo new -q --lib app && cd app && cargo test -q --lib")


@every_machine
def test_go(plot):
    # With no imports, little of the standard library is compiled.
    plot.write(
        {"work/go.mod": "module app\ngo 1.22", "work/app.go": "package app\nfunc Twice(n int) int { return 2*n }"}
    )
    plot.quietly("go build ./... && go vet ./... && gofmt -w .")
    assert any((plot.home / ".cache/go-build").iterdir())
    assert "2 * n" in (plot.work / "app.go").read_text()


@every_machine
def test_make(plot):
    rules = "app: a.o b.o\n\tcc -o $@ $^\ntest: app\n\t./app\nclean:\n\trm -f app *.o\n"
    sources = {"work/a.c": "int b(void); int main() { return b(); }", "work/b.c": "int b(void) { return 0; }"}
    plot.write({"work/Makefile": rules, **sources})
    before = plot.tree(plot.work)
    plot.quietly("make -j4 test && make clean")
    assert plot.tree(plot.work) == before


@every_machine
def test_git_with_hooks_in_a_worktree_and_a_local_remote(plot):
    plot.write({"work/.git/hooks/pre-commit": "#!/bin/sh\necho hook ran", "work/.vscode/settings.json": "{}"})
    plot.bare("git add -A && git commit -qm first && git init -q --bare ../remote.git")
    plot.bare("git remote add origin ../remote.git && git worktree add -q ../side && git -C ../side rm -rq .vscode")
    side = plot.root / "side"
    assert "hook ran" in plot.quietly("echo new > file && git add -A && git commit -m second", cwd=side)
    plot.quietly("git push -u origin side", "--prompt", "Push the branch.", cwd=side)
    plot.quietly("git checkout -q -b other main && git status && git gc -q", cwd=side)
    assert plot.bare("git -C ../remote.git log --format=%s side").split() == ["second", "first"]
    assert (side / ".vscode/settings.json").exists()


@pytest.mark.parametrize("plot", [None, ORDINARY, CONTAINER], ids=["self", "ordinary", "container"], indirect=True)
def test_a_later_command_reaches_and_stops_a_server(plot):
    port = free_port()
    server = f"echo $$ > pid; exec python3 -m http.server --bind 127.0.0.1 {port}"
    with plot.start(*plot.gated(plot.program(server, "bash"))) as running:
        try:
            client = plot.program(f"curl -s http://127.0.0.1:{port}/.env && kill $(cat pid)", "bash")
            assert until(lambda: plot.run(client).stdout) == "PORT=1\n"
            assert running.wait() == 143
        finally:
            running.kill()


FILE_WORK = r"""
umask 027; mkdir -p a/b/c/ && echo one > a/b/c/f && ln a/b/c/f hard && ln -s a/b soft && ln -s nowhere dangling
echo two >> soft/c/../c/f; echo made > dangling; mv soft/c a/; cp -a a copy; chmod -R go= copy; truncate -s 2 hard
printf '#!/bin/sh\necho runs' > script; chmod +x script; ./script; install -m 555 /bin/true true; ./true
mkfifo pipe; echo piped > pipe & cat pipe; wait; tee >(cat > substituted; echo > pipe) <<< text > /dev/stderr; cat pipe
touch $'odd\xff name'; tar -cf - a | tar -xf - -C copy; sed -i s/one/three/ copy/c/f; flock lock echo locked
for fails in 'mkdir a' 'rmdir a' 'rmdir a/.' 'rm missing' 'rm soft/' 'mv a a/b' 'touch hard/x' 'touch new/' \
    'ln -s x hard' 'ln a twin' 'mkdir dangling' 'rmdir soft' 'chmod 1 missing'; do $fails; echo $?; done
ln -s loop loop; echo > loop; (set -C; echo > hard); (cd a/b && rmdir ../b && touch gone); rm pipe
"""


@every_machine
def test_file_operations_end_as_they_do_unconfined(plot):
    program = plot.program(FILE_WORK, "bash")
    for name in ("bare", "confined"):
        plot.bare(f"mkdir {name}")
    expected = plot.bare(f"{program} 2>&1 | cat", cwd=plot.work / "bare")
    assert plot.quietly(f"{program} 2>&1 | cat", cwd=plot.work / "confined") == expected
    assert plot.tree(plot.work / "confined") == plot.tree(plot.work / "bare")


def test_the_home_folder_as_the_workspace(plot):
    work = "mkdir new; cp /bin/true new/run; new/run; for n in {1..100}; do echo $n > f$n; cat f$n; done; cat .ssh/id*"
    output = plot.run(plot.program(work, "bash"), cwd=plot.home).stdout.splitlines()
    assert output == [*map(str, range(1, 101)), "cat: .ssh/id_ed25519: Permission denied"]
