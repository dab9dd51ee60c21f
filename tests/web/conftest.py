import shutil
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

import renown
from renown.web.server import listen, server_for

BRANDS = ["Lumo=@lumo,lumo app", "Kestrel Air"]


@contextmanager
def serving(workspace, token=None):
    """Run a real server on a free loopback port, and yield a client for it."""
    with listen("127.0.0.1", 0) as listener:
        server = server_for(workspace, token)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                wait_for(lambda: not client.get("/api/status", headers=headers).json()["busy"])
                yield client
        finally:
            server.should_exit = True
            thread.join()


def wait_for(holds):
    deadline = time.monotonic() + 60
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture(scope="session")
def until():
    return wait_for


@pytest.fixture(scope="session")
def example(tmp_path_factory, root):
    """The example's workspace, which tests must leave as it is."""
    made = renown.Workspace.create(tmp_path_factory.mktemp("example"), BRANDS, model="fast")
    made.add(root / "examples/posts.csv")
    return made


@pytest.fixture(scope="session")
def shared(example):
    """A client of the example, for tests that only read."""
    with serving(example) as client:
        yield client


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *given: stack.enter_context(serving(*given))


@pytest.fixture
def copy(example):
    return renown.Workspace(shutil.copytree(example.folder, "copy"))


@pytest.fixture
def empty():
    return renown.Workspace.create("empty", model="fast")
