"""The database's format. Its version is `PRAGMA user_version`: the number of these that have run.

A released migration is never edited. Sessions, pets and events are stored as the JSON of their structs
in `core`, so a field may be added there with a default, while renaming one takes a migration.
"""

MIGRATIONS = (
    """
    CREATE TABLE sessions (key TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE kept (name TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE journal (seq INTEGER PRIMARY KEY, at REAL NOT NULL, session TEXT, json TEXT NOT NULL);
    CREATE TABLE messages (
        id TEXT NOT NULL UNIQUE,
        session TEXT NOT NULL,
        input INTEGER NOT NULL,
        output INTEGER NOT NULL,
        cache_read INTEGER NOT NULL,
        cache_write INTEGER NOT NULL,
        counted REAL NOT NULL
    );
    CREATE INDEX messages_by_session ON messages (session);
    CREATE TABLE tally (earned INTEGER NOT NULL, forgotten REAL NOT NULL);
    INSERT INTO tally VALUES (0, 0);
    CREATE TRIGGER earn AFTER INSERT ON messages
        BEGIN UPDATE tally SET earned = earned + new.output; END;
    CREATE TRIGGER earn_more AFTER UPDATE OF output ON messages WHEN new.output > old.output
        BEGIN UPDATE tally SET earned = earned + new.output - old.output; END;
    CREATE TRIGGER forget AFTER DELETE ON messages
        BEGIN UPDATE tally SET forgotten = max(forgotten, old.counted); END;
    """,
    """
    CREATE TABLE history (at REAL NOT NULL, by_user INTEGER NOT NULL, json TEXT NOT NULL);
    CREATE INDEX history_by_time ON history (at);
    CREATE INDEX journal_by_session ON journal (session);
    """,
)
