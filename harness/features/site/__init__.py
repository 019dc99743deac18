"""This folder builds the site: static pages that show the board and judge entries."""
