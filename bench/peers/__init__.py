"""The other tools. Each function runs in a process of its own, and times compute alone."""
