import pytest
from hypothesis import settings

import geodetect as gd

# Property tests are seeded and quick. There is no deadline, as a first call may compile.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def default_threads_afterwards():
    yield
    gd.set_threads(None)
