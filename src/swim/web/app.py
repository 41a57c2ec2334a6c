"""The page and the API as one application, in which every refusal is `{"error": message}`."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from swim.errors import SwimError
from swim.web.desk import Desk
from swim.web.guard import guarded, problem, too_large
from swim.web.jobs import Busy, NoSuchJob
from swim.web.routes import api


def make_app(desk: Desk) -> ASGIApp:
    app = FastAPI(
        title="swim",
        summary="Write the essay that a student with a given proficiency profile would write.",
        version=version("swim-essays"),
        docs_url=None,  # these two pages load their scripts from another site
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=desk.limits.body_bytes,
    )
    app.include_router(api(desk))
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which no browser runs
    app.frontend("/", directory=Path(__file__).parent / "page", fallback=None)

    @app.exception_handler(SwimError)
    async def refused(request: Request, error: SwimError) -> Response:
        if isinstance(error, Busy):
            return problem(429, str(error), {"Retry-After": str(error.seconds)})
        return problem(404 if isinstance(error, NoSuchJob) else 400, str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        first = min(
            error.errors(), key=lambda one: one["type"].endswith("_type")
        )  # of a union, the form that was meant
        if first["type"] == "json_invalid" or len(first["loc"]) < 2:
            return problem(400, "The body is no JSON object. Send one, with Content-Type: application/json.")
        if first["type"] == "extra_forbidden":
            return problem(400, f"There is no field '{first['loc'][1]}'. /openapi.json lists the fields.")
        return problem(400, f"{first['loc'][1]} cannot be used. {first['msg']}.")

    @app.exception_handler(HTTPException)
    async def unserved(request: Request, error: HTTPException) -> Response:
        if error.status_code == 413:
            return too_large(desk.limits.body_bytes)
        message = f"{error.detail}. /openapi.json lists what this server answers."
        return problem(error.status_code, message, dict(error.headers or {}))

    return guarded(app, desk.limits.body_bytes)
