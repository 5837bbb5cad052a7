"""`for each`: its verb, and the cursors that take it through values or through the rows on the screen."""
