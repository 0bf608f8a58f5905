import numpy as np
from made_up import aligned, batch_of

from voxcue.streams.prosody import PAUSE, PseudoSyllables, SyllableProsody


def test_each_swell_of_voiced_energy_is_a_pseudo_syllable():
    frames = np.arange(130)
    voicing = (frames < 60) | (frames >= 100)
    energy = -np.cos(2 * np.pi * frames / 20)
    tracks = np.column_stack([voicing, 5 + frames / 100, energy])
    batch = batch_of(pitch={"voiced": tracks, "unvoiced": tracks * [0, 1, 1]})
    values = dict(PseudoSyllables("pitch").extract(batch, None))
    measures, tokens = values["voiced"]["measures"], values["voiced"]["tokens"]
    np.testing.assert_allclose(np.exp(measures[:, 12]), [20, 20, 20, 20, 10], rtol=1e-5)
    np.testing.assert_allclose(measures[1, :6], [5.295, 0.095, 0, 0, 0, 0], atol=1e-5)
    np.testing.assert_allclose(tokens[3], [PAUSE, *[np.log(40)] * 13])
    np.testing.assert_array_equal(np.delete(tokens, 3, axis=0)[:, 1:], measures)
    assert list(values) == ["voiced"]
    assert batch.skipped == {"unvoiced": "no voiced speech"}


def test_syllables_carry_their_word_list_and_their_own_measures():
    phones = aligned(["DH AH", "SIL", "S T AA P T", "AH B AW T"])
    tracks = np.column_stack([np.ones(74), np.arange(74), -np.arange(74)])
    batch = batch_of(
        phones={"a": phones, "silent": aligned(["SIL"])},
        words={"a": "THE STOPPED ABOUT", "silent": ""},
        pitch={"a": tracks, "silent": tracks},
    )
    extractor = SyllableProsody("phones", "words", "pitch", ("about on", "A THE"))
    ((_, tokens),) = extractor.extract(batch, None)
    assert tokens[:, 0].tolist() == [2, PAUSE, 0, 1, 1]
    durations, pitch = np.log1p([8, 4, 8, 4]), [47.5, 1.5, 57, 19**0.5]
    energy = [-47.5, -1.5, -38, 19**0.5]
    np.testing.assert_allclose(tokens[2, 1:], [*durations, 1, *pitch, *energy], rtol=1e-5)
