"""The queue on Postgres, which is Procrastinate's. It delivers jobs; the jobs table still says which are owed."""
