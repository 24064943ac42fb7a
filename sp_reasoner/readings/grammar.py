"""The `message` coding: what a sender would pay to name each row."""

from math import fsum, log2

from sp_reasoner.alignment import Alignment
from sp_reasoner.corpus import Corpus


def choice_bits(frequency: float, total: float) -> float:
    """−log2(frequency / total): the cost of one choice among rivals.

    >>> choice_bits(1, 8)
    3.0
    """
    return log2(total) - log2(frequency)


def message_bits(alignment: Alignment, corpus: Corpus) -> float:
    """B_E = Σ −log2(frequency / the total frequency of its rivals) over the Old rows.

    Rows are sent from left to right. One whose head is in a column already sent *hangs* from it,
    and its rivals are the patterns with that head; those of any other row are all of Old.
    The first row hangs from a grammar's start symbol.
    """
    sent: set[int] = set()
    bits = []
    for row in sorted(alignment.rows, key=lambda row: (row.columns[0], -row.pattern.frequency)):
        pattern = row.pattern
        head = pattern.symbols[at := pattern.head]
        hangs = row.columns[at] in sent if sent else head == corpus.start
        rivals = corpus.head_frequency(head) if hangs else corpus.total_frequency
        bits.append(choice_bits(pattern.frequency, rivals))
        sent.update(row.columns)
    return fsum(bits)
