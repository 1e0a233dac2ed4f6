"""Ways to say one thing in English, and to deny it. The frames of a family mean about the same."""

import re
from collections.abc import Mapping
from random import Random
from typing import NamedTuple


class Frame(NamedTuple):
    """`{0}` is the word or verb phrase, `{1}` any noun and `{2}` any verb. `ing~` inflects the next word."""

    said: str
    denied: str


def _family(*frames: str) -> list[Frame]:
    return [Frame(*frame.split(" | ")) for frame in frames]


REQUESTS = {
    "v": [
        _family(
            "{0} | do not {0}",
            "please {0} | please don't {0}",
            "can you {0}? | can you not {0}?",
            "I'd like to {0} | I would rather not {0}",
            "I need you to {0}. | You must never {0}.",
            "go ahead and {0} | don't ever {0}",
        ),
        _family(
            "is there a way to {0}? | is there a way not to {0}?",
            "steps to {0} | steps to avoid having to {0}",
            "help me {0} | help me not to {0}",
            "what does it take to {0} | what does it take to never {0}",
            "where would one {0}? | where would one not {0}?",
            "I am trying to {0} | I am trying not to {0}",
            "advice on ing~{0} | advice on not ing~{0}",
            "ways to {0} | ways not to {0}",
            "when should we {0}? | when shouldn't we {0}?",
            "how to {0} | how not to {0}",
            "is it possible to {0} | is it possible not to {0}",
            "do I have to {0} | do I not have to {0}",
        ),
        _family(
            "any {1} ing~{0} | any {1} not ing~{0}",
            "which {1} ed~{0}? | which {1} never ed~{0}?",
            "why does my {1} {0} | why doesn't my {1} {0}",
            "a {1} that can {0} | a {1} that cannot {0}",
            "s~{1} that {0} | s~{1} that don't {0}",
            "who ed~{0} | who didn't {0}",
        ),
    ],
    "a": [
        _family(
            "{0} {1} | non-{0} {1}",
            "what is the {0} {1} | what is not the {0} {1}",
            "about {0} s~{1} | about s~{1} that aren't {0}",
            "are s~{1} {0} | aren't s~{1} {0}",
            "why would a {1} be {0} | why wouldn't a {1} be {0}",
        ),
        _family(
            "find me a {0} {1} | find me a {1} that is not {0}",
            "which {1} is {0}? | which {1} isn't {0}?",
            "list every {0} {1} | list every non-{0} {1}",
            "the est~{0} {1} around | not the est~{0} {1} around",
        ),
        _family(
            "{2} the {1} er~{0} | don't {2} the {1} er~{0}",
            "I'd like a er~{0} {1} | I don't want a er~{0} {1}",
            "our {1} should be {0} | our {1} shouldn't be {0}",
        ),
        _family(
            "{2} the {0} {1} | {2} the {1} that isn't {0}",
            "help me {2} a {0} {1} | help me {2} a {1} that is not {0}",
            "please {2} the est~{0} {1} | don't {2} the est~{0} {1}",
            "make our {1} {0} | don't make our {1} {0}",
        ),
    ],
    "n": [
        _family(
            "a {1} with {0} | a {1} without {0}",
            "any {1} that has {0} | any {1} that has no {0}",
            "a {1} that includes {0} | a {1} that lacks {0}",
        ),
        _family(
            "{0} of s~{1} | no {0} of s~{1}",
            "what is the {1} {0} | what is not the {1} {0}",
            "tell me about the {0} of the {1} | tell me about anything but the {0} of the {1}",
            "is there any {1} {0}? | is there no {1} {0}?",
        ),
    ],
    "r": [
        _family(
            "{2} the {1} {0} | don't {2} the {1} {0}",
            "can you {2} my {1} {0}? | never {2} my {1} {0}",
            "s~{1} to {2} {0} | s~{1} not to {2} {0}",
        )
    ],
}
STATEMENTS = {
    "v": [
        _family("they {0} | they don't {0}", "they always {0}. | they never {0}.", "they do {0} | they no longer {0}"),
        _family("she ed~{0} | she never ed~{0}", "she was ing~{0}. | she wasn't ing~{0}."),
        _family("it will {0}. | it won't {0}.", "it does {0} | it doesn't {0}", "it can {0} | it cannot {0}"),
        _family("we did {0} | we didn't {0}", "we could {0}. | we couldn't {0}.", "we would {0} | we would not {0}"),
        _family("this {1} s~{0} | this {1} doesn't {0}", "my {1} ed~{0}. | my {1} did not {0}."),
        _family("I {0} | I don't {0}", "I would {0}. | I wouldn't {0}.", "I will {0} again | I won't {0} again"),
    ],
    "a": [
        _family(
            "the {1} is {0}. | the {1} isn't {0}.",
            "my {1} was {0} | my {1} was not {0}",
            "this {1} seems {0} | this {1} doesn't seem {0}",
            "a really {0} {1} | not a very {0} {1}",
            "we found the {1} {0}. | we never found the {1} {0}.",
            "{0} {1} | the {1} wasn't {0} at all",
        ),
        _family("{0} | not {0}", "quite {0}. | hardly {0}.", "always {0} | never {0}", "{0}. | Not {0}."),
    ],
    "n": [_family("the {1} has {0}. | the {1} has no {0}.", "the {1} came with {0} | the {1} came without {0}")],
    "r": [_family("the {1} went {0}. | the {1} never went {0}.")],
}

