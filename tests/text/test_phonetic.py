from voxcue.text.phonetic import held_out_speakers, phones_of, transcribe, without_rare_phones


def test_words_are_spelled_in_phones_and_the_unspoken_are_dropped():
    assert transcribe(["Kind , nicht", ""], "de") == ["k-ɪ-n-t n-ɪ-ç-t", ""]  # noqa: RUF001


def test_tones_are_dropped():
    assert len({tuple(phones_of(each)) for each in transcribe(list("衣姨椅意"), "cmn")}) == 1


def test_rare_phones_fall_into_their_letters():
    transcripts = without_rare_phones(["tʲ-yø ts"] + ["ts-a"] * 10)
    assert transcripts == ["t-y-ø ts"] + ["ts-a"] * 10


def test_whole_speakers_are_held_out_up_to_the_share():
    speakers = ["talkative"] * 60 + [f"s{index % 20}" for index in range(40)]
    held = held_out_speakers(speakers, 0.1)
    assert sum(speaker in held for speaker in speakers) == 10
    assert held == held_out_speakers(speakers[::-1], 0.1)


def test_one_speaker_is_held_out_unless_there_is_no_other():
    assert len(held_out_speakers(["a", "b"] * 5, 0.1)) == 1
    assert not held_out_speakers(["a"] * 10, 0.1)
