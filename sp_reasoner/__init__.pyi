from .api import align, align_batch, best_words
from .coding.edits import EditCosts
from .corpus import Corpus, Pattern
from .errors import Inconsistent, InputError, NotConverged, ReasonerError, TooLarge
from .loading import load_corpus, parse_corpus
from .results import Alignments
from .wordlist import WordList

__all__ = [
    "Alignments",
    "Corpus",
    "EditCosts",
    "Inconsistent",
    "InputError",
    "NotConverged",
    "Pattern",
    "ReasonerError",
    "TooLarge",
    "WordList",
    "align",
    "align_batch",
    "best_words",
    "load_corpus",
    "parse_corpus",
]
