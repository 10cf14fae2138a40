"""A repository that is kept translated: `dejadit.toml`, `init` and `sync`."""
