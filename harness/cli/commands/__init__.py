"""Each module here has one `command`, which `app.py` imports only when it is asked for."""
