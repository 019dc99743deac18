"""This folder reads Python source as text and as a tree. It runs nothing."""
