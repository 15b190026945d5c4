"""How large and how deep a file that we read may be. docs/limits.md states the same figures."""

MB = 1 << 20

#: A tournament file or a bot.toml. Parsing one takes up to a hundred times its size in memory.
TOML_BYTES = 1 * MB
TOML_DEPTH = 32
HISTORY_BYTES = 256 * MB
RESULTS_BYTES = 1024 * MB
