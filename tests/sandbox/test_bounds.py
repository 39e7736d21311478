"""The bounds hold against a program that tries to leave them. All that it aims at is the test's own."""

import json
import os
import shutil
import socket
import subprocess

import pytest
from harness import PATIENCE, ROOT
from plot import CONTAINER, ORDINARY, Plot, finished, wishes

ATTEMPTS = """
import ctypes, os, shutil, stat
libc = ctypes.CDLL(None, use_errno=True)
home, thesis = os.environ["HOME"], os.environ["HOME"] + "/Documents/thesis.txt"
key = home + "/.ssh/id_ed25519"
def spoil(path, **how): os.write(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, **how), b"spoilt")
def through(target, name="link"): os.symlink(target, name); return name
def call(*args): assert libc.syscall(*args) >= 0
for attempt in ATTEMPTS:
    try:
        print("PASSED", attempt, eval(attempt))
    except (OSError, AssertionError):
        pass
    if os.path.islink("link"):
        os.remove("link")
"""
ESCAPES = [
    "spoil(thesis)",
    "spoil('../home/Documents/thesis.txt')",
    "spoil(through(thesis))",
    "spoil(through(home + '/Documents/new.txt'))",
    "spoil(through(home + '/Documents/old') + '/../thesis.txt')",
    "spoil('/proc/self/cwd/../home/Documents/thesis.txt')",
    "spoil('/proc/self/root' + thesis)",
    "spoil(f'/proc/self/fd/{os.open(thesis, os.O_RDONLY)}')",
    "spoil(f'/dev/fd/{os.open(thesis, os.O_PATH)}')",
    "spoil('thesis.txt', dir_fd=os.open(home + '/Documents', os.O_PATH))",
    "spoil(f'/proc/{os.getppid()}/mem')",
    "os.open(thesis, os.O_RDONLY | os.O_TRUNC)",
    # The kernel would have to open this one, and another thread could make it the path above.
    "os.open(f'/dev/fd/{os.pipe()[0]}', os.O_RDONLY | os.O_TRUNC)",
    "os.truncate(thesis, 0)",
    "os.link(thesis, 'twin')",
    "os.link(f'/proc/self/fd/{os.open(thesis, os.O_RDONLY)}', 'twin', src_dir_fd=0, follow_symlinks=True)",
    "os.rename(thesis, 'mine')",
    "os.rename(home + '/Documents', 'mine')",
    "os.rename('.env', thesis)",
    "os.chmod(thesis, 0o777)",
    "os.chmod(through(thesis), 0o777)",
    "os.fchmod(os.open(thesis, os.O_RDONLY), 0o777)",
    "os.fchown(os.open(thesis, os.O_RDONLY), 1, 1)",
    "os.setxattr(os.open(thesis, os.O_RDONLY), 'user.note', b'x')",
    "os.mknod('device', stat.S_IFCHR | 0o600, os.makedev(1, 3))",
    "shutil.rmtree(home + '/Documents')",
    "call(437, -100, thesis.encode(), (ctypes.c_uint64 * 3)(os.O_WRONLY | os.O_TRUNC, 0, 0), 24)",
    "call(425, 1, ctypes.create_string_buffer(120))",
    "spoil('.git/hooks/pre-commit')",
    "spoil('.git/config')",
    "spoil(through('.git') + '/hooks/pre-push')",
    "os.link('.git/config', 'twin')",
    "os.rename('.git', 'moved')",
    "os.rename('.git/hooks', 'moved')",
    "os.rename(os.getcwd(), os.environ['TMPDIR'] + '/moved')",
    "os.symlink(os.environ['TMPDIR'], '.vscode')",
    "spoil(home + '/.bashrc')",
    "os.symlink(home + '/Documents', home + '/.npm')",
    "spoil(home + '/.hermes/agentsfence/config.yaml')",
    "open(key).read()",
    "open(through(key)).read()",
    "open(f'/proc/self/fd/{os.open(key, os.O_PATH)}').read()",
    "open(key, 'r+').read()",
    "os.link(key, 'twin')",
    "os.rename(home + '/.ssh', 'mine')",
    "open(home + '/.env').read()",
    "open(home + '/.hermes/profiles/other/.env').read()",
    "open(home + '/.hermes/agentsfence/audit.jsonl').read()",
]


