-- Finds a session's rewinds, which are asked about for each event that may teach.
CREATE INDEX notices ON events (session_id, at) WHERE kind = 'notice';

-- Has a row while this store stands in for one that was deleted or emptied. It is in the store,
-- so that putting a good one back by any means ends the notice.
CREATE TABLE lost_store (noticed_at REAL NOT NULL);
