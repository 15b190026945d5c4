"""How large and how deep a file that we read may be, as docs/reference/limits.md states."""

MB = 1 << 20

#: Parsing TOML takes up to a hundred times its size in memory.
TOML_BYTES = 1 * MB
TOML_DEPTH = 32
#: The Python file of a game, or the script that draws it.
GAME_BYTES = 16 * MB
HISTORY_BYTES = 256 * MB
RESULTS_BYTES = 1024 * MB
#: A results.zip: how many times its size it may unpack to; a line of it; and all its starts.
RESULTS_GROWTH = 200
RESULTS_LINE_BYTES = 64 * MB
RESULTS_STARTS_BYTES = 256 * MB
#: A book, once it is unpacked; a folder of maps; and one start of either.
BOOK_BYTES = 2048 * MB
BOOK_STARTS = 20_000_000
MAPS_BYTES = 64 * MB
START_BYTES = 1 * MB
