"""Whether live scoring shows trouble, and telling the team."""
