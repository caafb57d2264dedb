"""The demo's log: a few sentence patterns, a simulated MT engine with set faults, and simulated editors."""

from collections.abc import Iterator
from random import Random

from liveqe.events import PostEdit, Segment

# English, German, and what the engine writes instead.
_THINGS = (
    ("the file", "die Datei", "die Akte"),
    ("the folder", "den Ordner", "den Ordner"),
    ("the layer", "die Ebene", "die Schicht"),
    ("the image", "das Bild", "das Bild"),
    ("the table", "die Tabelle", "den Tisch"),
    ("the message", "die Nachricht", "die Nachricht"),
    ("the draft", "den Entwurf", "den Luftzug"),
    ("the template", "die Vorlage", "die Vorlage"),
    ("the e-mail", "die E-Mail", "die E-Mail"),
    ("the app", "die App", "die App"),
)
_VERBS = (
    ("Open", "Öffnen", "Öffnen"),
    ("Save", "Speichern", "Retten"),
    ("Delete", "Löschen", "Löschen"),
    ("Print", "Drucken", "Drucken"),
    ("Move", "Verschieben", "Bewegen"),
    ("Check", "Prüfen", "Prüfen"),
)
_ENDINGS = (
    (".", ".", "."),
    (" again.", " erneut.", " erneut."),
    (" before you sign out.", ", bevor Sie sich abmelden.", ", bevor Sie unterschreiben aus."),
    (" in the main window.", " im Hauptfenster.", " im Hauptfenster."),
    (
        " with the <b>Tools</b> menu.",
        " über das Menü <b>Extras</b>.",
        " mit dem <b>Werkzeuge</b> Speisekarte.",
    ),
    (" within {0} days.", " innerhalb von {0} Tagen.", " innerhalb von {0} Tagen."),
)
# The chance that an editor fixes a fault, and the wording that they insist on.
_EDITORS = {
    "thorough": (1.0, {}),
    "hasty": (0.35, {}),
    "purist": (
        0.95,
        {"die App": "die Anwendung", "die E-Mail": "die elektronische Post", "Prüfen": "Überprüfen"},
    ),
}

PROBES = [
    Segment(
        segment_id=f"probe-{number}",
        source_lang="en",
        target_lang="de",
        domain="software",
        user=user,
        source=source,
        mt=mt,
    )
    for number, (user, source, mt) in enumerate(
        (
            ("thorough", "Save the table now.", "Retten Sie den Tisch jetzt."),
            ("thorough", "Open the app again.", "Öffnen Sie die App erneut."),
            ("purist", "Open the app again.", "Öffnen Sie die App erneut."),
        )
    )
]


def sample(rows: int, seed: int = 0) -> Iterator[PostEdit]:
    rng = Random(seed)
    for number in range(rows):
        user = rng.choice(list(_EDITORS))
        care, wording = _EDITORS[user]
        source, right, written = zip(*(rng.choice(part) for part in (_VERBS, _THINGS, _ENDINGS)), strict=True)
        edited = [
            wording.get(a, a) if rng.random() < care else b for a, b in zip(right, written, strict=True)
        ]
        yield PostEdit(
            segment_id=str(number + 1),
            source_lang="en",
            target_lang="de",
            domain="software",
            user=user,
            source="{} {}{}".format(*source),
            mt="{} Sie {}{}".format(*written),
            post_edit="{} Sie {}{}".format(*edited),
        )
