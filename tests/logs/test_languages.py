import pytest

from liveqe.errors import InvalidInput
from liveqe.text.languages import language

SPELLINGS = {
    "de": "de DE de_DE de-Latn deu ger deu_Latn de_DE.UTF-8 de_DE@euro de-CH-1996",
    "zh": "zh zho chi cmn zh-CN zh-SG zh-CHS zh-Hans-TW zh-cmn-Hans",
    "zh-Hant": "zh-TW zh_HK zh-CHT zho-TW zh-rTW cmn-Hant",
    "sr": "sr sr-RS srp sr@cyrillic sr@ijekavian",
    "sr-Latn": "sr@latin sr_RS@latin sr_RS.UTF-8@latin sr@Latn sr-ME sr@ijekavianlatin sh",
    "pa-Arab": "pa-PK pan-PK",
    "uz-Arab": "uz-AF",
    "uz-Cyrl": "uz@cyrillic",
    "nb": "no nob nor nb-NO",
    "he": "iw heb",
    "fil": "tl tgl",
    "ca": "ca@valencia ca-ES-valencia",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_meets_its_shard(name):
    assert {language(tag).name for tag in SPELLINGS[name].split()} == {name}


@pytest.mark.parametrize("name", ["ku", "ku-Latn", "ceb-Latn", "mni-Mtei", "tw", "prs", "cnr", "qps-Ploc"])
def test_the_names_of_stored_shards_stay(name):
    assert language(name).name == name


@pytest.mark.parametrize("tag", ["", "German", "de DE", "de@", "de.csv"])
def test_other_text_is_refused(tag):
    with pytest.raises(InvalidInput, match="language tag"):
        language(tag)
