-- A correction disputes a fact in force while it still waits in the inbox. Only a conflict that was
-- raised so is open then: one whose side was merely sent back to the inbox is not.
ALTER TABLE conflicts ADD COLUMN waiting INTEGER NOT NULL DEFAULT 0;

-- model.Party. Only what the rules or the judge raised is theirs to close.
ALTER TABLE conflicts ADD COLUMN raised_by TEXT NOT NULL DEFAULT 'rules';
-- Beside state 'both': who said that the two never clashed, 'person' or 'judge'.
ALTER TABLE conflicts ADD COLUMN cleared_by TEXT;
CREATE INDEX cleared_conflicts ON conflicts (cleared_by) WHERE cleared_by = 'person';

-- Format 1 didn't record it, but each party left its traces. The repository's check sets a fact
-- that it made or confirmed against another, in an action that heard nobody else.
UPDATE conflicts SET raised_by = CASE
    WHEN reason LIKE 'replaced in %' OR marked AND reason LIKE 'marked in %' THEN 'import'
    WHEN marked THEN 'person'
    WHEN reason = 'your model says both can''t hold' THEN 'model'
    WHEN EXISTS (SELECT 1 FROM receipts WHERE fact_id IN (fact_a, fact_b) AND speaker = 'repository')
        OR EXISTS (SELECT 1 FROM confirmations WHERE fact_id IN (fact_a, fact_b)) AND EXISTS (
            SELECT 1 FROM changes c JOIN actions a ON a.id = c.action_id
            WHERE table_name = 'conflicts' AND row_id = conflicts.id AND before IS NULL
                AND NOT undoable AND NOT EXISTS (SELECT 1 FROM ledger WHERE action_id = a.id
                    AND fact_id IN (fact_a, fact_b) AND action NOT IN ('disputed', 'overrides')))
        THEN 'repository'
    ELSE 'rules' END;

DROP VIEW open_conflicts;
CREATE VIEW open_conflicts AS
SELECT c.* FROM conflicts c JOIN facts a ON a.id = c.fact_a JOIN facts b ON b.id = c.fact_b
WHERE c.state = 'open' AND (a.status = 'current' AND b.status = 'current' OR c.waiting AND (
    a.status = 'current' AND b.status = 'proposed' OR a.status = 'proposed' AND b.status = 'current'
));

-- Has a row if this store was upgraded with facts in it. What the earlier distiller guessed is then
-- judged again, from the newest fact down. Each arrival of the local judge adds a row too.
CREATE TABLE clean_up (
    job       TEXT NOT NULL,        -- the uid of its step of undo, once it changes something
    place     INTEGER NOT NULL,     -- the last of `changes` before the upgrade: it is undone there
    next_fact INTEGER NOT NULL,     -- the highest id that is still to be judged; 0: it has ended
    dropped   INTEGER NOT NULL DEFAULT 0,  -- from force
    doubted   INTEGER NOT NULL DEFAULT 0,  -- from force to the inbox
    cleared   INTEGER NOT NULL DEFAULT 0,  -- from the inbox
    revised   INTEGER NOT NULL DEFAULT 0,  -- where they were
    closed    INTEGER NOT NULL DEFAULT 0,  -- these five count store.verdicts.Outcome
    raised    INTEGER NOT NULL DEFAULT 0,
    merged    INTEGER NOT NULL DEFAULT 0,
    replaced  INTEGER NOT NULL DEFAULT 0,
    overridden INTEGER NOT NULL DEFAULT 0,
    judge     INTEGER NOT NULL DEFAULT 0,  -- its version; 0: this one follows the upgrade
    mentioned INTEGER NOT NULL DEFAULT 0
);
INSERT INTO clean_up (job, place, next_fact)
SELECT lower(hex(randomblob(16))), (SELECT coalesce(max(id), 0) FROM changes), id
FROM facts ORDER BY id DESC LIMIT 1;

-- For recall at a prompt: see store.fact_cues. NULL until the write that changed the fact ends.
CREATE TABLE fact_cues (id INTEGER PRIMARY KEY, vector BLOB);
CREATE INDEX cues_to_make ON fact_cues (id) WHERE vector IS NULL;
INSERT INTO fact_cues (id) SELECT id FROM facts;
CREATE TRIGGER cues_wanted AFTER INSERT ON facts BEGIN
    INSERT INTO fact_cues (id) VALUES (new.id);
END;
CREATE TRIGGER cues_outdated AFTER UPDATE OF terms ON facts BEGIN
    UPDATE fact_cues SET vector = NULL WHERE id = new.id;
