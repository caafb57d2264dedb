from tests.support.processes import liveqe

TMX = """<tmx version="1.4"><header srclang="en"/><body>{}</body></tmx>"""
UNIT = """<tu><tuv xml:lang="en"><seg>Open file {0}.</seg></tuv>
<tuv xml:lang="de"><seg>Öffne Datei {0}.</seg></tuv></tu>"""


def test_a_running_service_takes_a_glossary_and_a_memory(serve, tmp_path):
    server = serve("--data", tmp_path / "data").ready()
    to = "--url", server.url, "--tenant", "acme"

    def scored(**fields):
        segment = {
            "segment_id": "1",
            "source_lang": "en",
            "target_lang": "de",
            "tenant": "acme",
            "domain": "it",
        }
        return server.post("score", segment | {"source": "Open file 7.", "mt": "Öffne Akte 7."} | fields)[0]

    cold = scored()
    (tmp_path / "memory.tmx").write_text(TMX.format("".join(map(UNIT.format, range(600)))))
    assert "600 pairs" in liveqe("memory", "import", tmp_path / "memory.tmx", *to).stdout
    assert scored()["words"] != cold["words"] and scored()["learned_from"] == 0
    assert scored(tenant="other")["words"] == cold["words"]

    (tmp_path / "terms.csv").write_text("en,de,forbidden\nfile,Datei,Akte\n")
    assert (
        "1 entries, in de, en"
        in liveqe("glossary", "set", tmp_path / "terms.csv", *to, "--domain", "IT").stdout
    )
    assert scored()["flags"] == ["terms"] and scored()["suggestions"][0]["text"] == "Datei"
    assert scored(tenant="other")["flags"] == scored(domain="legal")["flags"] == []

    (tmp_path / "terms.csv").write_text("en,de\n")
    assert (
        "no entries"
        in liveqe("glossary", "set", tmp_path / "terms.csv", *to, "--domain", "it", check=False).stderr
    )
    assert scored()["flags"] == ["terms"]
    liveqe("glossary", "remove", *to, "--domain", "it")
    assert scored()["flags"] == []
