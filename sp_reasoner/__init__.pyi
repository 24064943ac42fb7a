from .api import align, align_batch, best_words
from .base.errors import Inconsistent, InputError, NotConverged, ReasonerError, TooLarge
from .corpus import Corpus, Pattern
from .formats.loading import load_corpus, parse_corpus
from .learning.api import generate, learn_grammar, learn_words
from .readings.noisy_copy.edits import EditCosts
from .results.alignments import Alignments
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
    "generate",
    "learn_grammar",
    "learn_words",
    "load_corpus",
    "parse_corpus",
]
