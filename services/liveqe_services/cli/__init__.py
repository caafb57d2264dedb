"""The `liveqe` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import logging
import os
import sys

lazy from liveqe.errors import LiveqeError
lazy from liveqe_services.cli.app import app


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are tiny, and idle threads spin
    gc.set_threshold(200_000)  # events make no cycles, and the libraries make many objects to look through
    logging.basicConfig(format="%(message)s", level=logging.WARNING)

    try:
        app()
    except (LiveqeError, OSError) as error:
        sys.exit(f"liveqe: {error}")
    finally:
        if "torch" in sys.modules:
            gc.unfreeze()  # its bindings report frozen objects as leaks
        else:
            gc.freeze()  # spares the last collection
