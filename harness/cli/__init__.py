"""The command line takes arguments in, and puts `rich` out. The features decide everything."""
