"""Write the JSON files of this folder: invented inputs, with what Terrier makes of them.

Needs Java, the Python package pyjnius, and Terrier's jar as the argument:

    mvn dependency:copy -DoutputDirectory=/tmp -Dartifact=org.terrier:terrier-assemblies:5.11:jar:jar-with-dependencies
    python generate.py /tmp/terrier-assemblies-5.11-jar-with-dependencies.jar
"""

import json
import random
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

MODELS = [
    *["BM25", "TF_IDF", "LemurTF_IDF", "PL2", "DPH", "DLH", "DLH13"],
    *["Hiemstra_LM", "DFIZ", "DFIC", "DFR_BM25", "InL2", "DirichletLM"],
]

FIELDS = ["count", "length", "term_documents", "term_occurrences", "documents", "tokens", "weight"]
POSTINGS: dict[str, list[float]] = {
    "a rare word in a short text": [1, 14, 9, 11, 2500, 61000, 1],
    "a repeated word": [4, 31, 70, 123, 2500, 61000, 1],
    "a lighter query word": [2, 24, 70, 123, 2500, 61000, 0.25],
    "a heavier query word": [2, 24, 70, 123, 2500, 61000, 3],
    "a word that occurs once": [1, 22, 1, 1, 2500, 61000, 1],
    "a word in half of the documents": [1, 27, 1250, 1900, 2500, 61000, 1],
    "a word in most documents": [3, 27, 2100, 5200, 2500, 61000, 1],
    "a word in every document": [2, 19, 2500, 7000, 2500, 61000, 1],
    "a count below chance": [1, 480, 2100, 5200, 2500, 61000, 1],
    "a count equal to chance": [2, 40, 900, 3050, 2500, 61000, 1],
    "a document of one word": [1, 1, 9, 11, 2500, 61000, 1],
    "a document of one repeated word": [6, 6, 70, 123, 2500, 61000, 1],
    "a very long document": [57, 18000, 70, 123, 2500, 61000, 1],
    "a pool of three documents": [1, 8, 2, 3, 3, 29, 1],
    "a pool of one document": [2, 12, 1, 2, 1, 12, 1],
    "a large corpus": [2, 61, 4300, 6100, 9_000_000, 520_000_000, 0.5],
}

TEXTS = [
    "The ferry's fare rose by 7.25% on 3 May 2031, didn't it?",
    "9999 voters, 99999 voters, 99,999 voters, a1b2c3d4 and a1b2c3d4e5",
    "Sooo good, soooo good, SOOoo good, 1110 and 1111",
    "abcdefghijklmnopqrst abcdefghijklmnopqrstu",
    "RT @harbour_watch: #DamBreak see https://example.org/a-b?c=1 &amp; more",
    "e-mail U.N. rock'n'roll snake_case x²",
    "El puente cayó según el señor Ibáñez",
    "Die Straßenbahn fährt ÜBERALL",
    "cafe\u0301 caf\u00e9 co\u00adop no\u00a0break zero\u200bwidth",
    "Η ΓΕΦΥΡΑΣ έπεσε",
    "Мост ЗАКРЫТ с 2031 года",
    "الجسر مُغلق منذ ٢٠٣١ و ١٢٣٤٥",
    "पुल कल गिरा। बाढ़ आई",
    "สะพานปิด 桥塌了 다리가 닫혔다",
    "flood🌊warning 𝐁𝐨𝐥𝐝 text",
    " \t\n",
]

STEMS = "relat hop agre cond gener sens analog flex formal electr adjust fall siz happ sk".split()  # noqa: SIM905
ENDINGS = (  # noqa: SIM905
    "s sses ies eed ed ing ped y ational tional ency izer ably ibly ally ently ously ization ation ator alism "
    "iveness fulness ality ivity ibility ogy icate ative alize ical ness ance ement ion ous ive e"
).split()

VOCABULARY = (  # noqa: SIM905
    "flood the bridge floods of ferry closed vaccine flooding mayor was closing tax river never school "
    "vaccines price 2031 harbour election taxes storm voters museum 45000 analogy elected"
).split()
QUERIES = [
    "bridge",
    "the flood closed the ferry",
    "vaccine price price price",
    "flood floods tax flooding",
    "mayor unheard unheard",
    "45000 voters elected in 2031",
]


def java(name: str) -> Any:  # noqa: ANN401
    return import_module("jnius").autoclass(name)


