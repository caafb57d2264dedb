import tomllib
from importlib.resources import files

import pytest

from liveqe.text.negation import negations

USED = {"podporuje", "atbalsta", "palaiko"}


def found(text, language):
    sure, _ = negations(text, language, lambda word: word in USED)
    return [text[start:end] for start, end in sure]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Don't save it, it isn’t valid and cannot open", ["Don't", "isn’t", "cannot"]),
        ("en", "Note No. 5 is another notice", []),
        ("de", "Keine Datei ist nicht ohne Namen", ["Keine", "nicht", "ohne"]),
        ("fr", "Il n'est pas nécessaire", ["n'"]),
        ("cs", "Nepodporuje nebo nejlepší neděle", ["Nepodporuje"]),
        ("lv", "neatbalsta, nepieciešams, nav", ["neatbalsta", "nav"]),
        ("lt", "Programa nepalaiko failo", ["nepalaiko"]),
        ("ru", "Файл не найден, необходимо", ["не"]),
        ("zh-Hant", "無法開啟不同的檔案", ["無法"]),
        ("ja", "ファイルを開けません", ["ません"]),
    ],
)
def test_negations_are_found(language, text, expected):
    assert found(text, language) == expected


def test_every_language_s_patterns_compile_and_leave_a_name_alone():
    for language in tomllib.loads(files("liveqe.text").joinpath("negation.toml").read_text("utf-8")):
        assert found("Photoshop 7", language) == []


def test_a_language_that_is_not_described_says_so():
    assert negations("text", "sw", len) is None
