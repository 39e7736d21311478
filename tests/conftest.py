import subprocess

import pytest
from harness import ROOT
from harness.ntfy import Ntfy
from harness.world import Stage


@pytest.fixture(scope="session")
def stage():
    command = ["node", "--import", "tsx", "tests/support/serve.ts"]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield Stage(server.stdout.readline().strip())


@pytest.fixture(scope="session")
def ntfy(tmp_path_factory):
    with Ntfy(tmp_path_factory.mktemp("ntfy")) as server:
        yield server
