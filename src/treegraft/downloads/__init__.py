"""Outside data: what the publishers have, and how to fetch no more of it than is needed."""
