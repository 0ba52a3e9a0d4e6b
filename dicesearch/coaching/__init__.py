"""The coach: one web page that advises at a real table, or plays against you.

The page holds the rules as arrays, and what each position is worth between turns. For each turn it
does one backward sweep. Its script is the plain JavaScript modules in `script/`, joined when the
page is written.
"""
