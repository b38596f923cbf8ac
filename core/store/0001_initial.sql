-- Times are seconds since the epoch. `id` is the short number that people type; `uid` names the
-- same row on every machine. AUTOINCREMENT keeps an id from ever meaning a second thing.

CREATE TABLE projects (
    id   INTEGER PRIMARY KEY,
    uid  TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL,
    is_repository INTEGER NOT NULL
);

-- What a project is recognised by: `folder:…`, `remote:…` and `birth:…`. A project that was merged
-- into it leaves `was:` with its uid, and `merged-remote:…`.
CREATE TABLE project_marks (
    mark       TEXT NOT NULL,
    project_id INTEGER NOT NULL REFERENCES projects,
    PRIMARY KEY (mark, project_id)
) WITHOUT ROWID;

-- How far each transcript file has been read.
CREATE TABLE sources (
    path          TEXT PRIMARY KEY,
    host          TEXT,             -- NULL: no reader knew the file
    signature     TEXT NOT NULL,    -- size and time when last read to its end
    position      TEXT NOT NULL,    -- JSON, the reader's own; never holds unredacted text
    raw_tokens    INTEGER NOT NULL,
    skipped_lines INTEGER NOT NULL,
    read_at       REAL NOT NULL
) WITHOUT ROWID;

-- (host, native_id, subagent) is the same on every machine.
CREATE TABLE sessions (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    host        TEXT NOT NULL,
    native_id   TEXT NOT NULL,
    subagent    TEXT NOT NULL,
    parent_id   INTEGER REFERENCES sessions,
    project_id  INTEGER NOT NULL REFERENCES projects,
    folder      TEXT NOT NULL,
    branch      TEXT NOT NULL,
    scripted    INTEGER NOT NULL,
    opened_at   REAL NOT NULL,      -- its file's first time, which tells a fork from its parent
    started_at  REAL NOT NULL,
    ended_at    REAL NOT NULL,
    title       TEXT,               -- given by the agent or the person
    opening     TEXT,               -- its first words, shown when it has no title
    compacted_at REAL,              -- when the agent last summarised away what it was told
    archived    INTEGER NOT NULL DEFAULT 0,  -- how many events are in its archive
    imported_from TEXT,             -- its events are another system's copy of the transcript
    event_count INTEGER NOT NULL DEFAULT 0,
    tokens      INTEGER NOT NULL DEFAULT 0,
    UNIQUE (native_id, host, subagent)
);
CREATE INDEX sessions_by_project ON sessions (project_id, started_at);
CREATE INDEX archived_sessions ON sessions (project_id) WHERE archived;
CREATE INDEX sessions_by_parent ON sessions (parent_id) WHERE parent_id IS NOT NULL;

CREATE TABLE events (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    uid        BLOB NOT NULL UNIQUE,  -- a hash of the agent's record id: copies collide here
    session_id INTEGER NOT NULL REFERENCES sessions,
    source_id  TEXT,
    kind       TEXT NOT NULL,
    at         REAL NOT NULL,
    tokens     INTEGER NOT NULL,
    text       TEXT NOT NULL
);
CREATE INDEX events_by_session ON events (session_id, at);
CREATE INDEX edits_by_session ON events (session_id, at) WHERE kind = 'edit';
CREATE INDEX prompts_and_errors ON events (session_id, kind, at) WHERE kind IN ('prompt', 'error');

CREATE TRIGGER event_added AFTER INSERT ON events WHEN new.kind != 'title' BEGIN
    UPDATE sessions SET event_count = event_count + 1, tokens = tokens + new.tokens
    WHERE id = new.session_id;
END;
CREATE TRIGGER event_removed AFTER DELETE ON events WHEN old.kind != 'title' BEGIN
    UPDATE sessions SET event_count = event_count - 1, tokens = tokens - old.tokens
    WHERE id = old.session_id;
