"""The searches that begin from strategies or games that the user gives, each as a run."""
