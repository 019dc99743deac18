"""What the workflows do on GitHub, kept here so that it can be tested."""
