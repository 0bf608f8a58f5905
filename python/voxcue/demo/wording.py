"""Sentences from a small grammar, in each speaker's own habits of wording."""

import re
import tomllib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

GRAMMARS = Path(__file__).with_name("grammars.toml")
HABITS = ("opener", "closer", "very", "link")  # a speaker keeps to one or two of each


class Wording:
    """One speaker's taste among the choices of a language's grammar."""

    def __init__(self, language: str, random: Generator) -> None:
        self._choices = grammar(language)
        self._taste = {
            name: random.dirichlet(np.full(len(choices), 0.06 if name in HABITS else 1.0))
            for name, choices in self._choices.items()
        }

    def say(self, random: Generator, name: str = "sentence") -> str:
        phrase = str(random.choice(self._choices[name], p=self._taste[name]))
        return re.sub(r"\{(\w+)\}", lambda match: self.say(random, match[1]), phrase)


@cache
def grammar(language: str) -> dict[str, list[str]]:
    rules = tomllib.loads(GRAMMARS.read_text(encoding="utf-8"))[language]
    return {name: rule.split() if isinstance(rule, str) else rule for name, rule in rules.items()}


def faltering(sentence: str, accent: float, random: Generator) -> str:
    """As a learner says it: the stronger the accent, the more pauses and the fewer articles."""
    words = [w for w in sentence.split() if w not in ("a", "the") or random.random() > accent / 2]
    return " ".join(word + "," * (random.random() < accent / 8) for word in words)
