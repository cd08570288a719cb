"""The product: plain logic in `core`, and the Django layers around it."""
