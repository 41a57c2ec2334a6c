"""Made-up rated essays as a school might keep them, in English and in Portuguese."""

import csv
import random

ENGLISH = (
    ["My cousin", "The new student", "Our teacher", "Zoë", "Everyone in my class"],
    ["likes the café", "walks to school", "reads at night", "plays outside", "helps at home", "studies “hard”"],
    ["because it’s quiet", "when there is time", "with a friend; or alone", "and feels better", "every week"],
)
PORTUGUESE = (
    ["A minha irmã", "O professor de história", "A Sra. Conceição", "Cada aluno da turma", "O meu avô"],
    [
        "gosta da escola",
        "lê à noite",
        "não tem tempo",
        "está sempre em casa",
        "faz a lição",
        "vai ao coração da cidade",
    ],
    ["porque é mais fácil", "quando há sol", "com os amigos", "e também ajuda a família", "depois do almoço"],
)
HEADER = ["Id", "Prompt", "Essay", "Gender", "Ideas", "Word Choice"]
FLAGS = ["--text", "essay", "--task-column", "prompt", "--traits", "Ideas,Word Choice"]


def essay_text(parts, share, rng):
    """Two paragraphs, longer the higher `share` is."""
    sentences = [" ".join(map(rng.choice, parts)) + "." for _ in range(3 + round(8 * share))]
    return f"{' '.join(sentences[:2])}\n\n{' '.join(sentences[2:])}"


def rows(count=60, prompts=("Describe a good week.", "Should homework be shorter?"), parts=ENGLISH, seed=0):
    """Under `HEADER`. Ideas runs from 1 to 5 in half steps, and Word Choice from 0 to 3. There is no Overall."""
    rng, made = random.Random(seed), []
    for number in range(count):
        share = (number * 0.618) % 1
        text, prompt = essay_text(parts, share, rng), prompts[number % len(prompts)]
        made.append([f"s{number}", prompt, text, "undisclosed", 1 + round(8 * share) / 2, round(3 * share)])
    return made


def save_table(path, lines, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(lines)
    return path
