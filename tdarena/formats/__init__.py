"""Who plays whom. Each format is one file here, with a subclass of `planner.Planner`."""
