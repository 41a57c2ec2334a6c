"""The JSON API."""

import asyncio
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from swim.essay_files import save_essays
from swim.web.bodies import ProfileRequest, ScoreRequest, WriteRequest
from swim.web.desk import Desk
from swim.web.jobs import Job
from swim.web.views import About, Essays, JobView, Problem, ProfileView, TaskView

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
}
_GLANCE_SECONDS = 0.05


def api(desk: Desk) -> APIRouter:
    refused = {"model": Problem, "description": "Refused. With 429, try again after `Retry-After` seconds."}
    router, jobs = APIRouter(prefix="/api", responses={"4XX": refused}), desk.jobs

    def view(job: Job, after: int = 0) -> JobView:
        return JobView.of(job, jobs.ahead_of(job), after)

    async def awaited(start: Callable[[], Job], request: Request, response: Response) -> Essays:
        """Waiting holds no thread, and a caller that hangs up gives up its place."""
        job = await run_in_threadpool(start)
        while not (job.ended.is_set() or await request.is_disconnected()):
            await asyncio.sleep(_GLANCE_SECONDS)
        jobs.forget(job)
        if job.failure:
            response.status_code = 400 if job.failure.exit_code == 2 else 500
            return Essays(essays=job.essays, error=str(job.failure))
        if job.state == "cancelled":
            response.status_code = 503
            return Essays(essays=job.essays, error="The server is stopping. Start it, and ask again.")
        return Essays(essays=job.essays, error=None)

    @router.get("/about")
    def about() -> About:
        """The writer in use, and the limits."""
        writer = desk.writer
        return About(
            version=version("swim-essays"), writer=writer.name, hosted=writer.options.hosted, limits=desk.limits
        )

    @router.get("/tasks")
    def tasks() -> list[TaskView]:
        """The tasks on offer, with their traits and levels."""
        return list(map(TaskView.of, desk.tasks.values()))

    @router.post("/profile")
    def profile(asked: ProfileRequest) -> ProfileView:
        """The task as swim reads it, and the profile with a level for each trait that was left out."""
        task, levels = desk.completed(asked, asked.profile)
        return ProfileView(task=TaskView.of(task), profile=levels)

    @router.post("/write", responses={"5XX": {"model": Essays, "description": "Not all could be written."}})
    async def write(asked: WriteRequest, request: Request, response: Response) -> Essays:
        """Write essays, and answer when all are done."""
        return await awaited(lambda: desk.write(asked), request, response)

    @router.post("/score")
    async def score(asked: ScoreRequest, request: Request, response: Response) -> Essays:
        """The texts, in order, with `measured` and `flags`."""
        return await awaited(lambda: desk.score(asked), request, response)

    @router.post("/jobs", status_code=202)
    def start_job(asked: WriteRequest, response: Response) -> JobView:
        """Start writing essays, and answer at once."""
        job = desk.write(asked)
        response.headers["Location"] = f"/api/jobs/{job.id}"
        return view(job)

    @router.get("/jobs/{id}")
    def read_job(id: str, after: Annotated[int, Query(ge=0)] = 0) -> JobView:
        """A job's progress and its essays so far, but for the first `after`."""
        return view(jobs.find(id), after)

    @router.get("/jobs/{id}/task")
    def read_job_task(id: str) -> TaskView:
        """The task that a job's essays answer."""
        return TaskView.of(jobs.find(id).task)

    @router.post("/jobs/{id}/cancel")
    def cancel_job(id: str) -> JobView:
        """Stop a job. The essays so far are kept."""
        jobs.cancel(job := jobs.find(id))
        return view(job)

    files = {"description": "The file.", "content": {media: {} for media in _MEDIA_TYPES.values()}}

    @router.get("/jobs/{id}/essays.{format}", response_class=Response, responses={200: files})
    def download(id: str, format: Literal["csv", "xlsx", "jsonl"]) -> Response:
        """A job's essays so far, as `swim write --out` saves them."""
        job, name = jobs.find(id), f"synthetic-essays.{format}"
        traits = job.task.rubric.names
        with tempfile.TemporaryDirectory() as folder:
            save_essays(list(job.essays), file := Path(folder, name), {"target": traits, "measured": traits}, False)
            headers = {"Content-Disposition": f'attachment; filename="{name}"'}
            return Response(file.read_bytes(), headers=headers, media_type=_MEDIA_TYPES[format])

    return router
