"""The `spr` command: one small module for each subcommand."""
