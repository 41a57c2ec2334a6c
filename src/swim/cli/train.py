"""`swim train`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import swim
from swim.cli.common import CorpusFolder, Fold, OutFolder, ScorerFolder, figure
from swim.processes import is_first
from swim.progress import say

app = Typer(help="Train a scorer or a writer on a corpus.", no_args_is_help=True)

Base = Annotated[str | None, Option(help="The model to start from: a hub name or a folder.")]
Epochs = Annotated[float | None, Option(help="Passes over the essays.")]
MaxSteps = Annotated[int | None, Option(help="Train for this many steps, whatever --epochs says.")]
LearningRate = Annotated[float | None, Option(help="The peak learning rate.")]
SaveEvery = Annotated[int | None, Option(help="Steps between checkpoints.")]
Seed = Annotated[int | None, Option(help="Repeats a run.")]
Nf4 = Annotated[bool, Option("--nf4", help="Hold the base model in 4 bits (QLoRA). Needs a GPU.")]
AllowCpu = Annotated[bool, Option("--allow-cpu", help="Run --nf4 without a GPU.")]


def _announce(out: Path) -> None:
    if is_first():
        print(f"Saved the writer in {out}. Use it with: swim write --model {out}")


@app.command()
def scorer(
    corpus: CorpusFolder,
    out: OutFolder,
    fold: Fold = 0,
    kind: Annotated[str, Option(help="fast, general, linguistic, length, arts or encoder.")] = "fast",
    split: Annotated[str, Option(help="train, or dev for a judge that shares no essay with a writer.")] = "train",
    base: Base = None,
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    learning_rate: LearningRate = None,
    max_tokens: Annotated[int | None, Option(help="How many tokens of an essay arts reads; 512 in the paper.")] = None,
    save_every: SaveEvery = None,
    seed: Seed = None,
) -> None:
    """Train a scorer, and report its agreement with people on the test split. An interrupted arts run resumes."""
    metrics = swim.train_scorer(**locals())
    if not is_first():
        return
    if metrics["unscored"]:
        say(f"{metrics['unscored']:,} test essays got a reply that does not parse, and so no score.")
    print(
        f"Trait-level QWK {figure(metrics['trait_qwk'])}, task-level {figure(metrics['task_qwk'])}, "
        f"on {metrics['essays']:,} test essays. Saved in {out}."
    )


@app.command()
def sft(
    corpus: CorpusFolder,
    out: OutFolder,
    fold: Fold = 0,
    base: Base = None,
    start: Annotated[str | None, Option("--from", help="Train on from this writer's folder, or builtin.")] = None,
    strategy: Annotated[str | None, Option(help="ctp or srlp: train a chat model on the paper's prompts.")] = None,
    holistic: Annotated[bool, Option("--holistic", help="With --strategy, tell only the overall score.")] = False,
    nf4: Nf4 = False,
    allow_cpu: AllowCpu = False,
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    learning_rate: LearningRate = None,
    rank: Annotated[int | None, Option(help="The LoRA rank.")] = None,
    batch_essays: Annotated[int | None, Option(help="The most essays in a batch.")] = None,
    batch_tokens: Annotated[int | None, Option(help="The most tokens in a batch. A GPU wants thousands.")] = None,
    accumulation: Annotated[int | None, Option(help="Batches in a step.")] = None,
    max_tokens: Annotated[int | None, Option(help="Refuse essays longer than this, prompt included.")] = None,
    sample: Annotated[int | None, Option(help="Tune the model on only so many of the essays.")] = None,
    practice: Annotated[Path | None, Option(help="A table of essays on other tasks, to learn from too.")] = None,
    calibration_words: Annotated[int | None, Option(help="The most words of drafts to fit diction on.")] = None,
    save_every: SaveEvery = None,
    seed: Seed = None,
) -> None:
    """Fine-tune a writer. Run the same command again to resume."""
    _announce(swim.train_sft(**locals()))


@app.command()
def grpo(
    corpus: CorpusFolder,
    start: Annotated[str, Option("--from", help="A folder from `swim train sft`, or builtin.")],
    out: OutFolder,
    fold: Fold = 0,
    scorer: ScorerFolder = None,
    nf4: Nf4 = False,
    allow_cpu: AllowCpu = False,
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    learning_rate: LearningRate = None,
    generations: Annotated[int | None, Option(help="Essays written for each prompt.")] = None,
    accumulation: Annotated[int | None, Option(help="Prompts in a step.")] = None,
    beta: Annotated[float | None, Option(help="The weight of the KL term.")] = None,
    temperature: Annotated[float | None, Option(help="For the essays written in training.")] = None,
    max_prompt_tokens: Annotated[int | None, Option(help="Refuse prompts longer than this.")] = None,
    max_essay_tokens: Annotated[int | None, Option(help="A chat writer's longer essays earn nothing.")] = None,
    vllm: Annotated[str | None, Option(help="colocate or server: let vLLM write. Needs a GPU.")] = None,
    vllm_url: Annotated[str | None, Option(help="Where the server of --vllm server listens.")] = None,
    save_every: SaveEvery = None,
    seed: Seed = None,
) -> None:
    """Reward a writer for hitting its profiles under a scorer. Run the same command again to resume."""
    _announce(swim.train_grpo(**locals()))
