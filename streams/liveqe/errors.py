"""Every error that liveqe raises on purpose."""


class LiveqeError(Exception):
    """The root of liveqe's errors. The message is written for the user."""


class InvalidInput(LiveqeError):
    """An event, a file or a setting cannot be used."""


class Unavailable(LiveqeError):
    """A broker, a disk or a worker cannot do this now. It is safe to try again."""


class StateError(LiveqeError):
    """Stored state cannot be continued from, and starting blank would lose what was learned."""


class DamagedState(StateError):
    """Stored bytes are missing or fail their checksum."""


class at:
    """Names a place, such as a file and line, in any `InvalidInput` that a block raises."""

    def __init__(self, place: object) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InvalidInput):
            raise InvalidInput(f"{self.place}: {error}") from error
