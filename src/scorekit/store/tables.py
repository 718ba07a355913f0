"""The schema. Times are Unix seconds, and `data` and `details` hold JSON. A change here needs a migration."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, MetaData, Table, Text, text

REVISION = "0001"
VERSION_TABLE = "scorekit_version"

metadata = MetaData()

runs = Table(
    "scorekit_runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("source", Text, nullable=False),
    Column("target", Text, nullable=False),
    Column("thread_id", Text),
    Column("parent_id", Text),
    Column("created_at", Double, nullable=False),
    Column("data", Text, nullable=False),
)
for _column in ("thread_id", "parent_id"):
    _is_set = text(f"{_column} IS NOT NULL")
    Index(
        f"scorekit_runs_{_column}", runs.c[_column], runs.c.created_at, sqlite_where=_is_set, postgresql_where=_is_set
    )

scores = Table(
    "scorekit_scores",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("run_id", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("target", Text, nullable=False),
    Column("scorer", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("scale", Double, nullable=False),
    Column("higher_is_better", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),  # The run's, so that a late or backfilled score keeps its place.
    Column("status", Text, nullable=False),
    Column("value", Double),
    Column("reason", Text),
    Column("error", Text),
    Column("calls", Integer, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("cost", Double),
    Column("details", Text, nullable=False),
    Index("scorekit_scores_run", "run_id"),
    # These cover every filter but text, so that a rare match is found without reading rows.
    Index("scorekit_scores_scorer", "source", "scorer", "created_at", "target", "status", "value"),
    Index("scorekit_scores_time", "source", "created_at", "target", "status", "value"),
    sqlite_autoincrement=True,
)

# A row for each score that is owed. It is written with its run, and deleted as its score is written.
jobs = Table(
    "scorekit_jobs",
    metadata,
    Column("target", Text, primary_key=True),
    Column("scorer", Text, primary_key=True),
    Column("run_id", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("queued_at", Double, nullable=False),
    Column("available_at", Double, nullable=False),
    Column("attempts", Integer, nullable=False),  # Those that were started and never ended.
    Column("worker", Text),
    sqlite_with_rowid=False,
)

# Sums of the scores table, kept in the same transactions, so that no overview has to read it.
totals = Table(
    "scorekit_totals",
    metadata,
    Column("source", Text, primary_key=True),
    Column("scorer", Text, primary_key=True),
    Column("target", Text, primary_key=True),
    Column("version", Text, primary_key=True),
    Column("day", Integer, primary_key=True),  # Days since 1970, in UTC.
    Column("status", Text, primary_key=True),
    Column("tenth", Integer, primary_key=True),  # Which tenth of the scale the value is in, 0 to 9.
    Column("scale", Double, nullable=False),
    Column("higher_is_better", Boolean, nullable=False),
    Column("count", BigInteger, nullable=False),
    Column("total", Double, nullable=False),
    Column("squares", Double, nullable=False),
    Column("tokens", BigInteger, nullable=False),
    Column("cost", Double, nullable=False),
    Column("unpriced", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

attachments = Table(
    "scorekit_attachments",
    metadata,
    Column("target", Text, primary_key=True),
    Column("scorer", Text, primary_key=True),
    Column("description", Text, nullable=False),
    Column("unsampled", BigInteger, nullable=False),
    Column("lost", BigInteger, nullable=False),
)

replies = Table(
    "scorekit_replies",
    metadata,
    Column("key", Text, primary_key=True),
    Column("run_id", Text, nullable=False),  # The run that first asked, so that pruning it removes the reply.
    Column("reply", Text, nullable=False),
    Index("scorekit_replies_run", "run_id"),
)

spending = Table(
    "scorekit_spending",
    metadata,
    Column("day", Integer, primary_key=True),
    Column("judge", Text, primary_key=True),
    Column("cost", Double, nullable=False),
)

# An experiment's runs have ids that start with its own and a colon.
experiments = Table(
    "scorekit_experiments",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("status", Text, nullable=False),
    Column("data", Text, nullable=False),
)

marks = Table(
    "scorekit_marks",
    metadata,
    Column("score_id", BigInteger, primary_key=True, autoincrement=False),
    Column("agrees", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
)
