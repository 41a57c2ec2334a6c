"""Where one fold of a study keeps its stages, and what the names in a recipe stand for there."""

from dataclasses import dataclass
from pathlib import Path

from swim import builtin
from swim.corpus.store import Corpus
from swim.errors import unknown
from swim.study.recipe import Recipe
from swim.writing.card import BUILTIN_NAME, writer_folder


@dataclass(frozen=True)
class Fold:
    number: int
    recipe: Recipe
    corpus: Corpus
    corpus_folder: Path
    out: Path

    @property
    def home(self) -> Path:
        return self.out / f"fold-{self.number}"

    def folder(self, group: str, name: str) -> Path:
        return self.home / group / name

    def scorer(self, name: object = None) -> Path:
        """A scorer of the recipe, the built-in one, or a folder. The verifier if none is named."""
        name = self.recipe.verifier if name is None else str(name)
        return builtin.SCORER if name == BUILTIN_NAME else self._made_or_given("scorer", name)

    def writer(self, name: object) -> Path:
        return writer_folder(BUILTIN_NAME) if name == BUILTIN_NAME else self._made_or_given("writer", str(name))

    def _made_or_given(self, kind: str, name: str) -> Path:
        made = getattr(self.recipe, f"{kind}s")
        if name in made:
            return self.folder(f"{kind}s", name)
        if not (Path(name) / f"{kind}.json").is_file():
            raise unknown(kind, name, [*made, BUILTIN_NAME, f"a {kind}'s folder"])
        return Path(name)
