import pytest

from liveqe.errors import InvalidInput
from liveqe.text.flags import flags
from liveqe.text.languages import language
from liveqe.text.tokens import tokenize


@pytest.mark.parametrize(
    ("source", "mt", "target", "expected"),
    [
        ("Open it.", "Öffnen Sie es.", "de", []),
        ("Open it.", "  ", "de", ["empty"]),
        ("Open the file.", "Open the file.", "de", ["untranslated"]),
        ("42 %", "42 %", "de", []),
        ("Open the file.", "Откройте файл.", "de", ["wrong_script"]),
        ("Open the file.", "Otkroite fail.", "ru", ["wrong_script"]),
        ("Open Adobe Photoshop Elements.", "打开 Adobe Photoshop Elements。", "zh", []),
        ("Open the file.", "ファイルを開く。", "ja", []),
        ("Open the file.", "Otvorite datoteku.", "sr", []),
        ("Press <b>OK</b>.", "Drücken Sie <b>OK.", "de", ["tags"]),
        ('A <g id="1">b</g>', 'Ein <g id="2">b</g>', "de", ["tags"]),
        ("{0} of {1}", "{1} hat {0}", "de", []),
        ("Hello {name}", "Hallo {Name}", "de", ["placeholders"]),
        ("Take 20 mg.", "Nehmen Sie 200 mg.", "de", ["numbers"]),
        ("Take 20 mg.", "Nehmen Sie mg.", "de", ["numbers"]),
        ("Take 1.5 mg.", "Nehmen Sie 15 mg.", "de", ["numbers"]),
        ("Take 0.05 mg.", "Nehmen Sie 0,5 mg.", "de", ["numbers"]),
        ("Take 1.5 mg.", "Nehmen Sie 5,1 mg.", "de", ["numbers"]),
        ("Pay 1,000.50 now.", "Payez 1 000,50 maintenant.", "fr", []),
        ("Pay 1,000 now.", "Zahlen Sie 1000 jetzt.", "de", []),
        ("On 03/25/2020 only", "Nur am 25.3.2020", "de", []),
        ("Page 25", "صفحة ٢٥", "ar", []),
    ],
)
def test_flags(source, mt, target, expected):
    assert flags(source, tokenize(source), mt, tokenize(mt), language(target)) == expected


@pytest.mark.parametrize(
    ("a", "b", "meet"),
    [
        ("de", "DE_at", True),
        ("zh-CN", "zh-Hans", True),
        ("zh-TW", "zh-Hant", True),
        ("zh", "zh-HK", False),
        ("sr", "sr-Latn", False),
        ("iw", "he", True),
    ],
)
def test_shards_go_by_language_and_script(a, b, meet):
    assert (language(a).name == language(b).name) == meet


def test_a_name_is_not_a_tag():
    with pytest.raises(InvalidInput, match="language tag"):
        language("German")
