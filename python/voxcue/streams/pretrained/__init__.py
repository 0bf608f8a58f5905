"""Pretrained speech models behind the `whisper` and `encoder` streams. They need PyTorch."""
