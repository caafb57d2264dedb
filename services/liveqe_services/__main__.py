"""`python -m liveqe_services` is the `liveqe` command."""

from liveqe_services.cli import main

main()
