# The site fills in the fields by their ids, and the gate finds them by their labels.
name: Enter a puzzle
description: Send an entry without a fork. The site's Enter button fills this in.
title: "Entry: "
body:
  - type: markdown
    attributes:
      value: >-
        This enters a Python file under your GitHub name. A comment will give its verdict and place.
        **Whoever can read this repository can read this issue,** so in an open round send only a seal.
  - type: input
    id: puzzle
    attributes:
      label: Puzzle
      description: The name of its folder in `cases/`.
    validations:
      required: true
  - type: textarea
    id: entry
    attributes:
      label: Entry
      description: >-
        The file in base64, so that no byte is lost: `base64 < you.py` prints it.
        In an open round it is the seal, `base64 < you.py.age`.
      render: text
    validations:
      required: true
