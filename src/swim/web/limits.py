"""What one request may ask for, and what the server holds at once."""

from dataclasses import dataclass

from swim.essay import MAX_ESSAY_CHARACTERS
from swim.task import MAX_PASSAGE_CHARACTERS, MAX_PROMPT_CHARACTERS


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 2_000_000
    prompt_characters: int = MAX_PROMPT_CHARACTERS
    passage_characters: int = MAX_PASSAGE_CHARACTERS
    essay_characters: int = MAX_ESSAY_CHARACTERS
    texts_to_score: int = 200
    essays_a_job: int = 500
    essays_a_small_job: int = 4
    small_jobs: int = 32
    large_jobs: int = 4
    stored_essays: int = 5_000
    kept_seconds: int = 600


LIMITS = Limits()
