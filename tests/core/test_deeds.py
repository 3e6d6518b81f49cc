import pytest

from deskling.core.shield import deed

DEEDS = {
    "test": r"""
pytest -x tests > log 2>&1
cd api && A=1 uv run --with x python -m pytest
python3 -m unittest discover
set -o pipefail; pytest | tail
set -e; pytest; echo done
pytest && echo passed
bash -lc 'npm run test:unit'
pnpm --filter web test
npx vitest run
timeout 60 cargo test
go test ./...
make -C api -j4 test
./gradlew :app:test
mvn -q clean verify
bundle exec rspec
git stash list; (tox)
""",
    "unread_test": r"""
pytest 2>&1 | tail
pytest; echo done
pytest || true
pytest && git push
pytest a; pytest b
pytest &
! pytest
true || pytest
echo $(pytest)
if pytest; then echo ok; fi
set -e; pytest && echo ok; echo done
""",
    "commit": r"""
git add . && git commit -nm "git stash"
pytest && git -C x commit -m a && git push
git commit -m "$(cat <<'E'⏎Fix it⏎E⏎)"
""",
    "disturb": r"""
git stash && pytest; git stash pop
git reset --hard
git reset HEAD~1
git checkout main
git checkout -b new origin/main
git switch -
git clean -fd
git pull --rebase
git commit -m a && git rebase main
""",
    "": r"""
echo pytest
pip install pytest
pytest --collect-only
tox -e lint
test -f a
git commit -m a; git status
git commit --dry-run
git stash list
git checkout -b new
git switch -c new
git reset src/a.py
git reset HEAD -- a
git clean -n
ssh prod git checkout main
""",
}
CASES = [
    (row.replace("⏎", "\n"), kind) for kind, table in DEEDS.items() for row in table.strip().splitlines()
]


@pytest.mark.parametrize(("line", "kind"), CASES)
def test_a_deed_claims_only_what_the_exit_status_can_tell(line, kind):
    assert deed(line) == kind


def test_a_deed_does_not_vouch_for_a_line_whose_end_it_did_not_read():
    assert deed("pytest" + " a" * 10_000 + " | tail") == "unread_test"
