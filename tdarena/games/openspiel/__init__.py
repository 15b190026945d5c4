"""The games of OpenSpiel, by `openspiel:NAME`. Importing any module here needs that extra."""
