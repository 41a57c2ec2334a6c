"""The fast CPU engine: int8 on ONNX Runtime, a batch on each core, refilled as essays end."""

import json
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swim.models.decoding import Draft, Vocabulary
from swim.models.local_engine import LocalEngine
from swim.models.machine import usable_cores
from swim.models.onnx_session import open_session
from swim.models.protocol import Advance
from swim.progress import pulse

_CACHE_BYTES_A_CORE = 400_000_000
_MAX_BATCH = 32
_SPARE_ROWS_A_CORE = 2
_FEW_ROWS, _TEAM = 8, 4


class OnnxEngine(LocalEngine):
    def __init__(self, folder: Path, vocabulary: Vocabulary) -> None:
        self._session = cache(partial(open_session, folder / "model.onnx"))
        self.embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self.shape = json.loads((folder / "shape.json").read_text("utf-8"))
        self.vocabulary, self.window = vocabulary, self.shape["window"]
        self.cores = usable_cores()

    @property
    def spare_width(self) -> int:
        # With few cores, drawing every draft that an essay may need takes longer than drawing those that it does.
        return self.cores * _SPARE_ROWS_A_CORE + 1 if self.cores >= _TEAM else 1

    def _complete(self, rows: Sequence[Draft], advance: Advance) -> None:
        # A batch on each core is faster, unless there are cores to spare and fetching the weights is most of the work.
        team = len(rows) == 1 or (len(rows) <= _FEW_ROWS and self.cores >= _TEAM)
        workers, threads = (1, min(self.cores, _TEAM)) if team else (self.cores, 1)
        session, stop, beat = self._session(threads), threading.Event(), pulse()

        def work(core: int) -> None:
            # A fixed share for each core, so that a run does not depend on which core is faster.
            waiting = deque(rows[core::workers])
            while waiting and not stop.is_set():
                _Batch(self, session, waiting).run(advance, beat, stop)

        with ThreadPoolExecutor(workers) as pool:
            try:
                list(pool.map(work, range(workers)))
            finally:
                stop.set()


def _position(draft: Draft) -> int:
    """Where the token that is fed next goes in the cache."""
    return len(draft.prompt) + len(draft.tokens) - 1


class _Batch:
    """Drafts of like length that share one attention cache. Running rows fill its first slots."""

    def __init__(self, engine: OnnxEngine, session: Any, waiting: deque[Draft]) -> None:
        self.engine, self.session, self.waiting, self.room = engine, session, waiting, waiting[0].room
        layers, groups, width = len(engine.shape["caches"]), engine.shape["groups"], engine.shape["width"]
        fitting = _CACHE_BYTES_A_CORE // (layers * groups * self.room * width)
        self.slots = max(1, min(fitting, _MAX_BATCH, len(waiting)))
        self.cache = np.zeros((layers, self.slots, groups, self.room, width), np.int8)
        self.rows: list[Draft] = []
        self.read: dict[tuple[int, ...], NDArray[np.int8]] = {}

    def run(self, advance: Advance, beat: Advance, stop: threading.Event) -> None:
        while not stop.is_set():
            while len(self.rows) < self.slots and self.waiting and self._suits(self.waiting[0]):
                self._start(self.waiting.popleft())
                beat()
            if not self.rows:
                return
            binding = self._bind(slice(0, len(self.rows)))
            while not (stop.is_set() or any(row.done for row in self.rows)):
                self._step(binding)
                beat()
            for slot in reversed(range(len(self.rows))):
                if self.rows[slot].done:
                    self._free(slot)
                    advance()

    def _suits(self, row: Draft) -> bool:
        """Much shorter drafts wait for a new cache, which has more slots for them."""
        return self.slots >= _MAX_BATCH // 2 or row.room > self.room // 2

    def _start(self, row: Draft) -> None:
        slot, done = len(self.rows), 0
        binding = self._bind(slice(slot, slot + 1))
        for tokens in (tuple(row.context), tuple(row.prompt[:-1])):
            if tokens in self.read:
                self.read[tokens] = self.cache[:, slot, :, : len(tokens)] = self.read.pop(tokens)
            elif len(tokens) > done:
                self._forward(binding, [tokens[done:]], [len(tokens) - 1])
                self.read[tokens] = self.cache[:, slot, :, : len(tokens)].copy()
            done = len(tokens)
        self.read = dict(list(self.read.items())[-4:])
        self.rows.append(row)

    def _step(self, binding: Any) -> None:
        self._forward(binding, [(row.tokens or row.prompt)[-1:] for row in self.rows], list(map(_position, self.rows)))
        logits, candidates = (value.numpy()[:, 0] for value in binding.get_outputs()[:2])
        for row, row_candidates, row_logits in zip(self.rows, candidates, logits, strict=True):
            row.choose(row_candidates, row_logits)

    def _free(self, slot: int) -> None:
        last = self.rows.pop()
        if slot < len(self.rows):
            for layer in self.cache:
                layer[slot, :, : _position(last)] = layer[len(self.rows), :, : _position(last)]
            self.rows[slot] = last

    def _bind(self, slots: slice) -> Any:
        binding = self.session.io_binding()
        binding.bind_output("logits")
        binding.bind_output("candidates")
        for name, layer in zip(self.engine.shape["caches"], self.cache, strict=True):
            buffer = ("cpu", 0, np.int8, layer[slots].shape, layer[slots].ctypes.data)
            binding.bind_input(name, *buffer)
            binding.bind_output(f"new_{name}", *buffer)
        return binding

    def _forward(self, binding: Any, tokens: Sequence[Sequence[int]], last_positions: list[int]) -> None:
        inputs = {
            "embedded": self.engine.embeddings[np.array(tokens)].astype(np.float32),
            "last_positions": np.array(last_positions, np.int32),
            "longest": np.array(max(last_positions) + 1, np.int32),
        }
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        self.session.run_with_iobinding(binding)
