-- Finds a session's rewinds, which are asked about for each event that may teach.
CREATE INDEX notices ON events (session_id, at) WHERE kind = 'notice';
