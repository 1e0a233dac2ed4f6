"""The one shape that every benchmark takes, whatever its task and its file."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self, get_args

TextTask = Literal["sentences", "linking", "choice", "retrieval"]
Task = Literal["similarity", "graded entailment", "direction", "detection", "classification", "analogy"] | TextTask


class Entry(NamedTuple):
    """A word and its accepted answers, as in BATS."""

    word: str
    answers: list[str]

    @classmethod
    def of(cls, word: str, answers: str) -> Self:
        """From answers that are parted by slashes."""
        return cls(word, [answer.strip() for answer in answers.split("/") if answer.strip()])


@dataclass
class Dataset:
    name: str
    task: Task
    pairs: list[tuple[str, str]] = field(default_factory=list)
    gold: list[Any] = field(default_factory=list)  # for a choice, the wrong answers to each pair's first text
    training_size: int = 0  # the first pairs train a classifier; 0 means cross-validation
    categories: dict[str, list[Entry]] = field(default_factory=dict)  # every two entries make a question
    questions: list[tuple[str, str, Entry]] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)  # to search, besides those in the pairs

    def _answer_pairs(self) -> list[tuple[str, str]]:
        entries = [entry for each in self.categories.values() for entry in each] + [q[2] for q in self.questions]
        return [(entry.word, answer) for entry in entries for answer in entry.answers]

    @property
    def is_of_texts(self) -> bool:
        return self.task in get_args(TextTask)

    def test_pairs(self) -> list[tuple[str, str]]:
        return self.pairs[self.training_size :] + self._answer_pairs()

    def words(self) -> list[str]:
        if self.is_of_texts:
            return []
        pairs = [*self.pairs, *self._answer_pairs(), *(question[:2] for question in self.questions)]
        return [word for pair in pairs for word in pair]
