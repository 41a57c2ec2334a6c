"""Words a second from the built-in writer's weights under swim's engine and its peers, side by side.

Every engine gets the same prompts, samples one draft for each, and has its model loaded and warm. Needs
`pip install ctranslate2`, and llama.cpp's `llama-server` on the PATH.

python benchmarks/engines.py [--essays 32]
"""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import ctranslate2
import httpx
from transformers import AutoTokenizer

from swim import builtin
from swim.models.decoding import TOP_K, Draft
from swim.models.hub import model_folder
from swim.models.onnx_engine import OnnxEngine, usable_cores
from swim.models.protocol import Request
from swim.models.transformers_engine import TransformersEngine
from swim.writing.card import WriterCard
from swim.writing.loop import request_for
from swim.writing.options import WriteOptions
from swim.writing.writers import load_writer

Engine = Callable[[Sequence[Request]], list[list[int]]]
_TO_GGUF = Path(__file__).parents[1] / "tests" / "support" / "to_gguf.py"
_LLAMA_SLOTS = 16


def prompt_tokens(ours: OnnxEngine, request: Request) -> list[int]:
    encode = ours.vocabulary.encode
    return encode(request.context) + encode(request.prompt) + Draft(request, ours.vocabulary).opening()


def swim_engine(ours: OnnxEngine) -> Engine:
    def generate(requests: Sequence[Request]) -> list[list[int]]:
        drafts = [Draft(request, ours.vocabulary) for request in requests]
        ours.complete(drafts, lambda: None)
        return [draft.tokens for draft in drafts]

    return generate


def transformers_engine(ours: OnnxEngine, merged: TransformersEngine) -> Engine:
    def generate(requests: Sequence[Request]) -> list[list[int]]:
        return [ours.vocabulary.encode(reply.text) for reply in merged.generate(requests, lambda: None)]

    return generate


def ctranslate2_engine(ours: OnnxEngine, folder: Path, workers: int) -> Engine:
    generator = ctranslate2.Generator(str(folder), inter_threads=workers, intra_threads=usable_cores() // workers)

    def generate(requests: Sequence[Request]) -> list[list[int]]:
        results = generator.generate_batch(
            [list(map(ours.vocabulary.tokenizer.id_to_token, prompt_tokens(ours, request))) for request in requests],
            max_batch_size=-(-len(requests) // workers),
            max_length=max(request.max_tokens for request in requests),
            sampling_topk=TOP_K,
            sampling_temperature=requests[0].sampling.temperature,
            include_prompt_in_result=False,
        )
        return [result.sequences_ids[0] for result in results]

    return generate


@contextmanager
def llama_server(ours: OnnxEngine, model: Path) -> Iterator[Engine]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"--host 127.0.0.1 --port {port} -t {usable_cores()} -np {_LLAMA_SLOTS} -c {_LLAMA_SLOTS * 1280}"
    server = subprocess.Popen(["llama-server", "-m", model, *settings.split()], stderr=subprocess.DEVNULL)
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, transport=httpx.HTTPTransport(retries=8))

    def one(request: Request) -> list[int]:
        body = {"prompt": prompt_tokens(ours, request), "n_predict": request.max_tokens, "return_tokens": True}
        body |= {"temperature": request.sampling.temperature, "top_k": TOP_K, "seed": request.seed}
        return client.post("/completion", json=body).raise_for_status().json()["tokens"]

    try:
        while client.get("/health").is_error:
            time.sleep(0.2)
        with ThreadPoolExecutor(_LLAMA_SLOTS) as pool:
            yield lambda requests: list(pool.map(one, requests))
    finally:
        server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--essays", type=int, default=32)
    parser.add_argument("--task", default="asap-7")
    asked = parser.parse_args()
    writer, card = load_writer(WriteOptions()), WriterCard.load(builtin.WRITER)
    ours, task, planner = writer.model, writer.task(asked.task), writer.students.planner
    profiles = planner.draw_class(task, asked.essays, seed=1)
    requests = [request_for(writer, planner.plan(task, profile, seed), seed) for seed, profile in enumerate(profiles)]

    def words_a_second(engine: Engine, batch: Sequence[Request]) -> float:
        started = time.perf_counter()
        words = sum(ours.vocabulary.starts_a_word(token) for tokens in engine(batch) for token in tokens)
        return words / (time.perf_counter() - started)

    def report(name: str, for_one: Engine, for_many: Engine | None = None) -> None:
        for_one([Request(requests[0].context, requests[0].prompt, 0, 4, requests[0].sampling, 10)])
        one, many = words_a_second(for_one, requests[:1]), words_a_second(for_many or for_one, requests)
        print(f"| {name} | {one:.0f} | {many:.0f} |", flush=True)

    print(f"| Engine | Words a second, one draft | Words a second, {asked.essays} drafts |\n|---|---|---|")
    report("swim (ONNX Runtime, int8)", swim_engine(ours))
    source = model_folder(card.base, card.revision)
    merged = TransformersEngine(source, ours.vocabulary, builtin.WRITER)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        merged.model.save_pretrained(scratch / "merged")
        AutoTokenizer.from_pretrained(source).save_pretrained(scratch / "merged")
        converter = ctranslate2.converters.TransformersConverter(str(scratch / "merged"))
        converter.convert(str(scratch / "ct2"), quantization="int8")
        report("CTranslate2, int8", *(ctranslate2_engine(ours, scratch / "ct2", n) for n in (1, usable_cores())))
        subprocess.run([sys.executable, _TO_GGUF, source, scratch / "q8.gguf", builtin.WRITER], check=True)
        with llama_server(ours, scratch / "q8.gguf") as engine:
            report("llama-server, 8-bit", engine)
    report("transformers, bf16 where the CPU has it", transformers_engine(ours, merged))


if __name__ == "__main__":
    main()
