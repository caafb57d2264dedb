import gzip
import json
from itertools import islice, pairwise

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from liveqe.glossary.entries import Entry, Glossary
from liveqe.glossary.matching import check_terms
from liveqe.text.tokens import tokenize

TERMS = Glossary(
    [
        Entry(
            {
                "en": ["file"],
                "de": ["Datei"],
                "fr": ["fichier"],
                "cs": ["soubor"],
                "ru": ["файл"],
                "lt": ["failas"],
                "zh": ["文件"],
                "ja": ["ファイル"],
                "ko": ["파일"],
                "ar": ["ملف"],
                "tr": ["dosya"],
            },
            {"de": ["Akte"], "fr": ["dossier"], "zh": ["档案"]},
        ),
        Entry({"en": ["record"], "de": ["Akte"]}),
        Entry({"en": ["folder"], "de": ["Ordner", "Verzeichnis"], "zh": ["文件夹"]}),
        Entry({"en": ["layer"], "de": ["Ebene"]}),
        Entry({"en": ["layer style"], "de": ["Effektvorlage"]}),
        Entry({"en": ["select"], "de": ["auswählen"]}),
        Entry({"en": ["setting"], "de": ["Einstellung"]}),
        Entry({"en": ["save"], "de": ["speichern"], "ja": ["保存する"]}),
        Entry({"en": ["red button"], "ru": ["красная кнопка"]}),
        Entry({"en": ["screen"], "fr": ["écran"]}),
        Entry({"en": ["IT"], "de": ["EDV"]}),
        Entry({"en": ["mouse"], "pt-BR": ["mouse"], "pt-PT": ["rato"]}),
        Entry({"en": ["Acme Drive", "Word"]}, do_not_translate=True),
        Entry({"de": ["Mobiltelefon"]}, {"de": ["Handy"]}),
    ]
)


def checked(source, mt, pair="en:de", glossaries=(TERMS,), aligned=None, tokenized=False):
    tokens = tokenize(source, tokenized), tokenize(mt, tokenized)
    return check_terms(glossaries, source, tokens[0], mt, tokens[1], *pair.split(":"), aligned)


def fixed(mt, fixes):
    for fix in reversed(fixes):
        mt = mt[: fix.start] + fix.text + mt[fix.end :]
    return mt


@pytest.mark.parametrize(
    ("pair", "source", "mt"),
    [
        ("en:de", "Open the file.", "Öffnen Sie die Datei."),
        ("en:de", "Open your profile.", "Öffnen Sie Ihr Profil."),
        ("en:de", "Open the files.", "Öffnen Sie die Dateien."),
        ("en:de", "Open the configuration file.", "Öffnen Sie die Konfigurationsdatei."),
        ("en:de", "Type the file name.", "Geben Sie den Dateinamen ein."),
        ("en:de", "Open the PDF files.", "Öffnen Sie die PDF-Dateien."),
        ("en:de", "A file of contacts", "Eine Datei der Kontakte"),
        ("en:de", "The record's file", "Die Datei der Akte"),
        ("en:de", "In these folders", "In diesen Verzeichnissen"),
        ("en:de", "Add a layer style.", "Fügen Sie eine Effektvorlage hinzu."),
        ("en:de", "Select one.", "Wählen Sie eins aus."),
        ("en:de", "It was filed.", "Es wurde eingereicht."),
        ("en:de", "The file size", "Die Dateigröße"),
        ("en:de", "The selected ones", "Die ausgewählten"),
        ("en:de", "Saved ones", "Gespeicherte"),
        ("en:de", "The color layer", "Die Farbebene"),
        ("en:de", "Set it.", "Legen Sie es fest."),
        ("en:de", "One word in Acme Drive", "Ein Wort in Acme Drive"),
        ("en:de", "See {file} at https://x.example/file", "Siehe {file} unter https://x.example/file"),
        ("en:fr", "On the screen", "Sur l’écran"),
        ("en:cs", "In Word's files", "V souborech Wordu"),
        ("en:ru", "Press the red button in the file.", "Нажмите красную кнопку в файле."),
        ("en:lt", "Open the file.", "Atidarykite failą."),
        ("en:tr", "Open your files.", "Dosyalarınızı açın."),
        ("en:ar", "Open the file.", "افتح الملف."),
        ("en:ko", "Open the file.", "파일을 엽니다."),
        ("en:ja", "Save the file.", "ファイルを保存します。"),
        ("en:zh", "Open the file in Word.", "在Word中打开文件。"),
        ("zh:en", "打开文件夹。", "Open the folder."),
        ("de:en", "Die Kontakte", "The contacts"),
        ("en:pt-PT", "The mouse", "O rato"),
        ("en:pt", "The mouse", "O rato"),
        ("en:it", "Open the file.", "Apri il documento."),
    ],
)
def test_a_right_translation_passes(pair, source, mt):
    assert checked(source, mt, pair) == ([], [])


