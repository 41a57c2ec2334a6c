"""Articles, number, possessives, pronouns and comparison."""

import re

from swim.text.checker.lexicon import ARTICLE, CLAUSE_START, OBJECT, POSSESSIVE, SUBJECT
from swim.text.checker.phrases import Phrases
from swim.text.checker.tokens import Word

_PLURAL = "NNS&<plural>|people|children|men|women&!series|species|means|news|ways|sports|lens|savings|thanks|kids"
_PHRASE_ENDS = "!NN|NNS|NNP|POS|HYPH|JJ|CC|VBG|'"
_COUNTABLE = (
    "computer|book|person|friend|student|teacher|parent|kid|child|job|car|house|idea|problem|reason|question|thing|"
    "example|game|movie|phone|dog|cat|letter|website|mistake|decision|goal|project|chance|hour|minute|building|story|"
    "test|library|store|city|country|song|picture|opportunity|activity|benefit|skill|obstacle|magazine|word|day|way|"
    "year|place|week|month|apple|boy|girl|brother|sister|lesson|answer|rule|bike|ticket|tree|animal"
)
_NEEDS_NO_ARTICLE = "day|way|year|place|week|month|reason|example|question|chance|opportunity|benefit|skill|word"
_PERSONS = (
    "peoples|childrens|mens|womens|someones|everyones|somebodys|anyones|persons|friends|parents|moms|dads|mothers|"
    "fathers|brothers|sisters|grandmas|cousins|authors|teachers|childs|cyclists|narrators|todays|neighbors|uncles|aunts"
)
_VOWEL_SOUND = re.compile(r"(?!eu|ewe|one\b|once|uni(?!m|n|d)|u[bkrstv][aeiou])[aeiou]|hour|honest|hono|heir")

PHRASES: Phrases = {
    "noun_number": [
        f"a|an|another|every|each&DT [{_PLURAL}] {_PHRASE_ENDS}",
        f"a|an JJ&!few|many|couple|good|great|little|dozen|hundred [{_PLURAL}] {_PHRASE_ENDS}",
        f"[this&:det] {_PLURAL} {_PHRASE_ENDS}",
        f"these|those&:det [NN&!<plural>|<unknown>|<ing>|fish|kind] {_PHRASE_ENDS}",
        f"many|several|few|both|two|three|four|five|ten [{_COUNTABLE}|time] {_PHRASE_ENDS}&!old",
        f"many|several|few JJ [{_COUNTABLE}] {_PHRASE_ENDS}",
        f"lot|lots|alot of [{_COUNTABLE}&!skill|opportunity|activity|benefit] {_PHRASE_ENDS}",
        f"one of the|{POSSESSIVE}|his|her [{_COUNTABLE}] {_PHRASE_ENDS}",
        f"one of the|{POSSESSIVE}|his|her JJ|JJS [{_COUNTABLE}] {_PHRASE_ENDS}",
        f"!how|as|that [much] {_PLURAL} {_PHRASE_ENDS}",
        "[informations|advices|homeworks|furnitures|equipments|knowledges|stuffs|luggages]",
        "[childrens|mens|womens|childs|feets|teeths|mans] !NN|NNS|JJ",
        f"[many|a|an] information|advice|homework|money|furniture {_PHRASE_ENDS}",
    ],
    "double_determiner": [f"[{ARTICLE}&DT {POSSESSIVE}|his]", "[the a|an]", "[a|an&DT the]", f"[{POSSESSIVE} the]"],
    "possessive": [
        f"[{_PERSONS}&:compound|:poss|:nmod] NN|NNS&!<unknown>",
        "[peoples|childrens|someones|everyones|somebodys|anyones|todays|elses] NN|NNS|JJ",
        "[NN&!one|everyone|else 's] are|were|have",
        f"many|several|few|these|those|two|three [NN 's] {_PHRASE_ENDS}&!<base>",
    ],
    "pronoun_case": [
        f"{CLAUSE_START} [me|him|her|them] and PRP$ NN|NNS VBD|VBP|MD",
        f"{CLAUSE_START} [me|him|her|them] and PRP$ JJ|NN NN|NNS|NNP VBD|VBP|MD",
        f"{CLAUSE_START} [me|him|her|them] and NNP|PRP VBD|VBP|MD",
        f"{CLAUSE_START} PRP$ NN|NNS and [me|him] VBD|VBP|MD",
        f"{CLAUSE_START} NNP and [me|him] VBD|VBP|MD",
        f"{CLAUSE_START} [{OBJECT}] is|are|was|were|am|have|has|MD",
        "between|with|to NNP|PRP and [i|he|she] !VBD|VBP|VBZ|MD|RB|VB",
        "with|to|for|between PRP$ NN|NNS and [i] .",
        f"with|to|at|from [{SUBJECT}] .|,",
        f"IN|{CLAUSE_START} [them] things|people|kids|books|guys",
        "[hisself|theirselves|theirself|themselfs|ourselfs|yourselfs]",
    ],
    "comparison": [
        "[more|most&RBR|RBS JJR|JJS&!more|less|most|older|younger] !NNS",
        "[more better|easier|faster|harder|worse|happier|smarter|stronger|safer]",
        "[more good|bad|easy|big|fast|hard|happy|smart|strong|small|old|young] than|.|,|to|for",
        "[gooder|badder|bestest|worser|funner|funnest]",
    ],
}


def a_or_an(article: Word) -> Word | None:
    if article.lower not in ("a", "an"):
        return None
    noun = article.after
    is_a_grade = article.text == "A" and article.before.fits("!<edge>|.|_SP|``")
    if is_a_grade or len(noun.text) < 3 or noun.text[1].isupper() or not noun.text.isalpha():
        return None
    if not noun.fits("NN|NNS|NNP|JJ|JJR|RB|VBN|VBG&!<unknown>|herb|historic|historical"):
        return None
    return article if bool(_VOWEL_SOUND.match(noun.lower)) != (article.lower == "an") else None


def missing_article(noun: Word) -> Word | None:
    if noun.tag != "NN" or not noun.fits(f"{_COUNTABLE}&:dobj|:attr&!{_NEEDS_NO_ARTICLE}"):
        return None
    if noun.child(":det|:poss|:nummod|:conj|:compound|:nmod") or not noun.after.fits(_PHRASE_ENDS):
        return None
    return noun if noun.leftmost().before is noun.head and not noun.child("there|one") else None


def doubled_word(word: Word) -> Word | None:
    if word.lower != word.before.lower or not word.text.islower():
        return None
    meant = "had|that|is|do|her|you|it|in|on|so|no|ha|very|really|many|blah|bye|long|far|way|much|UH|RB|JJ|NNP"
    return word if word.text.isalpha() and not word.fits(meant) else None


RULES = (a_or_an, missing_article, doubled_word)
