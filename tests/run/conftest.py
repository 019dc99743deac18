from contextlib import closing

import pytest

from harness.run.machine import Machine
from harness.run.pool import Pool
from harness.run.sandbox.support import detect
from harness.run.scratch import scratch_folder


@pytest.fixture(scope="module")
def pool():
    """Provide one worker, which is confined wherever the machine allows."""
    with scratch_folder() as scratch, closing(Pool(Machine(scratch, detect(), []), 1)) as pool:
        yield pool


@pytest.fixture
def on_worker(pool):
    """Provide a function that performs a task on that worker."""
    return lambda task: pool.submit(task).result()
