"""The commands of the core. Each is imported only when it is called."""
