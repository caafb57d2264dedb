"""Every error that liveqe raises on purpose."""


class LiveqeError(Exception):
    """The root of liveqe's errors. The message is written for the user."""


class InvalidInput(LiveqeError):
    """An event, a file or a setting cannot be used."""

    def at(self, place: object) -> InvalidInput:
        """The same error, naming a place such as a file and line."""
        return InvalidInput(f"{place}: {self}")


class OverQuota(InvalidInput):
    """A tenant has as much of something as it may."""


class NoRoom(LiveqeError):
    """A temporary file cannot be written."""


class Unavailable(LiveqeError):
    """A broker, a disk or a worker cannot do this now. It is safe to try again."""


class StateError(LiveqeError):
    """Stored state cannot be continued from, and starting blank would lose what was learned."""


class DamagedState(StateError):
    """Stored bytes are missing or fail their checksum."""
