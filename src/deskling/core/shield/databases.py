"""Statements that drop or empty what a database holds."""

import re
from collections.abc import Iterator

from deskling.core.shield.calls import Call
from deskling.core.shield.downloads import INTERPRETERS
from deskling.core.shield.paths import Surroundings
from deskling.core.text import one_line

SQL_CLIENTS = {"psql", "pgcli", "mysql", "mariadb", "mycli", "sqlite", "sqlite3", "duckdb", "sqlcmd"} | {
    *("clickhouse", "clickhouse-client", "cockroach", "cqlsh", "snowsql", "bq", "wrangler", "turso")
}
KINDS = ("table", "database", "schema", "keyspace", "column")
INERT = re.compile(r"'[^']*'|--\s[^\n]*|/\*[^*]*\*/")
EXECUTED = re.compile(r"""\.(?:execute|executescript|exec|query)\(\s*(['"`])(.{1,500}?)\1""")
NAME = r"(?P<name>[\w.$\"`\[\]-]++)"
EXISTING = rf"\s+(?:if\s+exists\s+)?{NAME}"
SQL = {
    **{rf"\bdrop\s+{kind}{EXISTING}": f"Drops the {kind} {{}}." for kind in KINDS},
    rf"\btruncate\s+(?:table\s+)?(?:only\s+)?{NAME}": "Deletes every row of {}.",
    rf"\bdelete\s+from\s+{NAME}\s*+(?:where\s+(?:1\s*=\s*1|true)\s*)?(?:;|$)": "Deletes every row of {}.",
}
MONGO = {
    r"\bdropDatabase\(": "Drops the database.",
    r"\b(?P<name>\w++)['\")]{0,2}\.drop\(": "Drops the collection {}.",
    r"\b(?P<name>\w++)\.(?:deleteMany|remove)\(\s*\{\s*\}": "Deletes every document in {}.",
}
REDIS = {r"(?m)^flush(?:all|db)\b": "Deletes every key in the database."}
DIALECTS = dict.fromkeys(SQL_CLIENTS, SQL) | {
    "mongo": MONGO,
    "mongosh": MONGO,
    "redis-cli": REDIS,
    "valkey-cli": REDIS,
}


def statements(call: Call, _: Surroundings) -> Iterator[str]:
    if call.name in INTERPRETERS:
        dialect, texts = SQL, [match[2] for match in EXECUTED.finditer(" ".join([*call.args, call.input()]))]
    elif call.name in DIALECTS:
        dialect = DIALECTS[call.name]
        texts = [*(re.sub(r"^-[ceQ]", "", arg) for arg in call.args), call.input()]
    else:
        return
    for text in texts:
        text = INERT.sub(" ", text) if dialect is SQL else text
        for pattern, sentence in dialect.items():
            for match in re.finditer(pattern, text, re.IGNORECASE):
                yield sentence.format(one_line(match.groupdict().get("name", "").strip('"`'), 60))
