"""From writing to speech sounds: spelling, the lexicon, phones and syllables."""
