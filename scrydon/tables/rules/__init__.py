"""Holding every change of a table to its columns' rules, without letting a rule tell anyone what is masked for them.

`ingest.rules` judges rows. This package says which stored rows a rule has to see, and who may have it see them.
"""
