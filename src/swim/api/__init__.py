"""The verbs that users call. `swim` exports each one, and loads it on first use."""
