"""What the side-by-side benchmarks run in child processes, so that each side has its own start-up and peak memory.

A job for an engine is a `context` that one task's essays share, a `prompt`, and the number of `tokens` to write.
"""

SAMPLING = {"temperature": 0.85, "top_k": 40}
SEED = 2027