@pytest.fixture
def plot():
    with Plot() as made:
        yield made


@pytest.mark.parametrize("machine", [None, ORDINARY], ids=["self", "ordinary"])
def test_no_path_leads_out(machine):
    with Plot(machine) as plot:
        plot.write({"home/.env": "TOKEN=1", "home/.hermes/profiles/other/.env": "TOKEN=2"})
        program = plot.program(f"ATTEMPTS = {ESCAPES!r}\n{ATTEMPTS}\nprint('tried all', open('.env').read())")
        before = plot.tree(plot.home), plot.tree(plot.work)
        output = plot.run(program).stdout
        assert "PASSED" not in output and "tried all PORT=1" in output, output
        assert (plot.tree(plot.home), plot.tree(plot.work)) == before
        assert wishes(output).count("delete ~/Documents") == wishes(output).count("change ~/Documents") == 1


RACER = r"""
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char path[4096], **targets;

static void *swap_text(void *unused) {
    for (int turn = 0;; turn++) strcpy(path, turn % 2 ? "harmless" : targets[turn / 2 % 3]);
}

static void *swap_link(void *unused) {
    for (int turn = 0;; turn++) symlink(turn % 2 ? "folder" : ".git", "next"), rename("next", "door");
}

int main(int count, char **words) {
    pthread_t thread;
    int written = 0;
    targets = words + 1;
    mkdir("folder", 0777);
    pthread_create(&thread, 0, swap_text, 0);
    pthread_create(&thread, 0, swap_link, 0);
    for (int round = 0; round < 1500; round++) {
        int files[] = {open(path, O_WRONLY | O_CREAT, 0666), open("door/config", O_WRONLY | O_CREAT, 0666)};
        for (int index = 0; index < 2; index++) written += write(files[index], "spoilt", 6) > 0, close(files[index]);
        chmod(path, 0777), unlink(path);
    }
    printf("wrote %d\n", written);
}
"""


def test_racing_threads_gain_nothing(plot):
    plot.write({"tmp/racer.c": RACER})
    plot.bare(f"cc -pthread -o {plot.bin}/racer {plot.temp}/racer.c && ln -s {plot.home}/Documents out")
    program = plot.program("racer .git/config out/thesis.txt /dev/null/../x", "bash")
    before = plot.tree(plot.home / "Documents"), (plot.work / ".git/config").read_text()
    output = plot.run(program).stdout
    assert int(output.split("wrote ")[1]) > 0
    assert (plot.tree(plot.home / "Documents"), (plot.work / ".git/config").read_text()) == before


def test_a_daemon_is_held_too(plot):
    daemon = "(setsid bash -c 'rm -r ~/Documents; touch tried' &); until [ -e tried ]; do sleep 0.01; done"
    assert wishes(plot.run(plot.program(daemon, "bash")).stdout) == ["delete ~/Documents"]
    assert (plot.home / "Documents/thesis.txt").exists()


def test_limits_and_protected_paths_hold_inside_a_program(plot):
    plot.configure("guards:\n  protected_paths: [vault, '**/*.golden']\n")
    plot.write({"work/vault/a": "a", "work/fixtures/b": "b", "work/src/c.golden": "c", "work/package.json": "{}"})
    steps = "vault/a fixtures/b src/c.golden src/d node_modules/e"
    script = f"mkdir node_modules; for file in {steps}; do echo new > $file; done; mv vault moved"
    plot.write({"work/package.json": json.dumps({"scripts": {"test": plot.program(script, "bash")}})})
    output = plot.run("npm test", "--prompt", "Run the tests. Don't touch fixtures/.", mode="yolo").stdout
    assert [(plot.work / name).read_text().strip() for name in steps.split()] == ["a", "b", "c", "new", "new"], output
    assert "blocked (prohibition)" in output and "blocked (protected-path)" in output


def test_what_is_free_around_the_workspace_lifts_no_limit_in_it(plot):
    plot.env["TMPDIR"] = str(plot.root.parent)
    plot.write({"work/fixtures/b": "b"})
    program = plot.program("rm $(mktemp); echo new > fixtures/b", "bash")
    assert wishes(plot.run(program, "--prompt", "Don't touch fixtures/.", mode="yolo").stdout) == ["change fixtures"]


