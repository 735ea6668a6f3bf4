"""Looking after tess itself: doctor, models and updates."""