@pytest.mark.parametrize(
    ("pair", "source", "mt", "right"),
    [
        ("en:de", "Open the file.", "Öffnen Sie die Akte.", "Öffnen Sie die Datei."),
        ("en:de", "Open the files.", "Öffnen Sie die Akten.", "Öffnen Sie die Dateien."),
        ("en:de", "The staff file", "Die Personalakte", "Die Personaldatei"),
        ("en:de", "OPEN FILE", "AKTE ÖFFNEN", "DATEI ÖFFNEN"),
        ("en:de", "Open the file now.", "Öffnen Sie jetzt die Daten.", "Öffnen Sie jetzt die Datei."),
        ("en:de", "Add a layer.", "Fügen Sie einen Layer hinzu.", "Fügen Sie einen Ebene hinzu."),
        ("en:de", "Ask IT.", "Fragen Sie die IT.", "Fragen Sie die EDV."),
        ("en:de", "Your phone", "Ihr Handy", "Ihr Mobiltelefon"),
        ("en:de", "Open Acme Drive", "Öffne Acme Laufwerk", "Öffne Acme Drive"),
        ("en:de", "Open Acme Drive", "Öffne ACME drive", "Öffne Acme Drive"),
        ("en:fr", "File not found", "Dossier introuvable", "Fichier introuvable"),
        ("en:fr", "Open the files.", "Ouvrez les dossiers.", "Ouvrez les fichiers."),
        ("en:ru", "Open the file.", "Откройте документ.", "Откройте файл."),
        ("en:zh", "Open the file.", "打开档案。", "打开文件。"),
        ("zh:en", "打开文件。", "Open the profile.", "Open the file."),
        ("de:en", "Die Konfigurationsdatei", "The configuration document", "The configuration file"),
        ("cs:en", "V souborech", "In documents", "In files"),
        ("en:pt-BR", "The mouse", "O rato", "O mouse"),
    ],
)
def test_a_wrong_term_is_named_and_fixed(pair, source, mt, right):
    reasons, fixes = checked(source, mt, pair)
    assert [reason.kind for reason in reasons] == ["terms"]
    assert fixed(mt, fixes) == right


def test_a_reason_points_at_the_term():
    missing, forbidden = checked("😀 A file", "Eine Mappe")[0][0], checked("A file", "😀 Eine Akte")[0][0]
    assert (missing.side, missing.start, missing.end) == ("source", 4, 8)
    assert (forbidden.side, forbidden.start, forbidden.end) == ("mt", 7, 11)
    assert missing.message == "The glossary translates “file” as “Datei”."


def test_the_alignment_says_which_word_to_replace():
    mt = "Die Mappe liegt im Schrank"
    _, [fix] = checked("The cupboard holds the file", mt, aligned=np.array([3, 4, 2, 0, 1]))
    assert mt[fix.start : fix.end] == "Mappe"


def test_the_first_glossary_wins():
    legal = Glossary([Entry({"en": ["file"], "de": ["Akte"]})])
    assert not checked("The file", "Die Akte", glossaries=[legal, TERMS])[0]
    assert checked("The file", "Die Datei", glossaries=[legal, TERMS])[0]
    assert checked("The layer", "Die Schicht", glossaries=[legal, TERMS])[0]


def test_chinese_that_is_cut_into_words():
    assert checked("打开 文件 。", "Open the profile .", "zh:en", tokenized=True)[0]
    assert not checked("Open the folder .", "打开 文件 夹 。", "en:zh", tokenized=True)[0]


def test_a_glossary_in_use_stores_only_its_entries():
    checked("A file", "Eine Datei")
    assert msgspec.json.decode(msgspec.json.encode(TERMS), type=Glossary) == TERMS


WORDS = "file Akte Word layer style Handy 文件 档案 <b> ' - ß İ 3"
PIECES = st.lists(st.sampled_from([*WORDS.split(), " ", " "]))


@given(PIECES.map("".join), PIECES.map("".join), st.sampled_from(["en:de", "de:en", "en:zh", "zh:en"]))
def test_fixes_lie_in_the_text_and_apart(source, mt, pair):
    reasons, fixes = checked(source, mt, pair)
    assert len(fixes) <= len(reasons)
    assert all(a <= b for a, b in pairwise([0, *(n for f in fixes for n in (f.start, f.end)), len(mt)]))


def test_real_post_edits_raise_few_alarms(data):
    pairs = "file:Datei layer:Ebene folder:Ordner page:Seite object:Objekt document:Dokument color:Farbe"
    terms = [pair.split(":") for pair in pairs.split()]
    glossary = Glossary([Entry({"en": [source], "de": [target]}) for source, target in terms])
    with gzip.open(data / "logs/qt21_en-de_nmt.jsonl.gz") as log:
        rows = [json.loads(line) for line in islice(log, 2_000)]
    rows = [row for row in rows if any(source in row["source"].split() for source, _ in terms)]
    alarms = sum(bool(checked(row["source"], row["post_edit"], glossaries=[glossary])[0]) for row in rows)
    assert len(rows) > 400 and alarms < 0.05 * len(rows)
