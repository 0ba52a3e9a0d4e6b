"""The one host for users' code, be it a game or an entry: a process that may hang or crash.

`process` is the parent's end and `channel` the child's. They talk in lines of JSON. A message that
has a `length` is followed by so many bytes.
"""
