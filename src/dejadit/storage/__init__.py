"""The SQL store: connections, tables, migrations, keys and jobs."""
