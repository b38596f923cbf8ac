-- Has a row while this store stands in for one that was deleted or emptied. It is in the store,
-- so that putting a good one back by any means ends the notice.
CREATE TABLE lost_store (noticed_at REAL NOT NULL);
