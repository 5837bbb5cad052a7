"""The `desktop` benchmark: tasks in Calc, Writer, an editor and a file manager, judged from files."""