END;
CREATE TRIGGER cues_removed AFTER DELETE ON facts BEGIN
    DELETE FROM fact_cues WHERE id = old.id;
END;

CREATE INDEX sessions_by_activity ON sessions (project_id, ended_at);

-- Each reading of past history that the person asked their model for. Stopping and going on with
-- the same model is one reading.
CREATE TABLE history_readings (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    job        TEXT NOT NULL,       -- the uid of its step of undo, once the model has answered
    place      INTEGER NOT NULL,    -- the last of `changes` when it last began: it is undone there
    project_id INTEGER REFERENCES projects,  -- NULL: every project
    via        TEXT NOT NULL,
    name       TEXT NOT NULL,
    since      REAL NOT NULL,
    is_open    INTEGER NOT NULL     -- it is running, or was stopped and is still on offer
);

-- The events that each answer of a model read, which its undo makes unread again.
CREATE TABLE history_sent (
    job        TEXT NOT NULL,       -- the uid of the answer's action
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    read_from  INTEGER NOT NULL,
    read_to    INTEGER NOT NULL,
    PRIMARY KEY (session_id, job)
) WITHOUT ROWID;

-- The facts that the local judge has compared with their rivals, and its version. The others wait.
CREATE TABLE judged (
    fact_id INTEGER PRIMARY KEY REFERENCES facts ON DELETE CASCADE,
    judge   INTEGER NOT NULL
);

-- Pairs that may say the same, for Review to suggest.
CREATE TABLE likenesses (
    fact_a INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    fact_b INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    PRIMARY KEY (fact_a, fact_b)
) WITHOUT ROWID;
CREATE INDEX likenesses_by_second_fact ON likenesses (fact_b);

-- The actions that changed a pair on a later look. Each is undone with what it rests on.
CREATE TABLE verdicts (
    action_id INTEGER PRIMARY KEY,
    fact_a    INTEGER NOT NULL,     -- not foreign keys: undo can take a fact back
    fact_b    INTEGER NOT NULL,
    outcome   TEXT NOT NULL,        -- store.verdicts.Outcome
    overruled INTEGER NOT NULL DEFAULT 0  -- the person undid it, so these wordings are left alone
);
CREATE INDEX verdicts_by_first_fact ON verdicts (fact_a);
CREATE INDEX verdicts_by_second_fact ON verdicts (fact_b);

CREATE TRIGGER judgement_outdated AFTER UPDATE OF text, scope, project_id, status ON facts BEGIN
    DELETE FROM judged WHERE fact_id = old.id;
END;
CREATE TRIGGER wording_outdated AFTER UPDATE OF text ON facts BEGIN
    DELETE FROM likenesses WHERE fact_a = old.id OR fact_b = old.id;
    UPDATE verdicts SET overruled = 0 WHERE fact_a = old.id OR fact_b = old.id;
END;
CREATE TRIGGER change_announced AFTER INSERT ON receipts WHEN new.announces_change BEGIN
    DELETE FROM judged WHERE fact_id = new.fact_id;
END;
-- The judge checks each conflict that the rules raise, and finds its own again if they drop one.
CREATE TRIGGER conflict_to_check AFTER INSERT ON conflicts WHEN new.raised_by = 'rules' BEGIN
    DELETE FROM judged WHERE fact_id = new.fact_b
        AND EXISTS (SELECT 1 FROM judged WHERE fact_id = new.fact_a);
END;
CREATE TRIGGER judged_conflict_dropped AFTER DELETE ON conflicts WHEN old.raised_by = 'judge' BEGIN
    DELETE FROM judged WHERE fact_id = old.fact_b
        AND EXISTS (SELECT 1 FROM judged WHERE fact_id = old.fact_a);
END;

-- The headings and the lead line above an item of a rules file, such as "Backend > Migrations".
ALTER TABLE facts ADD COLUMN context TEXT NOT NULL DEFAULT '';
-- Beside status 'proposed': a line of a followed file, which is compared but told to no agent.
ALTER TABLE facts ADD COLUMN listed INTEGER NOT NULL DEFAULT 0;

-- What the person has to settle. Agents hear only of open_conflicts, where no side is listed.
CREATE VIEW unsettled_conflicts AS
SELECT c.* FROM conflicts c JOIN facts a ON a.id = c.fact_a JOIN facts b ON b.id = c.fact_b
WHERE c.state = 'open' AND a.status IN ('current', 'proposed') AND b.status IN ('current', 'proposed')
    AND ((a.status = 'current' OR a.listed) AND (b.status = 'current' OR b.listed)
        OR c.waiting AND 'current' IN (a.status, b.status));

