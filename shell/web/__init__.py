"""`tess serve`: the fleet as a web app. `static/` is the browser's part."""
