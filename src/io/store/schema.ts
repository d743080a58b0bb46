/** Marks the file as ours: "Stch". */
export const APPLICATION_ID = 0x53746368;

/** Step n takes a database from version n to n + 1. A released step is never edited. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE identity (daemon_id TEXT NOT NULL, fleet_generation INTEGER NOT NULL);
  INSERT INTO identity VALUES (lower(hex(randomblob(16))), 0);

  CREATE TABLE chats (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    creation_key TEXT UNIQUE,
    hash TEXT NOT NULL UNIQUE,
    -- Minus updatedAt, so that the newest comes first. Null while the chat is unsettled: it then
    -- changes with every commit, which should not cost an index too.
    recency INTEGER,
    -- Apart from the summary, whose text a list takes as it is.
    status TEXT NOT NULL,
    summary TEXT NOT NULL
  );
  CREATE INDEX chats_by_recency ON chats (recency, session_id);

  -- Apart from chats, because it is large and seldom changes.
  CREATE TABLE chat_details (
    chat INTEGER PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    extras TEXT NOT NULL,
    setup TEXT NOT NULL
  );

  -- Every agent session that a chat has had.
  CREATE TABLE agent_sessions (
    agent_session_id TEXT PRIMARY KEY,
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE
  ) WITHOUT ROWID;
  CREATE INDEX agent_sessions_of_chat ON agent_sessions (chat);

  -- A row with cuts is a run of chunks: seq is the last one's, and cuts lists their lengths.
  CREATE TABLE records (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    dir TEXT NOT NULL,
    kind TEXT NOT NULL,
    cuts TEXT,
    msg TEXT NOT NULL,
    PRIMARY KEY (chat, seq)
  );

  CREATE TABLE prompts (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    prompt_id TEXT NOT NULL,
    turn_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    state TEXT NOT NULL,
    outcome TEXT,
    has_attachments INTEGER NOT NULL,
    prompt TEXT,
    PRIMARY KEY (chat, prompt_id)
  );

  -- Agents that may be running, for the next hub to reap.
  CREATE TABLE agents (marker TEXT PRIMARY KEY, birth TEXT) WITHOUT ROWID;
  `,
];
