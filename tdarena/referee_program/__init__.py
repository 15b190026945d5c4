"""Games whose rules are a program in any language, by `referee:COMMAND`."""
