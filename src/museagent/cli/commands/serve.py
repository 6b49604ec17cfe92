"""`museagent serve`."""

import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from museagent.cli import console

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 8440, or else any free one.")] = None,
    browser: Annotated[bool, typer.Option("--open/--no-open", help="Open the page in the browser.")] = True,
    lan: Annotated[bool, typer.Option("--lan", help="Serve a tablet too, with HTTPS, a token and a QR code.")] = False,
    name: Annotated[list[str] | None, typer.Option(help="With --lan, another host name to answer to.")] = None,
    address: Annotated[str | None, typer.Option(help="With --lan, the only IPv4 address to listen on.")] = None,
    new_token: Annotated[bool, typer.Option("--new-token", help="With --lan, shut out earlier devices.")] = False,
    model: Annotated[str | None, typer.Option(help="A language model. Default: MUSEAGENT_MODEL, or else none.")] = None,
    json: console.JsonOption = False,
) -> None:
    """Open the web page: read, correct, ask, practise and search."""
    from museagent.web.server import open_site

    site = open_site(port=port, model=model, lan=lan, names=name or (), address=address, new_token=new_token)
    if json:
        console.print_json({"url": site.url, "lan_urls": site.lan_urls})
    else:
        console.say(f"museagent is at {site.url} (Ctrl+C stops it)")
        if site.lan_urls:
            _invite(site.lan_urls)
    sys.stdout.flush()
    if browser:
        threading.Thread(target=webbrowser.open, args=(site.url,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        site.run()


def _invite(urls: tuple[str, ...]) -> None:
    import segno

    console.say("On the tablet, scan the code or open an address, and accept the certificate when the browser asks.")
    segno.make(urls[0], micro=False).terminal(compact=(sys.stdout.encoding or "").lower() == "utf-8")
    for url in urls:
        console.say(f"  {url}")
