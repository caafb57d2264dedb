import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from liveqe.errors import InvalidInput
from liveqe.labels.ter import ter
from liveqe.text.scanner import END, START
from liveqe.text.tokens import MAX_CHARACTERS, MAX_TOKENS, spell, tokenize


@pytest.mark.parametrize(
    "expected",
    [
        'Press| <g id="1">|OK|</g>|!',
        "<x/>|<br />|<a href='x>y' hidden>|<1>|{1>|a|<1}",
        "Hi| {0}|,| {{user name}}|,| ${path}|,| %s|,| %1$d| and| %(n)s|.",
        "If| a| <| b| &| c| >| d|,| see| <b>|this",
        "(|https://example.com/a?b=1&c=2|)|,| www.example.org/x|.",
        "50|%| sure|,| 1,000.5| e-mails|,| don't|.",
        "我|有|3|个|iPhone|。",
        "見|て|https://example.com/a|を",
        "ที่|นี่",
        "ខ្មែ|រ",
        "हिन्दी| भाषा|।",
        "كِتَابٌ| جَدِيدٌ|،",
        "می\u200cخواهم",
        "👩\u200d💻|👍🏽",
        "a|&amp;|b",
    ],
)
def test_tokens(expected):
    text = expected.replace("|", "")
    assert spell(text, tokenize(text)) == [token.lstrip() for token in expected.split("|")]


@given(st.text())
def test_tokens_are_in_order_and_leave_out_nothing_visible(text):
    position = 0
    for start, end in [*tokenize(text)[:, START : END + 1].tolist(), (len(text), len(text) + 1)]:
        assert position <= start < end
        assert all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf", "Cn") for c in text[position:start])
        position = end


@given(st.text())
def test_tokenized_is_pythons_split(text):
    assert spell(text, tokenize(text, tokenized=True)) == text.split()


@given(st.text("aeéệüñ한글がぎйक़ .-"))
def test_normal_forms_are_equal(text):
    labels = ter(unicodedata.normalize("NFD", text), unicodedata.normalize("NFC", text))
    assert labels.edits == 0
    assert "BAD" not in labels.tags


def test_limits():
    assert len(tokenize("a " * MAX_TOKENS)) == MAX_TOKENS
    for text in ("a " * (MAX_TOKENS + 1), "a" * (MAX_CHARACTERS + 1)):
        with pytest.raises(InvalidInput, match="limit"):
            tokenize(text)


def test_real_text_in_six_languages_is_cut_only_at_spaces_and_punctuation(data):
    from benchmarks.common import rows_of

    for row in rows_of("divemt_warmup"):
        tokens = set(spell(row.post_edit, tokenize(row.post_edit)))
        assert {word for word in row.post_edit.split() if word.isalpha()} <= tokens


@pytest.mark.parametrize(
    ("escaped", "plain", "spelled"),
    [
        ("l&#39;outil &amp; caf&eacute;", "l'outil & café", ["l&#39;outil", "&amp;", "caf&eacute;"]),
        ("5&nbsp;kg &#x1F600;", "5\u00a0kg 😀", ["5", "kg", "&#x1F600;"]),
        ("&lt;b&gt;&product;", "<b>&product;", ["&lt;b&gt;", "&product;"]),
    ],
)
def test_a_character_reference_equals_its_character(escaped, plain, spelled):
    assert spell(escaped, tokenize(escaped)) == spelled
    assert tokenize(escaped)[:, END + 1 :].tolist() == tokenize(plain)[:, END + 1 :].tolist()
