"""Runs Verovio in a process of its own, since it can abort. Reads a JSON request and prints the pages as JSON."""

import json
import sys

import verovio


def main() -> None:
    request = json.load(sys.stdin.buffer)
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(request["options"])
    if not toolkit.loadData(request["mei"]):
        sys.exit(1)
    json.dump([toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())], sys.stdout)


if __name__ == "__main__":
    main()
