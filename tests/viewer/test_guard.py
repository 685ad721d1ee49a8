import re
import signal
import subprocess
import sys

import httpx
import pytest
from flask import Flask, redirect, request
from lxml import html
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.wrappers import Request

from tests.support import sample_runs as samples
from tests.support.sample_runs import HOSTILE, sample_run
from tests.viewer.samples import button, crawl, expect, link, listed, sample_playbook, tab
from trajcache.core.errors import UsageError
from trajcache.runs import Draft, Entry, ReportWriter
from trajcache.viewer import create_app, serve


@pytest.fixture
def run(store):
    return sample_run(store, {"pay": samples.missed})


def test_serve_listens_on_loopback_and_keeps_its_token_from_other_ports(page, site, run):
    code = "import signal; signal.signal(2, signal.default_int_handler); " + (
        "from trajcache.viewer import serve; serve()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, text=True
    ) as viewer:
        try:
            address, origin, token = re.search(
                r"((http://127\.0\.0\.1:\d+)/\?token=(\S+))", viewer.stdout.readline()
            ).groups()
            assert httpx.get(origin, trust_env=False).status_code == 403
            page.goto(address)
            assert token not in page.url
            page.reload()
            expect(listed(page)).to_have_text(["pay"])

            site.pages["/"] = lambda asked: f"Cookies: {asked.headers.get('Cookie')}"
            page.goto(site.url)
            expect(page.locator("body")).to_have_text("Cookies: None")
        finally:
            viewer.send_signal(signal.SIGINT)
    assert viewer.returncode == 0


def test_a_port_that_is_taken_is_explained(site):
    with pytest.raises(UsageError, match="Choose another port"):
        serve(port=int(site.url.rpartition(":")[2]))


def test_without_flask_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    with pytest.raises(UsageError, match="pip install flask"):
        serve()


def test_an_empty_token_is_refused():
    with pytest.raises(UsageError, match="token is empty"):
        create_app(token="")


def test_without_the_token_nothing_is_served(client, run):
    sample_playbook()
    stranger = client.application.test_client()
    for address in (*crawl(client), "/static/viewer.js", "/nowhere", f"/runs/{run.id}/export/zip"):
        for method in ("GET", "POST"):
            answer = stranger.open(address, method=method)
            assert (answer.status_code, answer.mimetype) == (403, "text/plain"), address
    for token in ("", "open-sesam", "öpen-sesame"):
        assert stranger.get("/", query_string={"token": token}).status_code == 403
    assert stranger.get("/?token=open-sesame").status_code == 200
    assert stranger.get("/playbooks").status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:8000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"},
    ],
    ids=str,
)
def test_foreign_hosts_and_origins_are_refused_even_with_the_token(client, run, headers):
    assert client.get("/", headers=headers).status_code == 403
    assert client.post(f"/runs/{run.id}/reports", headers=headers).status_code == 403
    assert run.report("pay").state == "none"


@pytest.mark.parametrize("name", ["qa.test", "QA.test:8443", "https://qa.test/"])
def test_a_host_names_itself_however_it_likes(name):
    client = create_app(token=None, hosts=[name]).test_client()
    assert client.get("/", headers={"Host": "qa.test:8443"}).status_code == 200
    assert client.get("/").status_code == 403