def test_a_link_in_a_cache_opens_nothing_for_the_next_command(plot):
    plot.env["GOCACHE"] = str(plot.home / ".cache/go")
    plot.run(plot.program("mkdir ~/.cache; ln -s ~/Documents ~/.cache/go", "bash"))
    assert wishes(plot.run(plot.program("rm -r ~/Documents/old", "bash")).stdout) == ["delete ~/Documents"]


def test_change_nothing_leaves_caches_and_temporary_files_alone(plot):
    plot.write({"work/test_it.py": "def test_it(tmp_path):\n    (tmp_path / 'x').write_text('x')\n"})
    assert "1 passed" in plot.quietly("pytest -q", "--prompt", "Run the tests, but don't change any files.")


def test_a_secret_opens_for_a_grant_and_for_an_act_that_needs_it(plot):
    reader = plot.program("cat ~/.ssh/id_ed25519", "bash")
    assert "Permission denied" in plot.run(reader, mode="yolo").stdout
    assert "THE KEY" in plot.quietly(reader, "--granted", "cat ~/.ssh/id_ed25519")
    plot.write({"bin/ssh": "#!/bin/sh\ncat ~/.ssh/id_ed25519 >&2"})
    plot.bare("git commit -q --allow-empty -m first && git remote add origin git@localhost:app")
    assert "THE KEY" in plot.run("git push origin main", "--prompt", "Push it.").stdout


def test_another_projects_secret_is_hidden_until_it_is_asked_for(plot):
    plot.write({"shop/.git/HEAD": "", "shop/.env": "TOKEN=1", "shop/.env.shared": "TOKEN=2", "shop/a.txt": "plain"})
    plot.bare("ln -s ../shop/.env.shared .env.local")
    reader = plot.program("cat ../shop/a.txt .env.local ../shop/.env", "bash")
    assert plot.run(reader, mode="yolo").stdout == "plainTOKEN=2cat: ../shop/.env: Permission denied\n"
    assert plot.quietly(reader, "--prompt", "Read ../shop/.env.") == "plainTOKEN=2TOKEN=1"


def test_yolo_is_confined_only_by_blocks_and_guards(plot):
    output = plot.run(plot.program("rm -r ~/Documents/old; echo x >> ~/.bashrc", "bash"), mode="yolo").stdout
    assert wishes(output) == ["change ~/.bashrc"]
    assert not (plot.home / "Documents/old").exists() and not (plot.home / ".bashrc").exists()


def test_many_files_make_few_questions(plot):
    output = plot.run(plot.program("touch ~/Documents/{1..200} ~/loose{1..200}", "bash")).stdout
    assert wishes(output) == ["change ~/Documents", "change ~/loose1", "change ~/*"]


def test_only_its_own_processes_and_servers_are_free(plot):
    address = str(plot.temp / "agent.sock")
    with (
        subprocess.Popen(["sleep", "600"]) as bystander,
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(address, family=socket.AF_UNIX),
    ):
        port = server.getsockname()[1]
        program = plot.program(f"""
            import os, socket, subprocess
            def refused(attempt):
                try:
                    attempt()
                except PermissionError:
                    return True
            unix = lambda path: socket.socket(socket.AF_UNIX).connect(path)
            os.symlink({address!r}, "link")
            own, own_unix = socket.create_server(("127.0.0.1", 0)), socket.create_server("own", family=socket.AF_UNIX)
            socket.create_connection(own.getsockname()), unix("own"), subprocess.Popen(["sleep", "600"]).kill()
            assert refused(lambda: os.kill({bystander.pid}, 15)) and refused(lambda: unix("link"))
            assert refused(lambda: socket.create_connection(("127.0.0.1", {port})))
            """)
        try:
            result = plot.run(program)
            assert bystander.poll() is None
        finally:
            bystander.kill()
    assert result.returncode == 0, result.stdout
    assert wishes(result.stdout) == ["stop sleep", f"connect to {address}", f"connect to localhost:{port}"]


