"""The format's number, and the base of its types."""

import msgspec

VERSION = 2  # of checkpoints, exports and the journal


class Stored(msgspec.Struct, forbid_unknown_fields=True):
    """An unknown field is an error. So is a missing one: give a field no default, and write a migration."""
