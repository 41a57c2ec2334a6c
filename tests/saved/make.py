"""Save small things with the swim that Python finds, for later versions to open: `python make.py tests/saved/vN`.

Run it with `tests` on PYTHONPATH, once for each new version of a format. Never make an old archive again.
"""

import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from support.corpus import small_corpus
from support.models import tiny_tokenizer

import swim
from swim.corpus.store import Corpus

BASE = "../base"
TASK = "asap-3"
TABLE_ROWS_KEPT = 20


def make_base(corpus):
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    tokenizer = tiny_tokenizer()
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    ends = {"eos_token_id": tokenizer.eos_token_id, "bos_token_id": None}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), tie_word_embeddings=True, **sizes, **ends))
    stream = [token for essay in corpus.essays for token in tokenizer.encode(f" {essay.text}<|im_end|>")]
    optimizer = torch.optim.AdamW(model.parameters(), 0.01)
    for _ in range(200):
        ids = torch.tensor([stream[start : start + 48] for start in torch.randint(len(stream) - 48, (6,))])
        model(input_ids=ids, labels=ids).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.to(torch.bfloat16).save_pretrained(BASE)
    tokenizer.save_pretrained(BASE)


def with_what_version_1_lacks(corpus):
    task = corpus.tasks[TASK]
    traits = [replace(trait, level_names=("Low", "Fair", "Good", "High")) for trait in task.rubric]
    task = replace(task, words=30, rubric=replace(task.rubric, traits=tuple(traits)))
    synthetic = [replace(essay, id=f"made-{essay.id}") for essay in small_corpus(2, seed=1).essays[:2]]
    return replace(corpus, tasks={TASK: task}).with_synthetic(synthetic, 0)


def rewrite(path, change):
    content = json.loads(path.read_text("utf-8"))
    path.write_text(json.dumps(change(content), separators=(",", ":")) + "\n", "utf-8")


def shortened(slips):
    tables = [name for name in ("misspellings", "patterns") if name in slips]
    return slips | {name: dict(list(slips[name].items())[:TABLE_ROWS_KEPT]) for name in tables}


def main(folder):
    folder.mkdir()
    os.chdir(folder)
    whole = small_corpus()
    corpus = replace(whole, tasks={TASK: whole.tasks[TASK]}, essays=whole.essays[:60])
    if not Path(BASE).exists():
        make_base(corpus)
    (with_what_version_1_lacks(corpus) if hasattr(Corpus, "with_synthetic") else corpus).save(Path("corpus"))

    tested, scores = corpus.split(0, "test"), {}
    for kind in ("fast", "linguistic", "length"):
        swim.train_scorer("corpus", out=f"{kind}-scorer", kind=kind)
        scorer = swim.scoring.kinds.load_scorer(Path(f"{kind}-scorer"))
        scores[kind] = [vars(score) for score in scorer.score(TASK, [essay.text for essay in tested])]
    Path("scores.json").write_text(json.dumps(scores) + "\n", "utf-8")

    swim.train_sft("corpus", out="writer", base=BASE, max_steps=40, learning_rate=0.004, accumulation=1, rank=4)
    rewrite(Path("writer/writer.json"), lambda card: card | {"base": BASE})
    rewrite(Path("writer/adapter_config.json"), lambda config: config | {"base_model_name_or_path": BASE})
    rewrite(Path("writer/slips.json"), shortened)

    run = [replace(essay, target=essay.ratings, ratings={}, fold=None) for essay in small_corpus(12, 2).essays[:12]]
    swim.evaluate(run, out="evaluation", judges=["length-scorer"], scorer="fast-scorer", resamples=100)
    for path in Path("evaluation").iterdir():
        if path.name != "results.json":
            path.unlink()
    os.chdir(folder.parent)
    shutil.make_archive(folder.name, "xztar", folder)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
