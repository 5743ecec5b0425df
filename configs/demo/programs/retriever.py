"""A retriever: it ranks documents by the runs of letters that they share with the query."""

import functools

import claimgrid


def runs_of(text: str, letters: int) -> set[str]:
    text = text.lower()
    return {text[i : i + letters] for i in range(len(text) - letters + 1)}


@functools.lru_cache(maxsize=1)  # so a corpus is indexed once
def index(documents: claimgrid.Documents, letters: int) -> dict[str, set[str]]:
    return {document.id: runs_of(document.text, letters) for document in documents}


@claimgrid.retriever
def overlap(query: claimgrid.Query, letters: int = 4) -> claimgrid.Ranking:
    wanted = runs_of(query.text, letters)
    return {id: len(wanted & runs) / len(wanted | runs) for id, runs in index(query.documents, letters).items() if runs}


if __name__ == "__main__":
    claimgrid.serve()
