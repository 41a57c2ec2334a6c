"""Essays scored in a second: `swim.score` against ArTS on T5-base."""

from pathlib import Path

from side_by_side import child, kept
from timing import Table

_WHOLE_SPLIT = None


def arts(corpus: Path, scratch: Path, quick: bool):
    return kept(scratch, "arts", child, "scorers.with_arts", corpus, 1 if quick else 8)


def run(corpus: Path, scratch: Path, quick: bool = False) -> None:
    theirs = arts(corpus, scratch, quick)
    their_rate = theirs.essays / theirs.seconds
    table = Table("Scorer, loaded", "Real essays", "Essays a second", "Against ArTS", "Peak MB")
    table.row("ArTS on T5-base", theirs.essays, f"{their_rate:.2f}", "", f"{theirs.megabytes:.0f}")
    for essays_a_task in (1, 8) if quick else (8, _WHOLE_SPLIT):
        ours = child("scorers.with_swim", corpus, essays_a_task)
        rate = ours.essays / ours.seconds
        table.row("`swim.score`", ours.essays, f"{rate:.0f}", f"{rate / their_rate:.0f}×", f"{ours.megabytes:.0f}")
    print(
        f"\nT5-base is untrained, and is made to write {theirs.answer_tokens} tokens, the shortest right answer. It "
        "reads at most 512 tokens of an essay, in batches of like length. swim's time includes opening its scorer."
    )