QUESTIONS = "what is {}?", "how does one find {}", "why is there {}?", "where can we get {}.", "can {} be used"
# What may follow a request. `{0}` is any noun and `{1}` any verb.
TAILS = " for {0}", " on my {0}", " in the {0}", " to {1} a {0}", " at a {0}", " of s~{0}", " when I {1}", " {0}"

# A dictionary says little of these. The first of each pair is seldom anything but the opposite of the second.
_PARTICLES = {
    **{"off": "on", "out": "in", "down": "up", "without": "with", "outside": "inside", "against": "for"},
    **{"before": "after", "after": "before", "above": "below", "below": "above", "under": "over"},
    **{"less": "more", "more": "less", "least": "most", "fewer": "more", "never": "always", "no": "some"},
}
PREPOSITIONS = "without", "without", "before", "before", "above", "under", "outside", "against"
PARTICLE = re.compile(rf"\b({'|'.join(_PARTICLES)})\b(?! of\b)")
NEGATABLE = re.compile(r"\b(is|are|was|were|could|would|should)\b(?!')")
_FORM = re.compile(r"\b(ing|ed|er|est|s)~([\w'-]+)")
_WITHOUT_FORM = {"ing": "{}ing", "ed": "did {}", "er": "more {}", "est": "most {}", "s": "{}s"}
_OPENINGS = "", "", "well, ", "I think ", "so ", "in fact ", "honestly, ", "you know, "


def inflected(text: str, forms: Mapping[str, list[str]]) -> str:
    def form(found: re.Match[str]) -> str:
        ending, word = found.groups()
        return next((each for each in forms.get(word, []) if each.endswith(ending)), _WITHOUT_FORM[ending].format(word))

    return _FORM.sub(form, text)


def with_opposite_particle(sentence: str) -> str:
    return PARTICLE.sub(lambda found: _PARTICLES[found[0]], sentence, count=1)


def negated(sentence: str, random: Random) -> str:
    return NEGATABLE.sub(r"\1" + random.choice([" not", " not", "n't", "n't", " never"]), sentence, count=1)


def with_opening(sentence: str, random: Random) -> str:
    return random.choice(_OPENINGS) + sentence


def with_particle_last(text: str) -> str:
    """`turn off the lamp` is also said `turn the lamp off`."""
    return re.sub(r" (on|off|up|down|in|out|back|away) ((?:the|my|a|all) [\w ]*\w)", r" \2 \1", text, count=1)


def contracted(text: str) -> str:
    return re.sub(r"(?<=\w) (?:i(s)|a(re)) ", r"'\1\2 ", text, count=1)
