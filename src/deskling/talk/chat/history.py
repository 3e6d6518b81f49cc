"""What the user and the pet have said to each other."""

from collections.abc import Sequence
from contextlib import suppress

from deskling.home import Home
from deskling.talk.chat import files
from deskling.talk.chat.messages import Message

FILE = "chat.json"
MOST_MESSAGES = 200
MOST_RECALLED, LONGEST_RECALL = 12, 6000  # messages and characters, so that a small local model has room


class History(files.Stored, frozen=True):
    messages: tuple[Message, ...] = ()


def load(home: Home) -> tuple[Message, ...]:
    return files.load(home.data / FILE, History).messages


def add(home: Home, *messages: Message) -> None:
    files.save(home.data / FILE, History(messages=(*load(home), *messages)[-MOST_MESSAGES:]))


def clear(home: Home) -> None:
    with suppress(files.Damaged):
        load(home)  # a newer version's file is refused
    files.save(home.data / FILE, None)


def recalled(messages: Sequence[Message]) -> list[Message]:
    """The end of the history, for a model. Endpoints want it to begin with the user."""
    recent = list(messages[-MOST_RECALLED:])
    while recent and (recent[0].role != "user" or sum(len(m.text) for m in recent) > LONGEST_RECALL):
        del recent[0]
    return recent
