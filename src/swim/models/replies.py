"""Telling an essay from the other things that a chat model says."""

import re

from swim.models.protocol import Reply

_THINKING = re.compile(r"\A\s*(?:<think>)?.*?</think>", re.DOTALL)
_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay)[,.!] )?here(?:['’]s| is) [^\n]{0,80}\b(?:essay|response)\b[^\n]{0,120}:\n",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"(?:(?:I['’]m sorry|I am sorry|sorry|I apologi[sz]e)[,.] (?:but )?)?"
    r"I(?: can['’]t| cannot| won['’]t|(?: am|['’]m) (?:unable|not able) to) "
    r"(?:assist|comply|fulfil+|help (?:you )?with|(?:write|provide|create|produce) (?:that|this|such|an essay))\b",
    re.IGNORECASE,
)
_LONGEST_REFUSAL_WORDS = 120


def essay_in(reply: Reply) -> Reply:
    """The reply without thinking and preamble. Many models refuse in plain words, with no flag from their server."""
    if reply.failure:
        return reply
    text = _PREAMBLE.sub("", _THINKING.sub("", reply.text).strip()).strip()
    if not text or text.startswith("<think>"):
        return Reply(failure="empty")
    if _REFUSAL.match(text) and len(text.split()) <= _LONGEST_REFUSAL_WORDS:
        return Reply(failure="refused")
    return Reply(text)
