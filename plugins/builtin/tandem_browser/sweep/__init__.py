"""Getting all of a virtual or endless list, by scrolling through it."""
