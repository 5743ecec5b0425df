"""A preparation step: it takes the exclamation marks out of a post, and drops one that is very short."""

from __future__ import annotations

import claimgrid


@claimgrid.step
def calm(row: claimgrid.Row, min_words: int = 3) -> claimgrid.Row | claimgrid.Drop:
    if len(row.text.split()) < min_words:
        return claimgrid.Drop("too short")
    row.text = row.text.replace("!", "")
    return row


if __name__ == "__main__":
    claimgrid.serve()