END;
CREATE TRIGGER event_moved AFTER UPDATE OF session_id ON events WHEN new.kind != 'title' BEGIN
    UPDATE sessions SET event_count = event_count - 1, tokens = tokens - old.tokens
    WHERE id = old.session_id;
    UPDATE sessions SET event_count = event_count + 1, tokens = tokens + new.tokens
    WHERE id = new.session_id;
END;

-- Events that left the store, and forgotten receipts. No ingest or import may bring them back.
CREATE TABLE removed_events (
    uid      BLOB PRIMARY KEY,
    event_id INTEGER                -- the id that it gets back from its archive; NULL: forgotten
) WITHOUT ROWID;

-- An archived event that another session's file also holds. Whose it is gets settled on its return.
CREATE TABLE claims (
    uid        BLOB NOT NULL,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    PRIMARY KEY (session_id, uid)
) WITHOUT ROWID;

CREATE TABLE forgotten_text (
    salt   BLOB PRIMARY KEY,
    digest BLOB NOT NULL,
    length INTEGER NOT NULL,
    at     REAL NOT NULL
) WITHOUT ROWID;

-- Holds an event's search.labels and search.terms.index_text under its id, with no copy of the text.
CREATE VIRTUAL TABLE event_index USING fts5(terms, content='', tokenize='porter unicode61');

