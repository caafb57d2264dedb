"""The `liveqe` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import logging
import os
import sys


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are tiny, and idle threads spin
    logging.basicConfig(format="%(message)s", level=logging.WARNING)

    from liveqe.errors import LiveqeError
    from liveqe_services.cli.app import app

    try:
        app()
    except (LiveqeError, OSError) as error:
        sys.exit(f"liveqe: {error}")
