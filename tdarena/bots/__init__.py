"""From a bot's spec to a program that can be started."""
