from alembic import context

from scorekit.store.tables import VERSION_TABLE, metadata

context.configure(context.config.attributes["connection"], target_metadata=metadata, version_table=VERSION_TABLE)
context.run_migrations()
