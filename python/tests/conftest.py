import os

import pytest
from hypothesis import settings

# JAX would otherwise take most of the GPU's memory, which the other frameworks need too.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

# No deadline, since the first use of a kernel compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=["cpu", "cuda"])
def device(request: pytest.FixtureRequest) -> str:
    """Where a test keeps its tensors."""
    if request.param == "cuda" and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    return str(request.param)
