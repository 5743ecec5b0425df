"""Index passages with tantivy, and print the time and the number of passages as JSON.

python tantivy_index.py PASSAGES STOP_LIST FOLDER
"""

import json
import sys
import time
from pathlib import Path

from tantivy import Document, Filter, Index, SchemaBuilder, TextAnalyzerBuilder, Tokenizer


def main() -> None:
    passages, stop_list, folder = map(Path, sys.argv[1:])
    start = time.perf_counter()
    schema = SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_text_field("text", tokenizer_name="english", index_option="freq")  # neither texts nor positions are kept
    index = Index(schema.build(), path=str(folder))
    analyzer = TextAnalyzerBuilder(Tokenizer.simple())
    for step in (
        Filter.lowercase(),
        Filter.custom_stopword(stop_list.read_text(encoding="utf-8").split()),
        Filter.stemmer("english"),
    ):
        analyzer = analyzer.filter(step)
    index.register_tokenizer("english", analyzer.build())
    writer = index.writer(heap_size=1 << 30, num_threads=2)  # enough that it need not merge
    with passages.open(encoding="utf-8") as file:
        next(file)
        for line in file:
            name, _, text = line.partition("\t")
            document = Document()
            document.add_text("id", name)
            document.add_text("text", text)
            writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    print(json.dumps({"index_seconds": time.perf_counter() - start, "passages": index.searcher().num_docs}))


if __name__ == "__main__":
    main()
