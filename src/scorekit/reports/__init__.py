"""Results for people and for programs. Users' text stays text in each format."""
