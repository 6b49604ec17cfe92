"""The verbs, a module each. `loading` is the only place where a path becomes music."""
