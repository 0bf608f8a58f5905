"""Model packs: all that a run has learnt, in a folder that scores new audio anywhere."""