def score(model_name: str, posting: dict[str, float]) -> float:
    model = java(f"org.terrier.matching.models.{model_name}")()
    corpus = java("org.terrier.structures.CollectionStatistics")
    term = java("org.terrier.structures.BasicLexiconEntry")
    model.setCollectionStatistics(corpus(posting["documents"], 1, posting["tokens"], 1, [], []))
    model.setEntryStatistics(term(0, posting["term_documents"], posting["term_occurrences"]))
    model.setKeyFrequency(float(posting["weight"]))
    model.prepare()
    return float(model.score(float(posting["count"]), float(posting["length"])))


def scores() -> dict[str, list[Any]]:
    postings = {name: dict(zip(FIELDS, values, strict=True)) for name, values in POSTINGS.items()}
    return {"postings": [{"case": n, **p, "scores": {m: score(m, p) for m in MODELS}} for n, p in postings.items()]}


def tokens() -> dict[str, list[Any]]:
    english = java("org.terrier.indexing.tokenisation.EnglishTokeniser")()
    utf = java("org.terrier.indexing.tokenisation.UTFTokeniser")()
    porter = java("org.terrier.terms.PorterStemmer")()
    words = [[stem + ending for ending in ENDINGS] for stem in STEMS]
    return {
        "tokens": [{"text": t, "english": english.getTokens(t), "utf": utf.getTokens(t)} for t in TEXTS],
        "stems": [{"words": " ".join(row), "stems": " ".join(map(porter.stem, row))} for row in words],
    }


def search(index: Any, model: str, query: str) -> dict[str, float]:  # noqa: ANN401
    manager = java("org.terrier.querying.ManagerFactory")._from_(index.getIndexRef())
    request = manager.newSearchRequest("1", query)
    request.setControl("wmodel", model)
    manager.runSearchRequest(request)
    hits = import_module("jnius").cast("org.terrier.querying.Request", request).getResultSet()
    return {str(number): value for number, value in zip(hits.getDocids(), hits.getScores(), strict=True)}


def rankings() -> dict[str, list[Any]]:
    """Index and search with Terrier's defaults: the English tokeniser, its stop list and Porter's stemmer."""
    draw = random.Random(1)
    weights = [1 / rank for rank in range(1, len(VOCABULARY) + 1)]
    documents = [" ".join(draw.choices(VOCABULARY, weights, k=draw.randint(2, 16))) for _ in range(16)]
    index = java("org.terrier.realtime.memory.MemoryIndex")()
    tokeniser = java("org.terrier.indexing.tokenisation.EnglishTokeniser")()
    for number, text in enumerate(documents):
        properties = java("java.util.HashMap")()
        properties.put("docno", str(number))
        stream = java("java.io.ByteArrayInputStream")(text.encode())
        constructor = "(Ljava/io/InputStream;Ljava/util/Map;Lorg/terrier/indexing/tokenisation/Tokeniser;)V"
        document = java("org.terrier.indexing.FileDocument")(stream, properties, tokeniser, signature=constructor)
        index.indexDocument(document)
    searches = [{"model": m, "query": q, "scores": search(index, m, q)} for m in MODELS for q in QUERIES]
    return {"documents": documents, "searches": searches}


def write(name: str, lists: dict[str, list[Any]]) -> None:
    """Give each element a line, so that a change shows as a small diff."""
    parts = [f'"made_by": "Terrier {java("org.terrier.Version").VERSION}"']
    for key, rows in lists.items():
        parts.append(
            f'"{key}": [\n' + ",\n".join(json.dumps(r, ensure_ascii=False, allow_nan=False) for r in rows) + "]"
        )
    Path(__file__).with_name(name).write_text("{" + ",\n".join(parts) + "}\n", encoding="utf-8")


def main() -> None:
    import_module("jnius_config").set_classpath(sys.argv[1])
    logger = java("org.slf4j.LoggerFactory").getLogger("ROOT")
    logger = import_module("jnius").cast("ch.qos.logback.classic.Logger", logger)
    logger.setLevel(java("ch.qos.logback.classic.Level").ERROR)
    setup = java("org.terrier.utility.ApplicationSetup")
    setup.setProperty("termpipelines", "Stopwords,PorterStemmer")
    setup.setProperty("ignore.low.idf.terms", "false")  # as PyTerrier sets it
    write("scores.json", scores())
    write("tokens.json", tokens())
    write("rankings.json", rankings())


if __name__ == "__main__":
    main()
