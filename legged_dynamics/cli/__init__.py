"""The `legged-dynamics` command: one module for each of its subcommands."""
