"""Tiny models of the real architectures, with random weights and the sample's words."""

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from liveqe.logs.reading import Reading
from liveqe.trained.data import read_data
from liveqe.trained.job import Job
from liveqe.trained.options import Options
from liveqe.trained.samples import Text
from tests.support.events import rows, write_log


@pytest.fixture(scope="session")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    thorough = [row for row in rows(2_400) if row.user == "thorough"]
    parts = {"train": thorough[160:], "dev": thorough[:80], "test": thorough[80:160]}
    return {name: write_log(folder / f"{name}.jsonl", part) for name, part in parts.items()}


def _tokeniser():
    texts = (text for row in rows(2_400) for text in (row.source, row.mt, row.post_edit))
    words = sorted({f"▁{word}" for text in texts for word in Text.of(text, False).words})
    pieces = ["<pad>", "</s>", "<unk>", "<s>", *words, *sorted(set("".join(words)))]
    core = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=2))
    core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    core.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    marks = {
        "pad_token": "<pad>",
        "eos_token": "</s>",
        "sep_token": "</s>",
        "unk_token": "<unk>",
        "cls_token": "<s>",
    }
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **marks)


@pytest.fixture(scope="session")
def options(tmp_path_factory):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    folder, tokeniser = tmp_path_factory.mktemp("pretrained"), _tokeniser()
    shared = {"vocab_size": len(tokeniser), "pad_token_id": 0, "eos_token_id": 1}
    encoder = transformers.XLMRobertaConfig(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64, **shared
    )
    seq2seq = transformers.T5Config(
        d_model=64, d_kv=16, d_ff=128, num_layers=1, num_heads=4, decoder_start_token_id=0, **shared
    )
    built = transformers.XLMRobertaModel(encoder), transformers.T5ForConditionalGeneration(seq2seq)
    for name, model in zip(("encoder", "seq2seq"), built, strict=True):
        for part in (model, tokeniser):
            part.save_pretrained(folder / name)
    return Options(folds=2, encoder=str(folder / "encoder"), seq2seq=str(folder / "seq2seq"))


@pytest.fixture(scope="session")
def job(logs, options, tmp_path_factory):
    train, dev = (read_data([logs[name]], Reading()) for name in ("train", "dev"))
    return Job(train.rows, dev.rows, train.shards, False, options, tmp_path_factory.mktemp("models"))
