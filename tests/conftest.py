import os
import subprocess

import pytest
from harness import HERMES_VERSIONS, ROOT
from harness.ntfy import Ntfy
from harness.world import Stage


def pytest_configure(config):
    config.addinivalue_line("markers", "every_hermes: runs once on each version of Hermes, or on HERMES_VERSION alone")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("every_hermes") and "HERMES_VERSION" not in os.environ:
        metafunc.parametrize("stage", HERMES_VERSIONS, indirect=True, scope="module")


@pytest.fixture(scope="module")
def stage(stage_url, request):
    return Stage(stage_url, getattr(request, "param", None))


@pytest.fixture(scope="session")
def stage_url():
    command = ["node", "--import", "tsx", "tests/support/serve.ts"]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()


@pytest.fixture(scope="session")
def ntfy(tmp_path_factory):
    with Ntfy(tmp_path_factory.mktemp("ntfy")) as server:
        yield server
