"""What a shell line does that the pets care about."""

import re
from typing import Literal

from deskling.core.shield.calls import Call, Status
from deskling.core.shield.git import disturbs, invocation
from deskling.core.shield.options import options
from deskling.core.shield.syntax import TooInvolved
from deskling.core.shield.walk import Walk

Deed = Literal["", "test", "last_test", "unread_test", "commit", "disturb"]

LOOKED_AT = 20_000
SUITES = (
    r"pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|ava|rspec|ctest|phpunit|pest|bats|prove",
    r"gotestsum|(run[-_]?)?tests?\.sh|(bash|sh) (\S*/)?(run[-_]?)?tests?\.sh",
    r"(npm|pnpm|yarn|bun)( workspace \S+)?( run| run-script)? (t|tests?([:-]\S+)?|jest|vitest|mocha)",
    r"(go|dotnet|deno|swift|mix|dart|flutter|bazel|stack|cabal|meson|sbt|hatch|composer|playwright|ng) test",
    r"cargo( \+\S+)? (test|t|nextest run)|zig build test|cypress run|(turbo|nx|hatch)( run)? test",
    r"(g?make|just|task|rake|rails)( \S+)* (tests?([-_:]\S+)?|check|spec)",
    r"mvnw?( \S+)* (test|verify)|gradlew?( \S+)* (\S*:)?(test\w*|check)|xcodebuild( \S+)* test",
    r"(python (\S*/)?manage\.py|manage\.py|django-admin|php artisan) test",
)
SUITE = re.compile(rf"(?:{'|'.join(SUITES)})(?: |$)")
NOT_A_RUN = {"--help", "-h", "--version", "--collect-only", "--co", "--fixtures", "--no-run", "--dry-run"} | {
    *("--list", "-list", "--listTests", "--list-tests", "--show-only", "-DskipTests")
}
PREPARING = ("cd", "pushd", "source", ".", "export", "set", "echo")
VALUED = "--prefix --filter -F -C --cwd --dir --workspace -x"


def deed(line: str) -> Deed:
    try:
        walk = Walk(line[:LOOKED_AT])
    except TooInvolved:
        return ""
    local = [call for call in walk.calls if not call.host]
    if any(map(disturbs, local)):
        return "disturb"
    # What was cut off or misread may be what sets the exit status.
    whole = walk.understood and len(line) <= LOOKED_AT
    if whole and any(call.status and invocation(call)[0] == "commit" for call in local):
        return "commit"
    if not (statuses := [call.status for call in walk.calls if _runs_tests(call)]):
        return ""
    if not (whole and max(statuses) is Status.OWN and all(statuses)):
        return "unread_test"
    # After `lint && pytest`, success is the tests' but failure may not be.
    gated = any(
        call.status is Status.IMPLIED and call.name not in PREPARING and not _runs_tests(call)
        for call in walk.calls
    )
    return "last_test" if gated else "test"


def _runs_tests(call: Call) -> bool:
    if NOT_A_RUN.intersection(call.args) or (call.name == "make" and "-n" in call.args):
        return False
    if call.name in ("node", "tsx"):
        return "--test" in call.args
    given = options(
        call.args, VALUED + " -e -s" * (call.name in ("tox", "nox")) + " -w" * (call.name == "npm")
    )
    if re.fullmatch(r"lint|docs?|format|fmt|typ\w+|mypy|ruff|flake8", given.value("-e -s")):
        return False
    return bool(SUITE.match(" ".join([call.name, *given.operands[:10]])))
