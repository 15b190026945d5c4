"""The bounds that a contest's file does not set, as docs/reference/server.md states them."""

CONNECTIONS = 900
HEADER_BYTES = 16 << 10
#: For a request's headers to come, counted from the connection's start or its last answer.
HEADER_SECONDS = 20
#: For any byte to move while a body is sent or fetched, and for the whole of one.
SILENT_SECONDS = 30
BODY_SECONDS = 15 * 60
#: For the rest of a body that has been refused.
LINGER_SECONDS = 5
#: Any body but an upload.
FORM_BYTES = 16 << 10

#: Each is for one entrant.
UPLOADS_AT_ONCE = 8
REPLAYS_A_MINUTE = 60
LINKS_A_MINUTE = 10
#: For one address.
WRONG_INVITATIONS_A_MINUTE = 30

SPARS_WAITING = 200
#: Of each entrant's spars, the latest keep their replays.
SPARS_KEPT = 20
REPLAYS_WAITING = 20
REPLAY_SECONDS = 60

NAME_LENGTH = 60
FILE_NAME_LENGTH = 100
NOTE_LENGTH = 1000
