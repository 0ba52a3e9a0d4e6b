"""The built-in games. Each is an ordinary game file, which begins with its title and its rules."""