-- A wrong line may clash with many facts on one point. The shortest of those is asked about first:
-- the others end with the line, or else come up in their turn.
CREATE VIEW queued_conflicts AS
SELECT c.id, ahead.id AS ahead FROM unsettled_conflicts c
JOIN facts line ON line.id IN (c.fact_a, c.fact_b) AND line.listed
JOIN unsettled_conflicts ahead ON (ahead.fact_a = line.id OR ahead.fact_b = line.id)
JOIN facts rival ON rival.id = c.fact_a + c.fact_b - line.id
JOIN facts first ON first.id = ahead.fact_a + ahead.fact_b - line.id
WHERE c.reason != '' AND ahead.reason = c.reason AND NOT c.marked
    AND (line.scope = 'project' OR first.scope = 'global' OR first.project_id = rival.project_id)
    AND (length(first.text), ahead.id) < (length(rival.text), c.id);

-- Listed facts have an index of their own. In fact_index they would change how rare each word is,
-- and so the order of what an agent finds.
CREATE VIRTUAL TABLE listed_index USING fts4(terms, tokenize=porter);
DROP TRIGGER fact_added;
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
    INSERT INTO fact_index (docid, terms) SELECT new.id, new.terms WHERE NOT new.listed;
    INSERT INTO listed_index (docid, terms) SELECT new.id, new.terms WHERE new.listed;
END;
DROP TRIGGER fact_reworded;
CREATE TRIGGER fact_reworded AFTER UPDATE OF terms, listed ON facts BEGIN
    DELETE FROM fact_index WHERE docid = old.id AND NOT old.listed;
    DELETE FROM listed_index WHERE docid = old.id AND old.listed;
    INSERT INTO fact_index (docid, terms) SELECT new.id, new.terms WHERE NOT new.listed;
    INSERT INTO listed_index (docid, terms) SELECT new.id, new.terms WHERE new.listed;
END;
CREATE TRIGGER listed_fact_removed AFTER DELETE ON facts WHEN old.listed BEGIN
    DELETE FROM listed_index WHERE docid = old.id;
END;

-- Facts as they are read: with what follows from their receipts and conflicts. Once the person
-- (authority 4) has said a fact, an agent repeating it neither renews it nor announces a change.
DROP VIEW fact_view;
CREATE VIEW fact_view AS
SELECT f.id, f.uid, f.text, f.kind, f.scope, f.project_id, f.negated, f.subject, f.predicate,
    f.object, f.keywords, f.paths, f.rationale, f.alternatives, f.outcome, f.confidence,
    f.pinned, f.learned_at, f.valid_to, f.superseded_by, f.context, f.listed,
    (SELECT path FROM projects WHERE id = f.project_id) AS project_path,
    (SELECT json_group_array(text) FROM facts alias WHERE alias.superseded_by = f.id
        AND alias.status = 'superseded' AND alias.valid_to IS NULL AND NOT alias.listed) AS aliases,
    CASE WHEN f.status = 'current' AND (
        EXISTS (SELECT 1 FROM open_conflicts WHERE fact_a = f.id)
        OR EXISTS (SELECT 1 FROM open_conflicts WHERE fact_b = f.id)
    ) AND (f.scope = 'project' OR EXISTS (  -- one project doesn't put a fact in doubt for all
        SELECT 1 FROM open_conflicts CROSS JOIN facts rival ON rival.id = fact_a + fact_b - f.id
        WHERE (fact_a = f.id OR fact_b = f.id) AND rival.scope = 'global'
    )) THEN 'disputed' ELSE f.status END AS status,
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

-- The rules files and agents' notes that memory keeps in step with. These three tables mirror the
-- files, so they are not journaled.
CREATE TABLE followed_files (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    path       TEXT NOT NULL UNIQUE,  -- absolute
    project_id INTEGER REFERENCES projects,  -- NULL: it is for every project, or for several
    kind       TEXT NOT NULL CHECK (kind IN ('rules', 'notes')),
    agent      TEXT NOT NULL DEFAULT '',  -- whose notes, or whose own folder it lies in
    heeded     INTEGER NOT NULL DEFAULT 0,  -- the action that imported it; 0: none that stands
    signature  TEXT NOT NULL DEFAULT '',  -- size and times when last read; '': read it again
    depends_on TEXT NOT NULL DEFAULT '',  -- what else its lines depend on, such as git's branches
    problem    TEXT NOT NULL DEFAULT '',  -- why its lines may be out of date
    imports    TEXT NOT NULL DEFAULT '[]',  -- the paths of its @imports, as JSON
    credited_to INTEGER NOT NULL DEFAULT 0,  -- the last event that was searched for its lines
    read_at    REAL                 -- NULL: never
);
CREATE INDEX followed_files_by_project ON followed_files (project_id);

