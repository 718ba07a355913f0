"""Blocks of scores' figures, the review queues, and indexes on runs and labels.

Blocks are not filled here: scores that are in none are read from their own table, and packed as they are used.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "scorekit_blocks",
        *_key("source", "scorer", "target", "version"),
        sa.Column("number", sa.BigInteger, primary_key=True),
        *_key("part"),
        sa.Column("cells", sa.LargeBinary, nullable=False),
    )
    op.create_index("scorekit_blocks_number", "scorekit_blocks", ["number"])
    op.create_table(
        "scorekit_reviews",
        *_key("name", "queue", "author", "run_id"),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("offered_at", sa.Double, nullable=False),
    )
    op.create_index("scorekit_reviews_run", "scorekit_reviews", ["run_id"])
    op.create_index("scorekit_labels_name", "scorekit_labels", ["name", "created_at"])
    columns, kept = ["source", "target", "created_at", "kept"], sa.text("kept")
    op.create_index("scorekit_runs_target", "scorekit_runs", columns, sqlite_where=kept, postgresql_where=kept)


def _key(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in names]
