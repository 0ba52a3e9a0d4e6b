"""A round robin. `round_robin` starts one."""
