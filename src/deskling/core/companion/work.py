"""What a session was seen to do, for its receipt and for the skills."""

import posixpath
from typing import Literal

from msgspec.structs import replace

from deskling.core import events as e
from deskling.core.session import Call, Session, Work
from deskling.core.text import duration
from deskling.core.views import Receipt
from deskling.core.words import marked, tr

# With no edit seen, with the last edit before the tests, and with an edit since.
TESTS = {
    "passed": (
        marked("tests passed"),
        marked("tests passed after the last edit"),
        marked("tests passed, but before the last edit"),
    ),
    "failed": (
        marked("tests failed"),
        marked("tests failed after the last edit"),
        marked("tests failed, but before the last edit"),
    ),
    "ran": (
        marked("tests ran, result unseen"),
        marked("tests ran, result unseen after the last edit"),
        marked("tests ran, result unseen, but before the last edit"),
    ),
    "unclear": (
        marked("tests or a step before failed"),
        marked("tests or a step before failed after the last edit"),
        marked("tests or a step before failed, but before the last edit"),
    ),
}
GLANCES = {
    "passed": marked("tests passed"),
    "failed": marked("tests FAILED"),
    "unclear": marked("checks FAILED"),
}
MOST_FILES = 200
MOST_COMMANDS = 20
Outcome = Literal["finished", "green", "commit"]


def tracked(before: Session, s: Session, event: e.SessionEvent, now: float) -> tuple[Session, Outcome | None]:
    work = s.work
    if s.turn == "running" and (before.turn != "running" or before.turn_id != s.turn_id):
        prompt = isinstance(event, e.PromptSubmitted)
        # A turn that a background task's end starts is more of the same job.
        if not before.tasks or (isinstance(event, e.PromptSubmitted) and event.typed):
            work = Work(
                now if prompt else 0,
                counted=work.counted,
                red=work.red,
                touched=work.touched,
                disturbed=work.disturbed,
            )
    outcome: Outcome | None = None
    # A tool that was cut short with its turn has not gone well, whatever its end says.
    cut_short = s.turn in ("interrupted", "failed")
    if isinstance(event, e.ToolEnded) and not cut_short and event.call.id not in work.counted:
        # An end may be told by two sources, in any order, of which only one knows what the call did.
        told = (event.call, *(call for call in before.calls if call.id == event.call.id))
        if call := next((call for call in told if call.command or call.edits), None):
            work, outcome = _ended(s, work, call, event.failed, now)
            work = replace(work, counted=(*work.counted, call.id)[-MOST_COMMANDS:]) if call.id else work
    if isinstance(event, e.TurnEnded) and event.last_line and s.turn == "ended":
        work = replace(work, last_line=event.last_line)
    if s.turn == "ended" and s.has_result and not (before.turn == "ended" and not before.delegated):
        outcome = "finished"
    return (s if work == s.work else replace(s, work=work)), outcome


def _ended(s: Session, work: Work, call: Call, failed: bool, now: float) -> tuple[Work, Outcome | None]:
    if call.command:
        failing = {command: times for command, times in work.failing.items() if command != call.command}
        failing |= {call.command: work.failing.get(call.command, 0) + 1} if failed else {}
        work = replace(work, failing=dict(list(failing.items())[-MOST_COMMANDS:]))
    if call.edits and not failed:
        paths = [s.located(path) for path in call.edits]
        touched = {path: at for path, at in work.touched.items() if path not in paths} | dict.fromkeys(
            paths, now
        )
        files = tuple(dict.fromkeys((*work.files, *paths)))[:MOST_FILES]
        work = replace(
            work, files=files, touched=dict(list(touched.items())[-MOST_FILES:]), edited_since=True
        )
    match call.deed:
        case "last_test" if failed:
            return replace(work, tests="unclear", edited_since=False), None
        case "test" | "last_test":
            turned = work.red and not failed
            work = replace(work, tests="failed" if failed else "passed", edited_since=False, red=failed)
            return work, "green" if turned else None
        case "unread_test":
            return replace(work, tests="ran", edited_since=False), None
        case "disturb" if not failed:
            return replace(work, disturbed=now), None
        case "commit" if not failed:
            return work, "commit"
    return work, None


def receipt(s: Session, private: bool) -> Receipt | None:
    if s.turn != "ended" or s.state not in ("done", "background"):
        return None
    work, root = s.work, s.located(".") + "/"
    files = tuple(path.removeprefix(root) for path in work.files)
    seconds = max(0, s.turn_at - work.began) if work.began else None
    return Receipt(seconds, files, work.tests, work.edited_since, "" if private else work.last_line)


def words(receipt: Receipt) -> str:
    """Such as "tests passed after the last edit · edited a.py, b.py · took 3 min"."""
    tests = tr("no test run seen")
    if receipt.tests:
        tests = tr(TESTS[receipt.tests][1 + receipt.edited_since if receipt.files else 0])
    took = (
        tr("start not seen") if receipt.seconds is None else tr("took {time}", time=duration(receipt.seconds))
    )
    return " · ".join([tests, _edited(receipt.files), took])


def _edited(files: tuple[str, ...]) -> str:
    names = ", ".join(map(posixpath.basename, files))
    if len(names) <= 40:
        return tr("edited {names}", names=names) if files else tr("no edits seen")
    return tr("edited 1 file") if len(files) == 1 else tr("edited {n} files", n=len(files))


def glance(receipt: Receipt) -> str:
    """The one thing to know before trusting it, if anything was seen."""
    if (n := len(receipt.files)) and (not receipt.tests or receipt.edited_since):
        return tr("1 file, no test seen") if n == 1 else tr("{n} files, no test seen", n=n)
    return tr(GLANCES[receipt.tests]) if receipt.tests in GLANCES else ""