-- Unstemmed words, to complete the one that is being typed.
CREATE TABLE words (word TEXT PRIMARY KEY, events INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE facts (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    uid           TEXT NOT NULL UNIQUE,
    text          TEXT NOT NULL,
    kind          TEXT NOT NULL,
    scope         TEXT NOT NULL CHECK (scope IN ('project', 'global')),
    project_id    INTEGER REFERENCES projects,  -- for a global fact, where it came from
    status        TEXT NOT NULL CHECK (status IN ('proposed', 'current', 'superseded', 'rejected')),
    negated       INTEGER NOT NULL,
    subject       TEXT NOT NULL,
    predicate     TEXT NOT NULL,
    object        TEXT NOT NULL,
    keywords      TEXT NOT NULL,    -- JSON lists, like paths and alternatives
    paths         TEXT NOT NULL,
    rationale     TEXT NOT NULL,
    alternatives  TEXT NOT NULL,
    outcome       TEXT NOT NULL DEFAULT '',
    confidence    REAL NOT NULL,
    pinned        INTEGER NOT NULL DEFAULT 0,
    learned_at    REAL NOT NULL,
    curated_at    REAL,             -- when the person last vouched for it
    valid_to      REAL,
    superseded_by INTEGER REFERENCES facts,  -- with no valid_to: merged into it, as an alias
    terms         TEXT NOT NULL,    -- what fact_index holds for it
    CHECK (scope = 'global' OR project_id IS NOT NULL)
);
CREATE INDEX facts_by_project ON facts (project_id, status);
CREATE INDEX global_facts ON facts (scope) WHERE scope = 'global';
CREATE INDEX facts_with_paths ON facts (id) WHERE paths != '[]';
CREATE INDEX facts_by_successor ON facts (superseded_by) WHERE superseded_by IS NOT NULL;

CREATE VIRTUAL TABLE fact_index USING fts4(terms, tokenize=porter);
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
    INSERT INTO fact_index (docid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER fact_reworded AFTER UPDATE OF terms ON facts BEGIN
    UPDATE fact_index SET terms = new.terms WHERE docid = new.id;
END;
CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
    DELETE FROM fact_index WHERE docid = old.id;
END;

CREATE TABLE receipts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    uid        TEXT NOT NULL UNIQUE,
    fact_id    INTEGER NOT NULL REFERENCES facts,
    quote      TEXT NOT NULL,
    speaker    TEXT NOT NULL,
    authority  INTEGER NOT NULL,    -- model.Authority
    agent      TEXT,
    session_id INTEGER REFERENCES sessions,
    event_id   INTEGER,             -- not a foreign key: a receipt outlives the raw log
    at         REAL NOT NULL,
    announces_change INTEGER NOT NULL,
    source     TEXT NOT NULL DEFAULT '',  -- the file that it was imported from
    line       INTEGER,
    UNIQUE (fact_id, event_id)
);
CREATE INDEX receipts_by_fact ON receipts (fact_id, authority, at);
CREATE INDEX receipts_by_session ON receipts (session_id);
CREATE INDEX receipts_from_files ON receipts (source) WHERE line IS NOT NULL;

-- One row for each pair of facts that clash.
CREATE TABLE conflicts (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    uid    TEXT NOT NULL UNIQUE,
    fact_a INTEGER NOT NULL REFERENCES facts,
    fact_b INTEGER NOT NULL REFERENCES facts,
    reason TEXT NOT NULL,
    -- both: the person kept both. override: a project's fact wins over a global one, there.
    state  TEXT NOT NULL CHECK (state IN ('open', 'both', 'override')),
    marked INTEGER NOT NULL DEFAULT 0,  -- by the person, whatever the resolver makes of the pair
    CHECK (fact_a < fact_b),
    UNIQUE (fact_a, fact_b)
);
CREATE INDEX conflicts_by_second_fact ON conflicts (fact_b);

-- What a fact names in its project's repository, as last looked at.
CREATE TABLE code_links (
    fact_id INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    kind    TEXT NOT NULL CHECK (kind IN ('file', 'folder', 'symbol', 'package', 'script')),
    name    TEXT NOT NULL,          -- as the fact has it
    path    TEXT NOT NULL,          -- where it is now, or was last, from the repository's root
    line    INTEGER,
    renamed INTEGER NOT NULL,       -- so its name no longer leads to it
    seen_in TEXT NOT NULL,          -- the commit that was checked out when it was last there
    gone_at REAL,
    PRIMARY KEY (fact_id, kind, name)
) WITHOUT ROWID;

CREATE TRIGGER fact_changed_project AFTER UPDATE OF project_id ON facts
WHEN new.project_id IS NOT old.project_id BEGIN
    DELETE FROM code_links WHERE fact_id = old.id;
END;

-- The links that count. An edit drops one and vouching settles a flag here, with no write, so
-- undo brings either back. The next look at the repository deletes the rows that were dropped.
CREATE VIEW link_view AS
SELECT l.*, coalesce(gone_at > coalesce(f.curated_at, 0), 0) AS flagged,
    CASE WHEN renamed AND gone_at IS NULL THEN name || ' is now ' || path END AS move
FROM code_links l CROSS JOIN facts f ON f.id = fact_id
WHERE f.scope = 'project' AND (instr(f.text, name) OR instr(f.paths, name));

-- Where the repository bears out a fact.
CREATE TABLE confirmations (
    fact_id INTEGER PRIMARY KEY REFERENCES facts ON DELETE CASCADE,
    path    TEXT NOT NULL,          -- from the repository's root
    line    INTEGER,
    saying  TEXT NOT NULL,          -- such as "runs postgres:16"
    at      REAL NOT NULL
);
CREATE TRIGGER confirmation_outdated AFTER UPDATE OF text, scope ON facts BEGIN
    DELETE FROM confirmations WHERE fact_id = old.id;
END;

-- Suggestions that the person turned down. They name facts, and hold no text.
CREATE TABLE dismissals (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    uid      TEXT NOT NULL UNIQUE,
    move     TEXT NOT NULL CHECK (move IN ('merge', 'promote', 'confirm')),
    fact_ids TEXT NOT NULL,         -- a JSON list
    at       REAL NOT NULL
);

-- An action is the unit of undo. Its ledger rows tell people what it did; its changes hold the
-- values that reverse it.
CREATE TABLE actions (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    uid      TEXT NOT NULL UNIQUE,
    at       REAL NOT NULL,
    undoable INTEGER NOT NULL,
    undoes   INTEGER UNIQUE REFERENCES actions
);

CREATE TABLE changes (
    id         INTEGER PRIMARY KEY,
    action_id  INTEGER NOT NULL REFERENCES actions,
    table_name TEXT NOT NULL,
    row_id     INTEGER NOT NULL,
    before     TEXT,                -- JSON; NULL when the row was added
    after      TEXT                 -- JSON; NULL when the row was removed
);
CREATE INDEX changes_by_action ON changes (action_id);
CREATE INDEX changes_by_row ON changes (table_name, row_id);

CREATE TABLE ledger (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    uid          TEXT NOT NULL UNIQUE,
    action_id    INTEGER NOT NULL REFERENCES actions,
    at           REAL NOT NULL,     -- when it was said or done, not when it was read
    actor        TEXT NOT NULL,
    agent        TEXT,
    action       TEXT NOT NULL,
    text         TEXT NOT NULL,
    rationale    TEXT NOT NULL,
    alternatives TEXT NOT NULL,
    fact_id      INTEGER,           -- not a foreign key: undo can take the fact back
    project_id   INTEGER REFERENCES projects  -- NULL: about a global fact
);
CREATE INDEX ledger_by_time ON ledger (at);
CREATE INDEX ledger_by_fact ON ledger (fact_id);
CREATE INDEX ledger_by_action ON ledger (action_id);
CREATE TRIGGER ledger_is_append_only BEFORE DELETE ON ledger BEGIN
    SELECT RAISE(ABORT, 'the ledger is append-only');
END;

-- What was said between these times is never read. With no project or session: everything.
CREATE TABLE pauses (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER REFERENCES projects,
    session    TEXT,                -- the agent's own id
    automatic  INTEGER NOT NULL,    -- follows a setting, and ends when the setting does
    began_at   REAL NOT NULL,
    seen_at    REAL,                -- when a hook last found that setting in effect
    ended_at   REAL
);

-- Which facts went to which session. The session may be told before it has a transcript.
CREATE TABLE tellings (
    fact_id  INTEGER NOT NULL,      -- not a foreign key: undo can take the fact back
    session  TEXT NOT NULL,         -- the agent's own id
    host     TEXT NOT NULL,
    via      TEXT NOT NULL,         -- brief, recall or mcp
    at       REAL NOT NULL,
    cited_at REAL,
    PRIMARY KEY (fact_id, session)
) WITHOUT ROWID;
CREATE INDEX tellings_by_session ON tellings (session);
CREATE INDEX citations ON tellings (fact_id) WHERE cited_at IS NOT NULL;

-- A reply cites a fact as [m12], or as one of [m12, m31].
CREATE TRIGGER fact_cited AFTER INSERT ON events
WHEN new.kind = 'reply' AND instr(new.text, '[m') BEGIN
    UPDATE tellings SET cited_at = new.at
    WHERE session = (SELECT native_id FROM sessions WHERE id = new.session_id)
        AND cited_at IS NULL AND new.text GLOB '*[[ ,]m' || fact_id || '[],]*';
END;

-- What a session was about. Its decisions are found through their receipts.
CREATE TABLE summaries (
    session_id INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    goal       TEXT NOT NULL,
    files      TEXT NOT NULL,       -- a JSON list
    outcome    TEXT NOT NULL,
    by_model   INTEGER NOT NULL
);

-- How far the person's own model has read each session.
CREATE TABLE model_progress (
    session_id INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    event_id   INTEGER NOT NULL,
    failures   INTEGER NOT NULL DEFAULT 0
);

-- Each call to that model, for the daily cap.
CREATE TABLE model_calls (
    id     INTEGER PRIMARY KEY,
    at     REAL NOT NULL,
    tokens INTEGER NOT NULL,
    fault  TEXT                     -- NULL: it answered
);

-- For semantic recall, and empty while it is off. A vector tells much of its text, so it goes when
-- the text does. `model` is the fingerprint of the model that made it.
CREATE TABLE fact_vectors (id INTEGER PRIMARY KEY, model INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE TABLE event_vectors (id INTEGER PRIMARY KEY, model INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE TRIGGER fact_vector_outdated AFTER UPDATE OF text, rationale ON facts BEGIN
    DELETE FROM fact_vectors WHERE id = old.id;
END;
CREATE TRIGGER fact_vector_removed AFTER DELETE ON facts BEGIN
    DELETE FROM fact_vectors WHERE id = old.id;
END;
CREATE TRIGGER event_vector_outdated AFTER UPDATE OF text ON events BEGIN
    DELETE FROM event_vectors WHERE id = old.id;
END;
CREATE TRIGGER event_vector_removed AFTER DELETE ON events BEGIN
    DELETE FROM event_vectors WHERE id = old.id;
END;

-- Rules files that `publish` wrote.
CREATE TABLE published (
    path       TEXT PRIMARY KEY,
    mode       TEXT NOT NULL,
    project_id INTEGER REFERENCES projects,
    max_tokens INTEGER NOT NULL,
    min_trust  REAL NOT NULL
) WITHOUT ROWID;

-- Obsidian vaults that `export` or the worker wrote. Each records its own pages.
CREATE TABLE vaults (
    path         TEXT PRIMARY KEY,
    token        TEXT NOT NULL,     -- also in the vault: another store must not write there
    listed       INTEGER NOT NULL DEFAULT 1,  -- 0: it went missing, and is no longer looked for
    owes_erasure INTEGER NOT NULL DEFAULT 0   -- a `forget` has yet to reach it
) WITHOUT ROWID;

-- A conflict is open for as long as both sides are in force, so retiring or restoring a fact
-- closes or reopens its conflicts with no second write to keep in step.
CREATE VIEW open_conflicts AS
SELECT c.* FROM conflicts c
JOIN facts a ON a.id = c.fact_a AND a.status = 'current'
JOIN facts b ON b.id = c.fact_b AND b.status = 'current'
WHERE c.state = 'open';

-- Facts as they are read: with what follows from their receipts and conflicts. Once the person
-- (authority 4) has said a fact, an agent repeating it neither renews it nor announces a change.
CREATE VIEW fact_view AS
SELECT f.id, f.uid, f.text, f.kind, f.scope, f.project_id, f.negated, f.subject, f.predicate,
    f.object, f.keywords, f.paths, f.rationale, f.alternatives, f.outcome, f.confidence,
    f.pinned, f.learned_at, f.valid_to, f.superseded_by,
    (SELECT path FROM projects WHERE id = f.project_id) AS project_path,
    (SELECT json_group_array(text) FROM facts alias WHERE alias.superseded_by = f.id
        AND alias.status = 'superseded' AND alias.valid_to IS NULL) AS aliases,
    CASE WHEN f.status = 'current' AND (
        EXISTS (SELECT 1 FROM open_conflicts WHERE fact_a = f.id)
        OR EXISTS (SELECT 1 FROM open_conflicts WHERE fact_b = f.id)
    ) THEN 'disputed' ELSE f.status END AS status,
    CASE WHEN f.curated_at IS NOT NULL THEN 5
        ELSE (SELECT max(authority) FROM receipts WHERE fact_id = f.id) END AS authority,
    (SELECT count(*) FROM receipts WHERE fact_id = f.id) AS times_said,
    (SELECT count(*) FROM tellings WHERE fact_id = f.id AND cited_at IS NOT NULL) AS times_cited,
    (SELECT min(at) FROM receipts WHERE fact_id = f.id) AS valid_from,
    (SELECT json_group_array(name) FROM link_view WHERE fact_id = f.id AND flagged) AS missing,
    (SELECT json_group_array(move) FROM link_view WHERE fact_id = f.id AND move NOT NULL) AS moves,
    (SELECT max(coalesce(f.curated_at, 0),
                coalesce((SELECT at FROM confirmations WHERE fact_id = f.id), 0),
                coalesce(max(at) FILTER (WHERE authority >= 4), max(at)))
        FROM receipts WHERE fact_id = f.id) AS confirmed_at,
    (SELECT max(at) FROM receipts r WHERE fact_id = f.id AND announces_change AND (authority >= 4
        OR NOT EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id AND authority >= 4)))
        AS change_announced_at
FROM facts f;
