import threading
from contextlib import ExitStack

import pytest
from jinja2 import FileSystemBytecodeCache
from werkzeug.serving import make_server

from trajcache.runs import RunStore
from trajcache.viewer import create_app


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.delenv("CI", raising=False)
    return folder


@pytest.fixture
def store(project):
    return RunStore(project / "runs")


@pytest.fixture(scope="session")
def new_app(tmp_path_factory):
    """``create_app``, with the templates compiled once for all tests."""
    compiled = FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))

    def new_app(**options):
        app = create_app(**options)
        app.jinja_env.bytecode_cache = compiled
        return app

    return new_app


@pytest.fixture
def client(new_app):
    """Asks a viewer of the project with no browser, and has the token."""
    client = new_app(token="open-sesame").test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = "Bearer open-sesame"
    return client


@pytest.fixture
def host():
    """Serves a WSGI app on loopback until the test ends, and gives its address."""
    with ExitStack() as servers:

        def host(app):
            server = servers.enter_context(make_server("127.0.0.1", 0, app, threaded=True))
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            servers.callback(server.shutdown)
            return f"http://127.0.0.1:{server.port}"

        yield host


@pytest.fixture
def view(page, host, new_app):
    """Opens a new viewer of the project in the browser, and gives its address.

    The test fails if a script throws, the page's policy blocks something, or the server errs.
    """
    faults = []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("response", lambda answer: answer.status >= 500 and faults.append(answer.url))

    def view(path="/", **options):
        app = new_app(**options)
        address = host(app)
        page.goto(f"{address}{path}?token={app.config['TOKEN']}")
        return address

    yield view
    page.close()
    assert faults == []
