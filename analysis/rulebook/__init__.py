"""The rules as a book would print them: each game's chapter, and errata."""
