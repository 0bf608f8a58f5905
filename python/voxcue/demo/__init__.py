"""A synthetic corpus, in the benchmark corpora's layout, that the recipe can run on anywhere."""