def test_no_path_leaves_the_store(client, store, project, tmp_path):
    private = (project / ".env.md", project / "keys.txt", tmp_path / "diary.md")
    for file in private:
        file.write_text("private words")
    tests = {Entry(f"t{n}", file=str(file)): samples.passing for n, file in enumerate(private)}
    run = sample_run(store, {**tests, Entry("up", file="../diary.md"): samples.passing})
    with ReportWriter(run.folder) as writer:
        writer.write("up", lambda: Draft("A report"))
    for name in ("up/up_report.md", "up/screenshot_1.jpg", "linked.md"):
        (run.folder / name).unlink(missing_ok=True)
        (run.folder / name).symlink_to(private[2])
    (run.folder / "outside").symlink_to(tmp_path)
    (project / "run.json").write_bytes((run.folder / "run.json").read_bytes())

    paths = ("../../keys.txt", "%2e%2e/%2e%2e/keys.txt", "..%5c..%5ckeys.txt", f"/{private[1]}")
    paths += ("linked.md", "outside/diary.md", "up/screenshot_1.jpg", "a%00b")
    for address in (
        *(f"/runs/{run.id}/files/{path}" for path in paths),
        *(f"/runs/{run.id}/files?in={path}" for path in ("..", "outside", tmp_path)),
        *(f"/runs/{run.id}/tests/{test.id}/source" for test in run.tests),
        f"/runs/{run.id}/tests/up/report",
        "/runs/%2e%2e/files/keys.txt",
        "/static/../guard.py",
        "/playbooks/..%2frun",
    ):
        answer = client.get(address, follow_redirects=True)
        assert answer.status_code in (404, 409), address
        assert "private words" not in answer.text


def test_a_page_in_a_runs_folder_is_only_ever_a_download(client, run):
    for name in ("report.html", "drawing.svg"):
        (run.folder / name).write_text("<script>alert(1)</script>")
        with client.get(f"/runs/{run.id}/files/{name}") as answer:
            assert answer.headers["Content-Disposition"].startswith("attachment")
    assert "alert(1)" not in client.get(f"/runs/{run.id}/developer/report.html").text


def test_text_from_a_run_or_a_playbook_never_becomes_markup(client, store):
    text = f"\"'></title></textarea>{HOSTILE}"
    details = {"plan": text, "trigger": text, "device": text, "metadata": {text: text}}
    test = Entry(text, file=text)
    run = sample_run(store, {test: samples.saying(text)}, **details)
    with ReportWriter(run.folder) as writer:
        writer.write(run.tests[0].id, lambda: Draft(f"{text} [a](javascript:alert(3))", text))
    sample_playbook(text, thought=text)

    start = (f"/?open={run.id}", "/playbooks", f"/dashboard?start={samples.STARTED.date()}")
    pages = {a: r for a, r in crawl(client, start).items() if r.mimetype == "text/html"}
    assert (
        sum("<script>alert(2)" in html.fromstring(p.text).text_content() for p in pages.values())
        > 12
    )
    for address, answer in pages.items():
        assert answer.status_code < 500, address
        tree = html.fromstring(answer.text)
        assert not tree.xpath("//@onerror | //script[not(@src)]"), address
        outside = [
            url for url in tree.xpath("//@href | //@src") if not re.match("[/#?]|data:", url)
        ]
        assert not outside, address
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]


def test_it_works_under_a_prefix_behind_a_hosts_own_sign_in(page, host, new_app, run):
    sample_playbook()
    portal, viewer, asked = Flask("portal"), new_app(token=None), []

    @portal.route("/sign-in", methods=["GET", "POST"])
    def sign_in():
        if request.method == "GET":
            return "<form method=post><button>Sign in</button></form>"
        answer = redirect("/tools/qa/")
        answer.set_cookie("user", "ada")
        return answer

    def signed_in(environ, start):
        known = "user" in Request(environ).cookies
        return (viewer if known else redirect("/sign-in"))(environ, start)

    address = host(DispatcherMiddleware(portal, {"/tools/qa": signed_in}))
    page.goto(f"{address}/tools/qa/")
    button(page, "Sign in").click()
    expect(listed(page)).to_have_text(["pay"])
    page.on("response", lambda answer: asked.append((answer.url, answer.status)))

    page.get_by_role("searchbox").fill("nothing")
    expect(listed(page)).to_have_count(0)
    link(page, "See its steps").click()
    tab(page, "Report").click()
    button(page, "Write it now").click()
    expect(page.locator("article img").first).to_have_js_property("naturalWidth", 960)
    tab(page, "Steps").click()
    link(page, "Open the comparison").click()
    link(page, "Improve cache detection").click()
    expect(page.get_by_alt_text("As recorded")).to_have_js_property("naturalWidth", 960)
    assert all(url.startswith(f"{address}/tools/qa/") and status < 400 for url, status in asked)
