BEGIN TRANSACTION;
CREATE TABLE journal (seq INTEGER PRIMARY KEY, at REAL NOT NULL, session TEXT, json TEXT NOT NULL);
INSERT INTO "journal" VALUES(1,1.79822836300671625138e+09,NULL,'{"type":"HubStarted","looks":["axolotl","blob","cactus","capybara","cat","chonk","dragon","duck","ghost","goose","mushroom","octopus","owl","penguin","rabbit","robot","snail","turtle"]}');
INSERT INTO "journal" VALUES(2,1.79822836304939556121e+09,NULL,'{"type":"Introduced","origin":{"agent":"claude","id":"a","public":false,"project":{"folder":"/home/user/project","name":"project","branch":"","worktree":""},"terminal":{"pid":0,"tmux_socket":"","tmux_pane":"","window":0},"born":0,"headless":false,"transcript":""},"revives":true}');
INSERT INTO "journal" VALUES(3,1.79822836304968142508e+09,'claude:a','{"type":"PromptSubmitted","session":"claude:a","text":"Start the server"}');
INSERT INTO "journal" VALUES(4,1.79822836305136752122e+09,'claude:a','{"type":"TurnEnded","session":"claude:a","tasks":[{"id":"b1","kind":"shell","finished":false}]}');
INSERT INTO "journal" VALUES(5,1.79822836305265569686e+09,NULL,'{"type":"Renamed","pet":"buddy","name":"Biscuit"}');
INSERT INTO "journal" VALUES(6,1.79822836305372142791e+09,NULL,'{"type":"Introduced","origin":{"agent":"claude","id":"b","public":false,"project":{"folder":"/home/user/shop","name":"shop","branch":"","worktree":""},"terminal":{"pid":0,"tmux_socket":"","tmux_pane":"","window":0},"born":0,"headless":false,"transcript":""},"revives":true}');
INSERT INTO "journal" VALUES(7,1.79822836305390810962e+09,'claude:b','{"type":"PromptSubmitted","session":"claude:b","text":"Publish the site"}');
INSERT INTO "journal" VALUES(8,1.79822836305684638025e+09,'claude:b','{"type":"RequestOpened","session":"claude:b","request":"eb265b0a0fea37a3","kind":"permission","tool":"Bash","fingerprint":"d12735a933bcd407"}');
CREATE TABLE kept (name TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "kept" VALUES('first_run','1798228363.0067163');
INSERT INTO "kept" VALUES('pets','{"buddy":{"id":"buddy","look":"","name":"Biscuit","closed":false,"snoozed_until":null,"vacancy":null},"pet1":{"id":"pet1","look":"axolotl","name":"","closed":false,"snoozed_until":null,"vacancy":null}}');
INSERT INTO "kept" VALUES('project_looks','{"/home/user/shop":"axolotl"}');
INSERT INTO "kept" VALUES('pets_made','1');
CREATE TABLE messages (
        id TEXT NOT NULL UNIQUE,
        session TEXT NOT NULL,
        input INTEGER NOT NULL,
        output INTEGER NOT NULL,
        cache_read INTEGER NOT NULL,
        cache_write INTEGER NOT NULL,
        counted REAL NOT NULL
    );
INSERT INTO "messages" VALUES('m1','claude:a',100,50,0,0,1.79822836307439565661e+09);
CREATE TABLE sessions (key TEXT PRIMARY KEY, json TEXT NOT NULL);
INSERT INTO "sessions" VALUES('claude:a','{"origin":{"agent":"claude","id":"a","public":false,"project":{"folder":"/home/user/project","name":"project","branch":"","worktree":""},"terminal":{"pid":0,"tmux_socket":"","tmux_pane":"","window":0},"born":0,"headless":false,"transcript":""},"began":1798228363.0493956,"pet":"buddy","prompt":"Start the server","turn":"ended","turn_id":"","turn_began":1798228363.0496814,"turn_at":1798228363.0513675,"compacting":false,"calls":[],"finished_calls":[],"tasks":[{"id":"b1","kind":"shell","finished":false}],"requests":[],"request_closed":0,"error":"","unread":1798228363.0513675,"gone":false,"reaction":{"name":"celebrate","until":1798228366.0513675,"acted":true},"unsure":false,"heard":1798228363.0513675,"since":1798228363.0513675,"why":"The turn ended.","tokens":{"input":0,"output":0,"cache_read":0,"cache_write":0,"partial":false},"context":null,"context_window":0}');
INSERT INTO "sessions" VALUES('claude:b','{"origin":{"agent":"claude","id":"b","public":false,"project":{"folder":"/home/user/shop","name":"shop","branch":"","worktree":""},"terminal":{"pid":0,"tmux_socket":"","tmux_pane":"","window":0},"born":0,"headless":false,"transcript":""},"began":1798228363.0537214,"pet":"pet1","prompt":"Publish the site","turn":"running","turn_id":"","turn_began":1798228363.053908,"turn_at":1798228363.053908,"compacting":false,"calls":[],"finished_calls":[],"tasks":[],"requests":[{"id":"eb265b0a0fea37a3","kind":"permission","tool":"Bash","fingerprint":"d12735a933bcd407","subagent":"","call":"","opened":1798228363.0568464,"held":true,"hold_until":null,"shown":1798228363.0568464}],"request_closed":0,"error":"","unread":null,"gone":false,"reaction":null,"unsure":false,"heard":1798228363.0568464,"since":1798228363.0568464,"why":"The agent asked, and nobody has answered.","tokens":{"input":0,"output":0,"cache_read":0,"cache_write":0,"partial":false},"context":null,"context_window":0}');
CREATE TABLE tally (earned INTEGER NOT NULL, forgotten REAL NOT NULL);
INSERT INTO "tally" VALUES(50,0.0);
CREATE INDEX messages_by_session ON messages (session);
CREATE TRIGGER earn AFTER INSERT ON messages
        BEGIN UPDATE tally SET earned = earned + new.output; END;
CREATE TRIGGER earn_more AFTER UPDATE OF output ON messages WHEN new.output > old.output
        BEGIN UPDATE tally SET earned = earned + new.output - old.output; END;
CREATE TRIGGER forget AFTER DELETE ON messages
        BEGIN UPDATE tally SET forgotten = max(forgotten, old.counted); END;
COMMIT;
PRAGMA user_version = 1;
