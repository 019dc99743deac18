"""This folder reads and counts entries, and knows their seals and rounds. It runs nothing."""
