-- A correction disputes a fact in force while it still waits in the inbox. Only a conflict that was
-- raised so is open then: one whose side was merely sent back to the inbox is not.
ALTER TABLE conflicts ADD COLUMN waiting INTEGER NOT NULL DEFAULT 0;

DROP VIEW open_conflicts;
CREATE VIEW open_conflicts AS
SELECT c.* FROM conflicts c JOIN facts a ON a.id = c.fact_a JOIN facts b ON b.id = c.fact_b
WHERE c.state = 'open' AND (a.status = 'current' AND b.status = 'current' OR c.waiting AND (
    a.status = 'current' AND b.status = 'proposed' OR a.status = 'proposed' AND b.status = 'current'
));

-- One row for each version of the distiller that has opened this store. Until it has ended, what
-- the earlier ones guessed is still to be judged again.
CREATE TABLE clean_ups (
    version   INTEGER PRIMARY KEY,
    job       TEXT NOT NULL,        -- the uid of its step of undo, once it changes something
    place     INTEGER NOT NULL,     -- the last of `changes` before the upgrade: it is undone there
    ended_at  REAL,
    mentioned INTEGER NOT NULL DEFAULT 0
);

CREATE INDEX sessions_by_activity ON sessions (project_id, ended_at);
