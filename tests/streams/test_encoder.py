"""Small random models, with Hugging Face's own forward pass as the oracle."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from made_up import trained_and_extracted

from voxcue.arrays import EXACT
from voxcue.audio.recording import Recording
from voxcue.engine.pipeline import InputBatch
from voxcue.errors import VoxcueError
from voxcue.streams.encoder import Encoder
from voxcue.streams.encoder_frames import EncoderFrames
from voxcue.streams.windows import Window, speech_windows

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

WORDS = ["7", "~", *(consonant + vowel for consonant in "bdfgkl" for vowel in "aeiou")]
END, START, ENGLISH, FRENCH, TRANSCRIBE, NO_SPEECH, NO_TIMES = range(len(WORDS), len(WORDS) + 7)
NOISE = np.random.default_rng(0).normal(0, 0.1, 16000 * 40).astype("f")
CLIP = NOISE[:32000] * np.linspace(0, 1, 32000, dtype="f")


@pytest.fixture(autouse=True)
def full_precision(monkeypatch, all_is_speech):
    monkeypatch.setenv(EXACT, "1")


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whisper")
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    config = transformers.WhisperConfig(
        **{f"{half}_{size}": sizes[size] for half in ("encoder", "decoder") for size in sizes},
        **dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"), END),
        vocab_size=NO_TIMES + 1,
        d_model=128,
        decoder_start_token_id=START,
    )
    torch.manual_seed(0)
    model = transformers.WhisperForConditionalGeneration(config).eval().requires_grad_(False)
    for weights in model.parameters():
        weights += 0.1 * torch.randn_like(weights)
    model.model.decoder.embed_positions.weight *= 30  # or it repeats one token
    model.half().float()  # the precision of published weights
    model.save_pretrained(folder)
    tokens = {
        "decoder_start_token_id": START,
        "eos_token_id": END,
        "lang_to_id": {"<|en|>": ENGLISH, "<|fr|>": FRENCH},
        "task_to_id": {"transcribe": TRANSCRIBE},
        "no_timestamps_token_id": NO_TIMES,
        "suppress_tokens": [1],
        "begin_suppress_tokens": [END],
    }
    (folder / "generation_config.json").write_text(json.dumps(tokens))
    vocabulary = tokenizers.models.WordLevel({word: i for i, word in enumerate(WORDS)})
    tokenizers.Tokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    return Encoder(str(folder), "vad", words=True, pad_to=0), model


def heard_batch(**samples):
    """The first fifth of a second is not speech."""
    recordings = {key: Recording(key, samples=(16000, own)) for key, own in samples.items()}
    vad = {key: np.arange(len(own) // 160) >= 20 for key, own in samples.items()}
    return InputBatch(recordings, {"vad": vad}.get, load=None)


def extracted(extractor, **samples):
    return dict(extractor.extract(heard_batch(**samples), extractor.load(None)))


def pooled(layers):
    speech = torch.cat(layers)[:, 10:100].detach()
    return torch.cat([speech.mean(dim=1), speech.std(dim=1, correction=0)], dim=1)


def test_whisper_agrees_with_hugging_faces(whisper):
    from voxcue.text.spelling import spoken_words

    extractor, model = whisper
    parts = extracted(replace(extractor, pad_to=30), a=CLIP)["a"]
    mel = transformers.WhisperFeatureExtractor()(CLIP, sampling_rate=16000, return_tensors="pt")
    heard = model.model.encoder(mel["input_features"], output_hidden_states=True)
    np.testing.assert_allclose(parts["layers"], pooled(heard.hidden_states), atol=1e-3, rtol=1e-3)

    tokens = [START, ENGLISH, TRANSCRIBE, NO_TIMES]
    while tokens[-1] != END and len(tokens) < 4 + 22:
        logits = model(encoder_outputs=heard, decoder_input_ids=torch.tensor([tokens])).logits[0]
        tokens.append(2 + int(logits[-1, 2 : END + (len(tokens) > 4)].argmax()))
    languages = logits[0, [ENGLISH, FRENCH]].log_softmax(dim=0)
    np.testing.assert_allclose(parts["languages"], languages, atol=1e-3)
    assert parts["words"].split() == spoken_words(" ".join(WORDS[t] for t in tokens[4:] if t < END))
    assert len(set(tokens[4:])) > 2


@pytest.mark.parametrize("capabilities", [dict, torch.cpu.get_capabilities], ids=["bytes", "own"])
def test_a_recording_is_heard_alike_in_any_batch(whisper, capabilities, monkeypatch):
    exact = extracted(whisper[0], a=CLIP)["a"]["layers"]
    monkeypatch.delenv(EXACT)
    monkeypatch.setattr(torch.cpu, "get_capabilities", capabilities)
    alone = extracted(whisper[0], a=CLIP)["a"]
    assert 0 < np.linalg.norm(alone["layers"] - exact) < 0.05 * np.linalg.norm(exact)
    others = {f"b{index}": NOISE[index * 999 :][:8000] for index in range(15)}
    together = extracted(whisper[0], **others, long=NOISE, a=CLIP)
    assert list(together) == [*others, "long", "a"]
    np.testing.assert_equal(together["a"], alone)
    del alone["words"]
    np.testing.assert_equal(extracted(replace(whisper[0], words=False), a=CLIP)["a"], alone)


def test_a_few_frames_stand_for_the_silence_where_its_positions_are_alike(whisper):
    extractor, batch = replace(whisper[0], pad_to=15), heard_batch(a=CLIP)
    heard, frames = [], []
    for thinning in (1, 8):
        model = replace(extractor, thinning=thinning).load(None)
        model.encoder.positions = model.encoder.positions[:1].expand(1500, -1)
        heard.append(dict(extractor.extract(batch, model))["a"])
        frames.append(len(model.encode(next(speech_windows(batch, "vad", "")))[0]))
    assert frames == [750, 224]
    for part in ("layers", "languages"):
        np.testing.assert_allclose(heard[1][part], heard[0][part], atol=0.05)


@pytest.mark.parametrize("seconds", [0.3, 13.5, 14.49, 29.2, 30])
def test_thinning_keeps_all_speech_in_its_place_and_reaches_the_end(whisper, seconds):
    model = replace(whisper[0], pad_to=15, thinning=8).load(None)
    window = Window("a", NOISE[: round(16000 * seconds)], np.ones(round(100 * seconds), bool))
    positions = model._places(window).positions.tolist()
    assert positions == sorted(set(positions))
    assert positions[: len(window.speech) // 2] == list(range(len(window.speech) // 2))
    assert positions[-1] + 1 == 50 * np.clip(np.ceil(seconds + 1), 15, 30)


def test_whisper_hears_alike_on_the_mock_gpu(whisper, request):
    extractor = replace(whisper[0], pad_to=5, thinning=8)
    expected = extracted(extractor, a=CLIP[:8000])["a"]
    request.getfixturevalue("mock_gpu")
    found = extracted(extractor, a=CLIP[:8000])["a"]
    np.testing.assert_allclose(found["layers"], expected["layers"], atol=0.3, rtol=0.05)
    assert found["words"].split()[0] == expected["words"].split()[0]


def test_words_are_dropped_where_the_model_hears_no_speech(whisper, monkeypatch):
    monkeypatch.setattr("voxcue.streams.pretrained.whisper.SILENCE_PROBABILITY", 0)
    monkeypatch.setattr("voxcue.streams.pretrained.whisper.SILENCE_LOG_PROBABILITY", 0)
    assert list(extracted(whisper[0], a=CLIP)["a"]) == ["layers", "languages"]


def test_frames_near_speech_keep_the_directions_that_change_most(whisper, tmp_path):
    extractor = EncoderFrames(whisper[0].model, "vad", layer=1, dimensions=5)
    frames = trained_and_extracted(extractor, heard_batch(a=CLIP), tmp_path / "few")["a"]
    whole = replace(extractor, dimensions=128)
    every = trained_and_extracted(whole, heard_batch(a=CLIP), tmp_path / "all")["a"]
    assert frames.shape == (95, 5)
    np.testing.assert_allclose(frames, every[:, :5], atol=1e-3)
    change = np.square(every[4:] - every[:-4]).sum(axis=0)
    assert change[:5].min() > change[5:].max()


def test_frames_are_of_the_layer_that_is_named(whisper, tmp_path):
    extractor = EncoderFrames(whisper[0].model, "vad", layer=2, dimensions=128, margin=0)
    frames = trained_and_extracted(extractor, heard_batch(a=CLIP), tmp_path / "model")["a"]
    mean = frames.mean(axis=0) @ extractor.load(tmp_path / "model").directions.T
    layers = extracted(replace(whisper[0], words=False), a=CLIP)["a"]["layers"]
    np.testing.assert_allclose(mean, layers[2, :128], atol=1e-3)
    with pytest.raises(VoxcueError, match="has 2 layers: lower `layer`"):
        trained_and_extracted(replace(extractor, layer=3), heard_batch(a=CLIP), tmp_path / "deep")


def test_wav2vec_gives_layers_but_no_words(tmp_path):
    config = transformers.Wav2Vec2Config(
        hidden_size=48, num_hidden_layers=2, intermediate_size=8, conv_dim=[8] * 7
    )
    model = transformers.Wav2Vec2Model(config).eval()
    model.save_pretrained(tmp_path)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path)
    heard = model(torch.tensor((CLIP - CLIP.mean()) / CLIP.std())[None], output_hidden_states=True)
    parts = extracted(Encoder(str(tmp_path), "vad"), a=CLIP)["a"]
    assert list(parts) == ["layers"]
    np.testing.assert_allclose(parts["layers"], pooled(heard.hidden_states), atol=0.03)
    with pytest.raises(VoxcueError, match="is of type wav2vec2"):
        Encoder(str(tmp_path), "vad", words=True).load(None)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"config.json": '{"model_type": "whisper"}', "pytorch_model.bin": ""}, "no model.safet"),
        ({"config.json": '{"model_type": "whisper"}', "model.safetensors": "cut"}, "is damaged"),
        ({"config.json": '{"model_type": "custom"}'}, "is of type custom"),
        ({"config.json": "<html>"}, "is damaged"),
    ],
)
def test_unusable_folders_are_refused(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(VoxcueError, match=message):
        Encoder(str(tmp_path), "vad").load(None)


def test_a_missing_folder_and_a_missing_extra_are_named(tmp_path, monkeypatch):
    with pytest.raises(VoxcueError, match=r"cannot get config\.json of .*gone"):
        Encoder(str(tmp_path / "gone"), "vad").load(None)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(VoxcueError, match=r"setup\.sh neural"):
        Encoder(str(tmp_path), "vad").load(None)
