"""This folder holds the steps of the GitHub workflows, so that they can be tested.

An *offer* is an open pull request or a filled-in entry form. The gate takes three steps with it:

1. `offers` asks GitHub who sent what, and when.
2. `reviewing` judges it, in a job that cannot write.
3. `admitting` asks GitHub again and pushes what `gate` allows, in a job that runs no entry.
   `comment` then says what became of it.
"""
