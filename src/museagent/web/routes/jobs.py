"""Following and cancelling long work."""

from fastapi import APIRouter, HTTPException

from museagent.web.jobs import Job
from museagent.web.routes.common import TheJobs

router = APIRouter(prefix="/jobs", tags=["Jobs"])


@router.get("")
async def list_jobs(jobs: TheJobs) -> list[Job]:
    """The jobs that are waiting or running."""
    return jobs.unfinished()


@router.get("/{job}")
async def get_job(job: str, jobs: TheJobs) -> Job:
    """A job's progress and, once it is done, its result."""
    if not (found := jobs.get(job)):
        raise HTTPException(404, "the server was restarted before this was done; try again")
    return found


@router.delete("/{job}")
async def cancel_job(job: str, jobs: TheJobs) -> Job:
    found = await get_job(job, jobs)
    jobs.cancel(found)
    return found
