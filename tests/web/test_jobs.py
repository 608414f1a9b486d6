import time
from threading import Event

import pytest

from corpusdb.web.jobs import JobRunner


def wait_for_result(job):
    return job.wait_for_result(time.monotonic() + 60)


def test_a_task_runs_once_per_version():
    jobs, numbers = JobRunner(), iter(range(9))
    values = [
        wait_for_result(jobs.submit_job("key", version, lambda: next(numbers))).value
        for version in "aabb"
    ]
    assert values == [0, 0, 1, 1]


def test_an_outdated_result_is_delivered_once():
    jobs, release = JobRunner(), Event()
    first = jobs.submit_job("key", 1, lambda: release.wait() and "old")
    assert jobs.submit_job("key", 2, lambda: "new").wait_for_result(0).state == "pending"
    release.set()
    first.future.result()
    assert wait_for_result(jobs.submit_job("key", 3, lambda: "new")).value == "old"
    assert wait_for_result(jobs.submit_job("key", 3, lambda: "new")).value == "new"


def test_expensive_jobs_do_not_block_other_jobs():
    jobs, release = JobRunner(), Event()
    expensive_jobs = [
        jobs.submit_job(number, 1, release.wait, expensive=True) for number in range(6)
    ]
    assert wait_for_result(jobs.submit_job("quick", 1, lambda: 7)).value == 7
    release.set()
    assert all(wait_for_result(job).value for job in expensive_jobs)


def test_an_exception_propagates_and_is_not_cached():
    jobs = JobRunner()
    with pytest.raises(ZeroDivisionError):
        wait_for_result(jobs.submit_job("key", 1, lambda: 1 / 0))
    assert wait_for_result(jobs.submit_job("key", 1, lambda: 7)).value == 7
