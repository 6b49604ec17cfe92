"""The application: the API under /api, and the page."""

import mimetypes
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from museagent import formats, sheet
from museagent.errors import EXPECTED
from museagent.library.query import EXAMPLES
from museagent.web import uploads
from museagent.web.guard import LOOPBACK_NAMES, Guard
from museagent.web.jobs import Jobs, message_of
from museagent.web.routes import asking, jobs, library, scores, takes


@dataclass
class Settings:
    model: str | None
    max_upload_bytes: int
    picture_suffixes: list[str]
    written_suffixes: list[str]  # of files that cannot be takes
    search_examples: dict[str, str]


def build_app(
    *, names: Collection[str] = LOOPBACK_NAMES, token: str | None = None, model: str | None = None
) -> FastAPI:
    """`names` are the hosts that it answers to, and `model` is the language model that the page offers first."""
    app = FastAPI(
        title="museagent",
        version=version("museagent"),
        description="Long work answers 202 with a job to follow. A failure has a one-line `detail`.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # both viewers load scripts from the internet
        redoc_url=None,
        lifespan=_lifespan,
        exception_handlers={
            **dict.fromkeys(EXPECTED, _refused),
            RequestValidationError: _malformed,
            OverflowError: _too_large,
        },
    )
    app.state.jobs, app.state.model = Jobs(), model
    for module in (scores, asking, takes, library, jobs):
        app.include_router(module.router, prefix="/api")

    @app.get("/api/settings", tags=["Settings"])
    async def settings() -> Settings:
        pictures = sorted(sheet.PAGE_SUFFIXES - {".pdf"})
        written = sorted((sheet.PAGE_SUFFIXES | formats.SCORE_SUFFIXES) - formats.MIDI_SUFFIXES)
        return Settings(asking.model_label(model), uploads.MAX_UPLOAD_BYTES, pictures, written, EXAMPLES)

    mimetypes.add_type("text/javascript", ".js")  # the Windows registry can say otherwise
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, names=names, token=token)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    takes.resume(app.state.jobs)
    library.resume(app.state.jobs)
    yield
    app.state.jobs.close()


async def _refused(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": message_of(error).encode(errors="replace").decode()}, 400)


async def _malformed(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}"}, 422)


async def _too_large(_: Request, error: OverflowError) -> JSONResponse:
    return JSONResponse({"detail": "a number in the request is too large"}, 422)