-- The items that each file holds now, rejected ones too.
CREATE TABLE file_lines (
    id        INTEGER PRIMARY KEY,
    file_id   INTEGER NOT NULL REFERENCES followed_files ON DELETE CASCADE,
    fact_id   INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,  -- it may be merged since
    line      INTEGER NOT NULL,
    last_line INTEGER NOT NULL,
    quote     TEXT NOT NULL,        -- the file's own words, redacted
    wording   TEXT NOT NULL DEFAULT '',  -- the fact's text and context, as the line gave them
    context   TEXT NOT NULL DEFAULT '',
    branch    TEXT NOT NULL DEFAULT ''   -- where it was last seen
);
CREATE INDEX file_lines_by_file ON file_lines (file_id, line);
CREATE INDEX file_lines_by_fact ON file_lines (fact_id);

-- The items that have left a file. One that comes back is the same fact again.
CREATE TABLE past_lines (
    id        INTEGER PRIMARY KEY,
    file_id   INTEGER NOT NULL REFERENCES followed_files ON DELETE CASCADE,
    fact_id   INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    line      INTEGER NOT NULL,
    last_line INTEGER NOT NULL,
    quote     TEXT NOT NULL,
    wording   TEXT NOT NULL,
    context   TEXT NOT NULL,
    branch    TEXT NOT NULL,
    elsewhere INTEGER NOT NULL      -- another branch still has it, so its fact stands
);
CREATE INDEX past_lines_by_file ON past_lines (file_id);
CREATE INDEX past_lines_by_fact ON past_lines (fact_id);

-- What following did, a line at a time. Undo takes back any that is in its way.
CREATE TABLE line_actions (
    action_id INTEGER PRIMARY KEY,
    rests_on  INTEGER NOT NULL      -- the import that its file was heeded by, or 0
);
CREATE INDEX line_actions_by_import ON line_actions (rests_on);

-- The lines whose facts it put back are read again, and are then known by their receipts.
CREATE TRIGGER following_undone AFTER INSERT ON actions
WHEN EXISTS (SELECT 1 FROM line_actions WHERE action_id = new.undoes)
    OR EXISTS (SELECT 1 FROM changes WHERE table_name = 'import' AND row_id = new.undoes) BEGIN
    UPDATE followed_files SET heeded = 0, signature = '' WHERE heeded = new.undoes;
    UPDATE followed_files SET signature = '' WHERE id IN (
        SELECT file_id FROM changes JOIN file_lines ON fact_id = row_id
        WHERE action_id = new.undoes AND +table_name = 'facts'
        UNION SELECT file_id FROM changes JOIN past_lines ON fact_id = row_id
        WHERE action_id = new.undoes AND +table_name = 'facts');
    DELETE FROM file_lines WHERE fact_id IN (
        SELECT row_id FROM changes WHERE action_id = new.undoes AND +table_name = 'facts');
    DELETE FROM past_lines WHERE fact_id IN (
        SELECT row_id FROM changes WHERE action_id = new.undoes AND +table_name = 'facts');
END;

-- A fact that undo takes back leaves its line unaccounted for.
CREATE TRIGGER line_lost BEFORE DELETE ON facts BEGIN
    UPDATE followed_files SET signature = ''
    WHERE id IN (SELECT file_id FROM file_lines WHERE fact_id = old.id);
END;

-- What memtui changed in a person's file, for undo: a row for each stretch, and never the rest.
CREATE TABLE file_edits (
    id        INTEGER PRIMARY KEY,
    action_id INTEGER NOT NULL,
    fact_id   INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
    path      TEXT NOT NULL,
    encoding  TEXT NOT NULL,
    before    TEXT NOT NULL,        -- a digest of the file; empty if the edit created it
    after     TEXT NOT NULL,
    start     INTEGER NOT NULL,     -- of what was written, in characters of the edited file
    length    INTEGER NOT NULL,
    removed   TEXT,                 -- NULL: it held a secret
    corrects  TEXT NOT NULL,        -- for a note to an agent: the folder of its own notes
    folders   INTEGER NOT NULL      -- how many were made for a new file
);
CREATE INDEX file_edits_by_action ON file_edits (action_id);
CREATE INDEX file_edits_by_fact ON file_edits (fact_id);
