"""A page from elsewhere, open in the same browser, can neither read nor change anything."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

ATTEMPTS = """async ([site, score]) => {
  const form = new FormData();
  form.append("files", new Blob(["K:C\\nC|"]), "planted.abc");
  const loads = (tag, src) => new Promise((done) => document.body.append(
    Object.assign(document.createElement(tag), { src, onload: () => done(true), onerror: () => done(false) })));
  const works = (path, options) => fetch(site + path, options).then(() => true, () => false);
  const blind = { method: "POST", mode: "no-cors" };
  await works("api/scores", { ...blind, body: form });
  await works(`api/library/scores/${score}`, blind);
  await loads("iframe", site);
  return [
    await works("api/scores"),
    await works(`api/scores/${score}`, { method: "DELETE" }),
    await loads("img", `${site}api/scores/${score}/engraving?first=0&last=0`),
  ];
}"""


@pytest.fixture
def other_port(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server.server_port
        server.shutdown()


@pytest.mark.parametrize("host", ["piano.test", "127.0.0.1"])
def test_another_site_gets_nothing(serve, browser, client, minuet, other_port, host):
    score, site = client.opened("minuet.abc", minuet.read_bytes()).rpartition("/")[2], serve()
    port = site.listener.getsockname()[1]
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"http://{host}:{other_port}/")
        assert page.evaluate(ATTEMPTS, [site.url, score]) == [False] * 3
        assert not page.frames[1].locator("#home").count()
        assert page.goto(f"http://piano.test:{port}/api/scores").status == 403  # a name that was pointed here
    assert [each["id"] for each in client.get("/api/scores").json()] == [score]
    assert client.get("/api/library").json()["total"] == 0
