#!/usr/bin/env bash
pip install --quiet -r golf-requirements.txt
