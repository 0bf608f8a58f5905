"""One module per corpus, each with a `prepare(folder) -> Corpus`. Nothing else knows a corpus."""