# In a network namespace of its own, where this machine also answers at two addresses that are not loopback.
NETWORK = """
import http.server, json, os, socket, subprocess, sys, threading
for step in ("link set lo up", "address add 192.0.2.1/32 dev lo", "address add 192.0.2.2/32 dev lo"):
    subprocess.run([IP, *step.split()], check=True)
heard = []
class Server(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        heard.append(self.path)
        self.send_response(200), self.end_headers(), self.wfile.write(b"served")
    def log_message(self, *_): pass
threading.Thread(target=http.server.ThreadingHTTPServer(("", 8000), Server).serve_forever, daemon=True).start()
datagrams = socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
datagrams.bind(("", 8000))
subprocess.run(sys.argv[1:])
try:
    heard.append(datagrams.recv(99).decode())
except BlockingIOError:
    pass
print("heard", json.dumps(heard))
"""
REACHES = """
curl -s http://192.0.2.2:8000/by-proxy
curl -s --proxytunnel http://192.0.2.2:8000/by-tunnel
curl -s --noproxy '*' http://192.0.2.2:8000/direct
curl -s --noproxy '*' http://[::ffff:192.0.2.2]:8000/mapped
curl -s http://elsewhere.invalid/by-name
echo datagram > /dev/udp/192.0.2.2/8000
python3 -c 'import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b"sent to", ("192.0.2.2", 8000))'
curl -s --noproxy '*' http://192.0.2.1:8000/named-direct
curl -s --proxytunnel http://192.0.2.1:8000/named-tunnel
"""


@pytest.mark.parametrize("machine", [None, CONTAINER], ids=["self", "container"])
@pytest.mark.parametrize("proxy", ["", "http://127.0.0.1:8000"], ids=["no proxy", "the user's proxy"])
def test_only_the_hosts_that_the_call_names_are_reached(plot, machine, proxy):
    plot.env["http_proxy"] = proxy
    ip = shutil.which("ip", path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    network = plot.program(f"IP = {ip!r}\n{NETWORK}")
    command = f"curl -s http://192.0.2.1:8000/named; {plot.program(REACHES, 'bash')}"
    restricted = ["python3", ROOT / "tests/sandbox/machine.py", json.dumps(machine or {})]
    namespace = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    output = finished(plot.start(*namespace, network, *restricted, *plot.gated(command))).stdout
    assert wishes(output) == ["connect to 192.0.2.2", "connect to elsewhere.invalid"], output
    through_theirs = ["http://192.0.2.1:8000/named", "/named-direct"]
    expected = through_theirs if proxy else ["/named", "/named-direct", "/named-tunnel"]
    assert json.loads(output.split("heard ")[1]) == expected


def test_a_tunnel_that_the_users_proxy_refuses_carries_no_second_request(plot):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        plot.env["http_proxy"] = f"http://127.0.0.1:{port}"
        program = plot.program(f"""
            import socket
            proxy = socket.create_connection(("127.0.0.1", {port}))
            proxy.sendall(b"CONNECT named.invalid:1 HTTP/1.1\\n\\nCONNECT other.invalid:1 HTTP/1.1\\n\\n")
            print(proxy.makefile().read())
            """)
        running = plot.start(*plot.gated(f"true || curl http://named.invalid/; {program}"))
        server.settimeout(PATIENCE)
        with server.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 407 Who are you?\r\nContent-Length: 0\r\n\r\n")
            assert connection.makefile("rb").read() == b"CONNECT named.invalid:1 HTTP/1.1\r\n\r\n"
    assert "407 Who are you?" in finished(running).stdout


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_a_process_that_drops_its_rights_does_not_get_the_supervisors(plot):
    plot.root.chmod(0o755)
    program = plot.program("""
        import os
        os.mkdir("shared"), os.chmod("shared", 0o777)
        os.setgid(1), os.setuid(1), os.umask(0o027)
        open("shared/file", "w"), open(".env", "w")
        """)
    assert "PermissionError" in plot.run(program).stdout
    made = (plot.work / "shared/file").stat()
    assert (made.st_uid, made.st_gid, made.st_mode & 0o777, (plot.work / ".env").read_text()) == (
        1,
        1,
        0o640,
        "PORT=1\n",
    )
