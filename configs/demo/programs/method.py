"""A method: the claim is the post's first words."""

import claimgrid


@claimgrid.method
def first_words(item: claimgrid.Item, words: int = 12) -> str:
    return " ".join(item.text.split()[:words])


if __name__ == "__main__":
    claimgrid.serve()
