-- For a page of a large run in the order of names. PostgreSQL bounds the size of a key.
CREATE INDEX tests_by_name ON tests (project, (substr(file || '::' || name, 1, 400)), id);
