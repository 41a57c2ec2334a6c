"""Whether a judge had a part in making the essays that it judges."""

from collections.abc import Mapping, Sequence

from swim.essay import Essay
from swim.evaluation.judges import Panelist
from swim.evaluation.results import Standing
from swim.provenance import Provenance
from swim.writing.card import WriterCard

_SAME_SHARE = 0.95  # a few scores may round the other way on another machine
_NEGLIGIBLE_SHARE = 0.005  # a corpus can hold one short answer, or a scanner's note, in two of its splits
_BEYOND_CHANCE = 20  # two judges can agree on every level of fewer essays than this


def standings(
    judges: Sequence[Panelist],
    essays: Sequence[Essay],
    judged: Mapping[str, Sequence[Essay]],
    cards: Sequence[WriterCard | None],
) -> dict[str, Standing]:
    """`cards` has one entry for each writer of the run: None where nothing is known of it."""
    picked = [essay for essay in essays if essay.candidates != 1]
    carried = {(essay.task, essay.text): essay.measured for essay in picked if essay.measured}
    matches = {name: _matches(carried, some) for name, some in judged.items()}
    present = [judge for judge in judges if judge.name in judged]
    by_verifier = any(judge.role == "verifier" and _mostly(matches[judge.name]) for judge in present)
    pickers = {judge.name: _picked(judge, matches[judge.name], by_verifier) if picked else False for judge in present}
    return {judge.name: _standing(judge, judged[judge.name], pickers[judge.name], cards) for judge in present}


def _matches(carried: Mapping[tuple[str, str], Mapping[str, float]], judged: Sequence[Essay]) -> list[bool]:
    return [carried[key] == essay.measured for essay in judged if (key := (essay.task, essay.text)) in carried]


def _mostly(matches: Sequence[bool]) -> bool:
    return bool(matches) and sum(matches) >= _SAME_SHARE * len(matches)


def _picked(judge: Panelist, matches: Sequence[bool], by_verifier: bool) -> bool | None:
    """An essay's `measured` levels are those of the scorer that picked it, and so give that scorer away."""
    if not _mostly(matches):
        return False if matches else None
    if judge.role == "verifier" or len(matches) >= _BEYOND_CHANCE:
        return True
    return False if by_verifier else None


def _standing(
    judge: Panelist, essays: Sequence[Essay], picked: bool | None, cards: Sequence[WriterCard | None]
) -> Standing:
    own, known = judge.scorer.card, [card for card in cards if card]
    rewards = [
        (stage["rewarded_by"]["kind"], Provenance.from_dict(stage["rewarded_by"]["learned_from"]))
        for card in known
        for stage in card.training
        if "rewarded_by" in stage
    ]
    learned = [card.learned_from for card in known] + [source for _, source in rewards]
    shared = len(own.learned_from.essays & frozenset().union(*(source.essays for source in learned)))
    rewarded, seen = (own.kind, own.learned_from) in rewards, sum(map(judge.has_seen, essays))
    all_known = len(known) == len(cards)
    sharing = f"It shares {shared:,} of its {len(own.learned_from.essays):,} training essays with the writer."
    seeing = f"It learned from {seen:,} of these very essays."
    parts = {
        "The essays carry its scores, so it was the one to pick among their drafts.": picked,
        "It rewarded the writer in training.": rewarded,
        sharing: shared > _NEGLIGIBLE_SHARE * len(own.learned_from.essays),
        seeing: seen > _NEGLIGIBLE_SHARE * len(essays),
    }
    doubts = {
        "What the writer learned from is not known; name a trained writer's folder with --writer.": not all_known,
        "The essays do not show which scorer, if any, picked them.": picked is None,
    }
    clear = ["It did not pick the drafts or reward the writer.", sharing]
    found, open_questions = ([text for text, holds in some.items() if holds] for some in (parts, doubts))
    return Standing(
        verdict="involved" if found else "unknown" if open_questions else "independent",
        picked=picked,
        rewarded=rewarded if rewarded or all_known else None,
        shared_essays=shared if shared or all_known else None,
        seen_essays=seen,
        reason=" ".join(found or (open_questions or clear) + [seeing] * bool(seen)),
    )
