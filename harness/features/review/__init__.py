"""This folder tells what a pull request would change. It reads git, and checks nothing out."""
