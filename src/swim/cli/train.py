"""`swim train`."""

from typing import Annotated

from typer import Option, Typer

import swim
from swim.cli.common import CorpusFolder, Fold, OutFolder, figure
from swim.progress import say

app = Typer(help="Train a scorer or a writer on a corpus.", no_args_is_help=True)

Base = Annotated[str | None, Option(help="The model to start from: a hub name or a folder.")]
Epochs = Annotated[float | None, Option(help="Passes over the essays.")]
MaxSteps = Annotated[int | None, Option(help="Train for this many steps, whatever --epochs says.")]
LearningRate = Annotated[float | None, Option(help="The peak learning rate.")]
SaveEvery = Annotated[int | None, Option(help="Steps between checkpoints.")]
Seed = Annotated[int | None, Option(help="Repeats a run.")]


@app.command()
def scorer(
    corpus: CorpusFolder,
    out: OutFolder,
    fold: Fold = 0,
    kind: Annotated[str, Option(help="fast, length, arts or encoder.")] = "fast",
    split: Annotated[str, Option(help="train, or dev for a judge that shares no essay with a writer.")] = "train",
    base: Base = None,
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    learning_rate: LearningRate = None,
    max_tokens: Annotated[int | None, Option(help="How many tokens of an essay arts reads; 512 in the paper.")] = None,
    save_every: SaveEvery = None,
    seed: Seed = None,
) -> None:
    """Train a scorer, and report its agreement with people on the test split. arts and encoder resume."""
    metrics = swim.train_scorer(
        corpus,
        out=out,
        fold=fold,
        kind=kind,
        split=split,
        base=base,
        epochs=epochs,
        max_steps=max_steps,
        learning_rate=learning_rate,
        max_tokens=max_tokens,
        save_every=save_every,
        seed=seed,
    )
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
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    learning_rate: LearningRate = None,
    rank: Annotated[int | None, Option(help="The LoRA rank.")] = None,
    max_tokens: Annotated[int | None, Option(help="Refuse essays longer than this, prompt included.")] = None,
    save_every: SaveEvery = None,
    seed: Seed = None,
) -> None:
    """Fine-tune a writer. Run the same command again to resume."""
    swim.train_sft(
        corpus,
        out=out,
        fold=fold,
        base=base,
        epochs=epochs,
        max_steps=max_steps,
        learning_rate=learning_rate,
        rank=rank,
        max_tokens=max_tokens,
        save_every=save_every,
        seed=seed,
    )
    print(f"Saved the writer in {out}. Use it with: swim write --model {out}")
