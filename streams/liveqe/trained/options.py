"""What a user may set about a training."""

import msgspec


class Options(msgspec.Struct, frozen=True):
    """Without `epochs`, each system has its own number."""

    seed: int = 0
    epochs: int | None = None
    folds: int = 4
    source_spacy: str | None = None
    target_spacy: str | None = None
    encoder: str = "FacebookAI/xlm-roberta-base"
    seq2seq: str = "google-t5/t5-small"
    monolingual: str | None = None
