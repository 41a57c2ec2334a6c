"""The general scorer, for English tasks that no scorer has learned."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from safetensors.numpy import load_file

from swim.general import kind_of
from swim.scoring.features import features
from swim.scoring.general_levels import estimates, measures
from swim.scoring.protocol import Score, ScorerCard
from swim.scoring.relevance import Lexicon, Subject
from swim.scoring.ridge import Arrays
from swim.scoring.screening import NOT_ENGLISH, Screen, is_gibberish, is_not_english
from swim.scoring.word_vectors import WordVectors
from swim.task import ENGLISH, Task

WEIGHTS_FILE = "weights.safetensors"
VECTORS_FILE = "word_vectors.safetensors"
_USUAL_GRADE, _GROWN_GRADE = 8, 13
_NEAREST_KIND = "argument"  # for a kind that it never saw


class GeneralScorer:
    def __init__(self, card: ScorerCard, arrays: Arrays, lexicon: Lexicon) -> None:
        self.card, self._arrays, self._lexicon = card, arrays, lexicon
        self._readers: dict[str, tuple[Screen, Subject, float]] = {}

    def for_task(self, task: Task) -> "GeneralScorer":
        return GeneralScorer(replace(self.card, tasks={task.id: task}), self._arrays, self._lexicon)

    def judged(self, task: Task) -> list[str]:
        """The traits that it gives levels on."""
        known = self.card.details["known_traits"] if _is_english(task) else []
        return [trait.name for trait in task.rubric if trait.known in known]

    def omission(self, task: Task) -> str | None:
        """What the user should be told of traits that get no level."""
        fix = "To measure it, train a scorer on rated essays with `swim train scorer`."
        if not _is_english(task):
            return f"The general scorer knows only English, so it leaves {task.id} unmeasured. {fix}"
        left_out = ", ".join(name for name in task.rubric.names if name not in self.judged(task))
        return f"The general scorer cannot judge {left_out}, so `measured` leaves it out. {fix}" if left_out else None

    def expected_words(self, task: Task) -> float:
        """The task's own figure, or else that of the nearest task of its kind, in proportion to the grades."""
        lengths, grade = self.card.details["lengths"], task.grade or _USUAL_GRADE
        kind = task.kind or kind_of(task.prompt, task.passage)
        nearest = min(
            lengths,
            key=lambda one: (one["kind"] != kind, one["kind"] != _NEAREST_KIND, abs((one["grade"] or grade) - grade)),
        )
        growth = min(task.grade, _GROWN_GRADE) / nearest["grade"] if task.grade and nearest["grade"] else 1
        return float(task.words or nearest["words"] * growth)

    def score(self, task: str, texts: Sequence[str]) -> list[Score]:
        asked = self.card.tasks[task]
        if not _is_english(asked):
            return [Score({}, {}) for _ in texts]
        if task not in self._readers:
            self._readers[task] = Screen(asked), Subject(asked, self._lexicon), self.expected_words(asked)
        return [self._score(asked, text, *self._readers[task]) for text in texts]

    def _score(self, task: Task, text: str, screen: Screen, subject: Subject, words: float) -> Score:
        if is_not_english(text):
            return Score({}, {}, [NOT_ENGLISH])
        found = features(text)
        relevance, off_topic = subject.judge(text, self._arrays["odds"])
        flags = screen.flags(found) + ["gibberish"] * is_gibberish(text) + ["off_topic"] * off_topic
        row, known = measures(text, found)[None], self.card.details["known_traits"]
        (levels,) = estimates(row, task, words, known, self._arrays)
        score = Score.rounded(task, levels, relevance=relevance)
        return score.lowest(task, flags) if flags else score


def _is_english(task: Task) -> bool:
    return task.language == ENGLISH and not is_not_english(task.prompt)


def load(folder: Path, card: ScorerCard) -> GeneralScorer:
    return GeneralScorer(card, load_file(folder / WEIGHTS_FILE), Lexicon(WordVectors(load_file(folder / VECTORS_FILE))))
