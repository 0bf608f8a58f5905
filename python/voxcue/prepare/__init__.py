"""One module per corpus, each with a `prepare(folder, **options)`. Nothing else knows a corpus."""
