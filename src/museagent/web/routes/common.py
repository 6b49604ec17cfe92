"""What the routes share."""

import io
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, Request, Response

from museagent.web import shelf
from museagent.web.jobs import Jobs

if TYPE_CHECKING:
    from PIL.Image import Image

KEEP = {"Cache-Control": "private, max-age=86400"}  # for an address that has its content's version in it


def _jobs(request: Request) -> Jobs:
    return request.app.state.jobs


def _document(score: str) -> shelf.Document:
    return shelf.get(score)


TheJobs = Annotated[Jobs, Depends(_jobs)]
TheDocument = Annotated[shelf.Document, Depends(_document)]


def picture_response(image: "Image", headers: dict[str, str] | None = None) -> Response:
    data = io.BytesIO()
    image.convert("L" if image.mode == "L" else "RGB").save(data, "JPEG", quality=80)
    return Response(data.getvalue(), headers=headers, media_type="image/jpeg")
