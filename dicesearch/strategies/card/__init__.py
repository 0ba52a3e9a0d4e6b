"""A card: a rule with few numbers, which a person can follow at the table.

`groups` sorts situations as a player can; `rule` has the numbers and what they mean; `strategy`
plays by them; and `entry` writes them as Python.
"""
