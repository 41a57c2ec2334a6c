"""Write the essay that a student with a given proficiency profile would write."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from swim.builtin import builtin_tasks as tasks
from swim.errors import SwimError
from swim.essay import Essay
from swim.general import general_task
from swim.task import Task

if TYPE_CHECKING:
    from swim.api.audit import audit
    from swim.api.augment import augment
    from swim.api.corpora import import_asap, import_table
    from swim.api.evaluation import evaluate
    from swim.api.packet import mark, packet
    from swim.api.revise import revise
    from swim.api.scoring import score
    from swim.api.study import run
    from swim.api.tasks import new_task
    from swim.api.training import train_grpo, train_scorer, train_sft
    from swim.api.writing import merge, write
    from swim.task_files import read_task
    from swim.web.server import serve
    from swim.writing.loop import WritingFailed

# Loaded on first use, so that `import swim` brings in no model library.
_HOMES = {
    "WritingFailed": "writing.loop",
    "audit": "api.audit",
    "augment": "api.augment",
    "evaluate": "api.evaluation",
    "import_asap": "api.corpora",
    "import_table": "api.corpora",
    "mark": "api.packet",
    "merge": "api.writing",
    "new_task": "api.tasks",
    "packet": "api.packet",
    "read_task": "task_files",
    "revise": "api.revise",
    "run": "api.study",
    "score": "api.scoring",
    "serve": "web.server",
    "train_grpo": "api.training",
    "train_scorer": "api.training",
    "train_sft": "api.training",
    "write": "api.writing",
}
__all__ = [
    "Essay",
    "SwimError",
    "Task",
    "WritingFailed",
    "audit",
    "augment",
    "evaluate",
    "general_task",
    "import_asap",
    "import_table",
    "mark",
    "merge",
    "new_task",
    "packet",
    "read_task",
    "revise",
    "run",
    "score",
    "serve",
    "tasks",
    "train_grpo",
    "train_scorer",
    "train_sft",
    "write",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'swim' has no attribute '{name}'")
    return getattr(import_module(f"swim.{_HOMES[name]}"), name)
