"""Words for numbers that CLDR lacks: `twice` and `dozen`, and many Slavic and Baltic cases and ordinals.

Each is a pattern for a `bare` word, and `~` stands for any ending.
"""

from functools import cache

BELOW_ZERO = (
    "below|negative|[Mm]inus|unter [Nn]|sous z|bajo c|sotto z|ниже|мороз|pod nul|poniżej|零下|氷点下|영하"
)

_STEMS = {
    "en": "0 no|none|nil|midnight; .25 quarter; .5 half; .75 three quarters; 1 an?|once|single|per|each; "
    "1.5 and a half; "
    "2 twice|both|doubl~|dual|couple|pairs?|twins?|half|secondary|binary|bi[aclmnpw]~|fortnight~|duo|few; "
    "3 thrice|few|tri(?:pl|o|cy|ang|lat|log)~|tertiary; 4 quarter~|quad~; 6 half a (?:year|dozen); "
    "7 week~; 8 octal; 10 decades?|teen~|decimal; 12 dozen|noon|midday|midnight; 14 fortnight; "
    "15 quarter; 16 hexadecimal; 20 twenties; 24 midnight|clock|two dozen; 30 half|thirties; 40 forties; "
    "50 half|fifties; 60 sixties; 70 seventies; 80 eighties; 90 nineties; 100 centur~|centen~; "
    "1000 millenni~; 500000 half a million",
    "de": "0 kein~|mitternacht; .25 viertel~; .5 halb~|halfte; 1.5 anderthalb|eineinhalb; "
    "2 beide~|doppel~|zwo; 3 dritt~; 10 jahrzehnt~; 12 dutzend|mittag~|mitternacht; 50 halfte",
    "fr": ".25 quart; .5 demi~|moitie; 2 second~|doubl~; 12 douzaine|midi|minuit; 0 minuit; 50 moitie",
    "es": ".25 cuarto; .5 medi[oa]|mitad; 2 amb[oa]s|doble; 12 docena|mediodia|medianoche; 50 mitad",
    "it": ".25 quarto; .5 mezz[oa]|meta; 2 entramb~|doppi~; 12 dozzina|mezzogiorno|mezzanotte; 50 meta",
    "pt": ".25 quarto; .5 mei[oa]|metade; 2 amb[oa]s|dobro; 12 duzia|meio dia|meia noite; 50 metade",
    "ro": ".5 jumat~; 1 o|un|unei|unui|prim~; 2 doilea|doua|ambe~; 3 treilea",
    "ru": ".25 четверт~; .5 пол[оуч]~|пол; 1.5 полтор~; 2 об[ае]~|дв[аоу]~|вдво~; 3 тро[еи]~|три~|трех~",
    "uk": ".5 пів~|полов~; 1 перш~|одн~; 2 друг~|дв[оі]~|обид~; 3 трет~|трь~|трич~; 4 четв~|чотир~; "
    "6 шост~|шест~; 7 сьом~|сем~",
    "cs": ".5 pul~|polov~; 1 prvn~|jedn~; 2 druh~|dv[eoa]~|ob[ae]; 3 tre[tmc]~; 4 ctvr~; 5 pat[yaeo]~; "
    "9 deva~|devi~; 10 desa~|desi~",
    "sk": ".5 pol|polov~; 1 prv~|jedn~; 2 druh~|dv[eoa]~|ob[ae]; 3 tre[tm]~|tro~; 4 stvr~; 5 piat~; "
    "6 siest~; 7 siedm~; 8 osm~; 9 devia~; 10 desia~",
    "pl": ".5 pół|poł~; 1 pierwsz~|raz; 2 drug~|dw[uo]~|ob[aiu]e?; 3 trze[cm]~; 4 czwar~; 5 piat~; "
    "6 szost~; 7 siodm~; 8 osm~; 9 dziewiat~; 10 dziesiat~",
    "hr sr bs sl": ".5 pol[ao]~|pol; 1 prv~|jedn~; 2 drug~|dv[aeio]~; 3 tre[cmht]~; 4 cetv?r~; 7 sedm~; "
    "8 osm~",
    "lt": ".5 pus~; 1 pirm~; 2 antr~|dv[ie]~|abu|abi~; 3 tr[eiy]~; 4 ketv~; 7 septin~; 8 astun~; 9 devin~",
    "lv": ".5 pus~; 1 pirm~; 2 otr~|ab[iau]~; 3 tr[ei]~; 4 cetur~; 5 piekt~; 6 sest~; 7 septit~; "
    "8 astot~; 9 devit~",
    "et": ".5 pool~; 1 uh[et]~|esim~|esma~; 2 kah~|tei[ns]~; 4 nelj~; 5 vii[en]~; 6 kuu[en]~; 7 seits~; "
    "10 kumn~",
    "ar": ".25 ربع; .5 نصف; 1 احد[ىي]?|اول[ىي]?; 2 اثن~|ثاني~|كلا|~(?:ين|ان); 3 ثلاث~; 8 ثمان~; 100 مئ~|مائ~",
    "he": ".5 חצי; 2 ~יים",
    "ja zh yue": ".5 半; 0 ゼロ|なし; 1 ワン|ファースト|初|首|ひと|単|单|每|毎|元; "
    "2 ツー|セカンド|ダブル|両|双|雙|倍|ふた|俩; 3 スリー|サード|トリプル; 6 半年; "
    "12 正午|中午|午夜|ダース; 30 半; 50 半",
    "ko": ".5 반; 1 첫|하루; 2 이틀; 3 사흘; 50 절반",
}


@cache
def _table(code: str) -> dict[float, str]:
    stems = next((stems for codes, stems in _STEMS.items() if code in codes.split()), "")
    entries = (entry.strip().split(" ", 1) for entry in stems.split(";") if entry)
    return {float(value): pattern.replace("~", r"[^\W\d]{0,20}") for value, pattern in entries}


def stems_of(code: str, value: float) -> list[str]:
    return [_table(code)[value]] if value in _table(code) else []
