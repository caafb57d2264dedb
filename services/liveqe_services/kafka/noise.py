"""Keeps the Kafka libraries from logging each retry of an outage."""

import logging

QUIET_SECONDS = 60
_FAUST = "liveqe_services.kafka.faust_app"  # Faust logs under the module of its subclasses
_LIBRARIES = ("aiokafka", "faust", "mode", _FAUST)


class Repeats(logging.Filter):
    """Lets each of their messages through once a minute, whatever its arguments."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.startswith(_LIBRARIES):
            line = record.pathname, record.lineno
            if record.created < self._shown.get(line, 0) + QUIET_SECONDS:
                return False
            self._shown[line] = record.created
        return True


def calm_log() -> None:
    for name in ("mode.timers", _FAUST):
        logging.getLogger(name).setLevel(logging.ERROR)
    for handler in logging.root.handlers:
        handler.addFilter(Repeats())
