"""Take every measure of a run that the corpus, the judges and this machine allow, and say which they do not."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from swim.corpus.store import by_task
from swim.errors import SwimError
from swim.essay import Essay
from swim.evaluation import omissions
from swim.evaluation.alignment import summarise
from swim.evaluation.bootstrap import Bootstrap
from swim.evaluation.cache import remembered
from swim.evaluation.copying import TrainingEssays, collapse, copying
from swim.evaluation.detector import detect
from swim.evaluation.discourse import Read, discourse
from swim.evaluation.embedding import Reader, Reading
from swim.evaluation.examples import best_and_worst
from swim.evaluation.grams import word_hashes
from swim.evaluation.judges import Panelist
from swim.evaluation.options import EMBEDDED_ESSAYS, EMBEDDED_REAL_ESSAYS, PARSED_ESSAYS, EvaluateOptions
from swim.evaluation.pools import Pools
from swim.evaluation.realism import compare
from swim.evaluation.reference import Reference
from swim.evaluation.results import Detector, Example, LeftOut, Lengths, Realism, Run, Sample, TaskKind
from swim.evaluation.standing import standings
from swim.grouping import grouped
from swim.text.analysis import Analyser, Analysis
from swim.text.plain import has_words
from swim.text.words import word_count
from swim.writing.card import WriterCard


@dataclass(frozen=True)
class _Seen:
    """Essays, and what the models made of them."""

    essays: list[Essay]
    judged: dict[str, list[Essay]]
    read: Read


class Evaluator:
    def __init__(
        self,
        options: EvaluateOptions,
        pools: Pools,
        judges: Sequence[Panelist],
        cards: Mapping[str, WriterCard],
        reference: Reference | None,
        analyser: Analyser,
        left_out: Sequence[LeftOut],
    ) -> None:
        self._options, self._judges, self._cards = options, judges, cards
        self._pools, self._tasks = pools, pools.tasks
        self._reference, self._analyser, self._left_out = reference, analyser, list(left_out)
        self._bootstrap = Bootstrap(options.resamples, options.seed)
        self._reals: dict[frozenset[str], tuple[_Seen, Sample | None]] = {}
        self._reader: Reader | None = None
        try:
            self._reader = Reader(options.encoder_for(self._tasks.values()))
        except SwimError as error:
            self._left_out.append(
                LeftOut(what="closeness to the task, coherence, the encoder detector", why=str(error))
            )
        self._task_readings = self._reader.tasks(self._tasks) if self._reader else {}

    def evaluate(self, name: str, given: Sequence[Essay]) -> tuple[Run, dict[str, list[Essay]]]:
        """Also gives the essays as each judge measured them."""
        essays = [essay for essay in given if has_words(essay.text)]
        shuffled = random.Random(self._options.seed).sample(essays, len(essays))
        parsed, embedded = (shuffled[: self._options.limit(size)] for size in (PARSED_ESSAYS, EMBEDDED_ESSAYS))
        writers = list(dict.fromkeys(essay.writer for essay in essays))
        cards = [self._cards.get(writer or "") for writer in writers]
        training = self._reference.training_essays(cards) if self._reference else None
        real, real_sample = self._real(frozenset(essay.task for essay in essays))
        seen = self._see(essays, embedded, real=False)
        standing = standings(self._judges, essays, seen.judged, cards)
        apart = [j for j in self._judges if j.name in standing and standing[j.name].verdict != "involved"]
        headline = next((judge.name for judge in apart if judge.role == "judge"), None)
        best, worst = self._examples(headline or next(iter(seen.judged), ""), seen, real, training)
        left_out = self._left_out + omissions.of_run(essays, real.essays, seen.judged, self._reference is not None)
        left_out += omissions.of_language(essays, self._tasks)
        detector = self._detector(parsed, seen, real, left_out)
        sample = self._sample(seen, real, training)
        return Run(
            **dict(sample),
            name=name,
            writers=list(filter(None, writers)),
            empty=len(given) - len(essays),
            without_target=sum(not essay.target for essay in essays),
            parsed=len(parsed),
            embedded=len(seen.read),
            headline=headline,
            standing=standing,
            real=real_sample,
            realism=self._realism(parsed, real.essays),
            detector=detector,
            best=best,
            worst=worst,
            left_out=left_out + omissions.of_sample(sample),
        ), seen.judged

    def _see(self, essays: list[Essay], embedded: Sequence[Essay], *, real: bool) -> _Seen:
        judged = {judge.name: some for judge in self._judges if (some := judge.judge(essays, self._tasks, real=real))}
        if (reader := self._reader) is None:
            return _Seen(essays, judged, [])
        readings = remembered(reader.key, Reading, embedded, reader.essays) if real else reader.essays(embedded)
        return _Seen(essays, judged, list(zip(embedded, readings, strict=True)))

    def _real(self, tasks: frozenset[str]) -> tuple[_Seen, Sample | None]:
        if self._reference is None or not (essays := self._reference.essays(tasks)):
            return _Seen([], {}, []), None
        if tasks not in self._reals:
            seen = self._see(essays, essays[: self._options.limit(EMBEDDED_REAL_ESSAYS)], real=True)
            self._reals[tasks] = seen, self._sample(seen, seen, self._reference.train_split)
        return self._reals[tasks]

    def _sample(self, seen: _Seen, real: _Seen, training: TrainingEssays | None) -> Sample:
        essays, bootstrap, pooled = seen.essays, self._bootstrap, self._pools.pooled
        texts = [word_hashes(essay.text) for essay in essays]
        lengths = {task: [word_count(e.text) for e in group] for task, group in sorted(by_task(essays).items())}
        kinds = grouped(essays, self._kind)
        copied = {kind: list(map(training.check, some)) for kind, some in kinds.items()} if training else {}
        return Sample(
            essays=len(essays),
            judged={name: summarise(pooled(some), self._tasks, bootstrap) for name, some in seen.judged.items()},
            lengths=Lengths(median=median(count for some in lengths.values() for count in some), words=lengths),
            discourse=discourse(texts, seen.read, real.read, self._task_readings, bootstrap),
            copying={kind: copying(found, bootstrap) for kind, found in copied.items()},
            collapse=collapse(essays, texts, bootstrap),
        )

    def _kind(self, essay: Essay) -> TaskKind:
        return "with_passage" if self._tasks[essay.task].passage else "without_passage"

    def _analyse(self, essays: Sequence[Essay]) -> list[Analysis]:
        return self._analyser.analyse([e.text for e in essays], [self._tasks[e.task].language for e in essays])

    def _realism(self, essays: Sequence[Essay], real: Sequence[Essay]) -> Realism:
        analysed = zip(self._pools.pooled(essays), self._analyse(essays), strict=True)
        key = " ".join([self._analyser.key, *sorted({self._tasks[essay.task].language for essay in real})])
        found = remembered(key, Analysis, real, self._analyse) if real else []
        real_analysed = zip(self._pools.pooled(real), found, strict=True)
        return compare(analysed, real_analysed, self._tasks, self._analyser, self._bootstrap)

    def _detector(self, essays: Sequence[Essay], seen: _Seen, real: _Seen, left_out: list[LeftOut]) -> Detector | None:
        if not real.essays:
            return None
        try:
            return detect(essays, real.essays, seen.read, real.read, self._tasks, self._bootstrap, self._pools)
        except SwimError as error:
            left_out.append(LeftOut(what="the detector", why=str(error)))
            return None

    def _examples(
        self, judge: str, seen: _Seen, real: _Seen, training: TrainingEssays | None
    ) -> tuple[list[Example], list[Example]]:
        def may_show(essay: Essay) -> bool:
            """A copy or an edit of a real student's essay is still that student's."""
            if self._options.show_real_essays:
                return True
            if essay.real_text or self._reference is None or training is None:
                return not essay.real_text
            return not (self._reference.holds(essay) or training.check(essay).is_mostly_copied)

        beside = real.judged.get(judge, []) if self._options.show_real_essays else []
        return best_and_worst(judge, seen.judged.get(judge, []), beside, self._tasks, self._analyse, may_show)
