"""What the forks inherit: the modules, and the compiled kernels."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from liveqe.simulation.warm_up import warm_up
from liveqe_services import deployment  # noqa: F401
from liveqe_services.cli import app  # noqa: F401
from liveqe_services.kafka import member  # noqa: F401

warm_up()
