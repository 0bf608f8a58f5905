"""Sound as users bring it: decoding, choosing a channel, and simulated channels."""
