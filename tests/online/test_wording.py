"""A phrase that an editor wrote in one text, fitted into another. Brackets mark the two phrases."""

from random import Random

import numpy as np
import pytest

from liveqe.online.heads.suggestions.candidates import AT, COLUMNS, END, SIZE, START
from liveqe.online.heads.suggestions.judging import judge
from liveqe.online.heads.suggestions.pieces import words_of
from liveqe.online.heads.suggestions.safety import is_safe
from liveqe.online.heads.suggestions.wording import Phrase, fitted
from liveqe.text import scanner
from liveqe.text.tokens import tokenize


def phrase(marked, tokenized):
    text, start, end = marked.replace("[", "").replace("]", ""), marked.index("["), marked.index("]") - 1
    tokens = tokenize(text, tokenized)
    return Phrase(text, tokens, *np.searchsorted(tokens[:, scanner.START], [start, end]).tolist())


def fixed(mt, example, tokenized=False):
    old = phrase(mt, tokenized)
    edit = fitted(old, phrase(example, tokenized), tokenized)
    return edit and old.whole[: edit[0]] + edit[2] + old.whole[edit[1] :]


@pytest.mark.parametrize(
    ("mt", "example", "wanted"),
    [
        ("die <b>[Akte]</b>.", "eine [Datei] hier", "die <b>Datei</b>."),
        ("[Colour] matters.", "the [color] red", "Color matters."),
        ("Stop. [Colour] matters.", "the [color] red", "Stop. Color matters."),
        ("the [colour] red", "[Color] matters", "the color red"),
        ("die [Akte] hier", "[Datei] öffnen", "die Datei hier"),
        ("[Phones] ring.", "two [iPhones] ring", "iPhones ring."),
        ("THE [COLOUR] RED", "the [color] red", "THE COLOR RED"),
        ("the [colour] red", "THE [COLOR] RED", "the color red"),
        ("the [UNO] said", "die [Nationen] sagten", "the Nationen said"),
        ("Er sagt[] dass es geht", "Sie meint[,] dass", "Er sagt, dass es geht"),
        ("Er sagt[,] und geht", "Sie kommt []und geht", "Er sagt und geht"),
        ("rot[,] blau", "eins [und] zwei", "rot und blau"),
        ("rot [und] blau", "eins[,] zwei", "rot, blau"),
        ("Klicken Sie [hier].", "Bitte []klicken", "Klicken Sie."),
        ("([sehr] gut)", "das ist []gut", "(gut)"),
        ("([]gut)", "das ist [sehr] gut", "(sehr gut)"),
        ("ganz <b>[sehr] gut</b>", "das ist []gut", "ganz <b>gut</b>"),
        ("mit {0}[].", "in 5 [Tagen] hier", "mit {0} Tagen."),
        ("[Please] click here.", "so []click", "Click here."),
        ("[]Neue Akte", "in [der] Akte", None),
        ("Es geht[]", "Das stimmt[.]", "Es geht."),
        ("Attention[!]", "Bonjour\u00a0[?]", "Attention\u00a0?"),
        ("auf []Speichern klicken", 'unter ["]Hilfe"', 'auf "Speichern klicken'),
        ("保存[档案]。", "打开[文件]", "保存文件。"),
        ("保存[]文件", "打开[此]文件", "保存此文件"),
        ("好[,] 走", "是[，]对", "好，走"),
        ("ファイル[を]を開く", "を[]開く", "ファイルを開く"),
        ("파일을 []열기", "문서 [새로] 저장", "파일을 새로 열기"),
    ],
)
def test_raw_text(mt, example, wanted):
    assert fixed(mt, example) == wanted


@pytest.mark.parametrize(
    ("mt", "example", "wanted"),
    [
        ("siehe []Hilfe .", 'unter " Text . ["]', 'siehe " Hilfe .'),
        ("siehe Hilfe .[]", 'unter " Text . ["]', 'siehe Hilfe . "'),
        ("rot [und] blau", "eins [,] zwei", "rot , blau"),
        ("[also] geht es", "[]so", "geht es"),
        ("es geht [so]", "[]so", "es geht"),
    ],
)
def test_tokenised_text(mt, example, wanted):
    assert fixed(mt, example, tokenized=True) == wanted


@pytest.mark.parametrize(
    ("old", "new", "source", "mt", "safe"),
    [
        ("0.5", "0,5", "Take 0.5 mg", "Nimm 0.5 mg", True),
        ("5", "6", "Take 5 mg", "Nimm 5 mg", False),
        ("5", "6", "Take 6 mg", "Nimm 5 mg", True),
        ("5 mg", "mg", "Take 5 mg", "Nimm 5 mg", False),
        ("</b>", "", "<b>Go</b>", "<b>Los</b>", False),
        ("", "</b>", "<b>Go</b>", "<b>Los", True),
        ("%s", "%d", "Hi %s", "Hallo %s", False),
        ("<b>Los</b>", "</b>Los<b>", "<b>Go</b>", "<b>Los</b>", False),
        ("Insulin", "Aspirin", "Take Insulin", "Nimm Insulin", False),
    ],
)
def test_numbers_tags_and_names_change_only_towards_the_source(old, new, source, mt, safe):
    assert is_safe(old, new, source, mt, "Take Aspirin") == safe


def distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a):
        previous, row = row, [i + 1]
        for j, y in enumerate(b):
            row.append(min(previous[j] + (x != y), previous[j + 1] + 1, row[j] + 1))
    return row[-1]


def unshared(a, b):
    return max(len(a), len(b)) - sum(min(a.count(word), b.count(word)) for word in set(a))


def test_judging_agrees_with_plain_counts():
    rng = Random(0)
    for _ in range(500):
        mt, edited, new = (rng.choices("abcde", k=rng.randrange(most)) for most in (9, 9, 4))
        start, end = sorted(rng.choices(range(len(mt) + 1), k=2))
        row = np.zeros((1, COLUMNS), np.int64)
        row[0, [START, END, AT, SIZE]] = start, end, 0, len(new)
        tokens, post_edit, words = (tokenize(" ".join(each)) for each in (mt, edited, new))
        gain, bag_gain = (
            count(mt, edited) - count(mt[:start] + new + mt[end:], edited) for count in (distance, unshared)
        )
        found = judge(row, words_of(words, scanner.FORM), tokens, post_edit)
        assert found.tolist() == [[gain > 0 and bag_gain >= 0, min(gain, bag_gain) < 0]]
