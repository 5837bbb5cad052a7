"""MiniMax as Tandem's slow model."""
