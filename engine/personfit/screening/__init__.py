"""A survey and its model together: what `screen`, `score` and `monitor` return."""
