"""Reading a screen: roles, layout, values, tables and outlines. Every stage uses these."""
