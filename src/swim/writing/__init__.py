"""The writing loop: plan, draft, slip, pick."""
