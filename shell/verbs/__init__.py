"""Verbs that open a way in or look after tess itself."""
