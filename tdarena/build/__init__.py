"""From a version to a program that can be started."""
