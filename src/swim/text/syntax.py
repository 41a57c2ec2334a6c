"""spaCy's parse of English, and the measures of sentence structure that we take from it."""

import os
from functools import cache
from typing import TYPE_CHECKING

from swim.errors import SwimError, require_extra

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DEFAULT_MODEL = "en_core_web_sm"
CLAUSE_LABELS = frozenset({"acl", "advcl", "ccomp", "csubj", "csubjpass", "relcl", "xcomp"})
_UNUSED = ("attribute_ruler", "lemmatizer", "ner", "senter")


def parser() -> "Language":
    """The installed English model, or the one in the folder that SWIM_SPACY_MODEL names."""
    require_extra("evaluate", "spacy")
    return _load(os.environ.get("SWIM_SPACY_MODEL") or DEFAULT_MODEL)


@cache
def _load(name: str) -> "Language":
    import spacy

    try:
        return spacy.load(name, exclude=_UNUSED)
    except OSError as error:
        raise SwimError(
            f"spaCy's English model '{name}' was not found. Run: python -m spacy download {DEFAULT_MODEL} "
            "(or set SWIM_SPACY_MODEL to the folder that holds the model's config.cfg)."
        ) from error


def clauses_and_depth(doc: "Doc") -> tuple[float, float] | None:
    """Means over sentences of the clauses (the main one and its clausal dependents) and of the parse tree's height."""
    clauses, heights = 0, []
    for sentence in doc.sents:
        if not any(token.is_alpha for token in sentence):
            continue
        height, level = -1, [sentence.root]
        while level:
            height += 1
            clauses += sum(token.dep_ in CLAUSE_LABELS for token in level)
            level = [child for token in level for child in token.children if not (child.is_punct or child.is_space)]
        heights.append(height)
    return (1 + clauses / len(heights), sum(heights) / len(heights)) if heights else None
