"""The network of the paper's Figure 2, whose input also has dependencies, endings, signals and rates."""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from liveqe.online.targets import TARGETS
from liveqe.trained.annotation.annotator import SIGNALS
from liveqe.trained.neural.rates import RATES

WORD_SIZE, TAG_SIZE, EXTRA_SIZE, CONTEXT = 64, 50, 16, 3
SIZES = (WORD_SIZE, TAG_SIZE, WORD_SIZE, TAG_SIZE, *[EXTRA_SIZE] * 3)  # in the order of `vocabulary.COLUMNS`
DROPOUT = 0.5


class BiGRU(nn.Module):
    """With layer normalisation, which torch's own lacks. Both directions run in one product."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.from_input = nn.Linear(inputs, 6 * size, bias=False)
        self.from_state = nn.Parameter(
            torch.stack([nn.init.orthogonal_(torch.empty(size, 3 * size)) for _ in "fb"])
        )
        self.gains = nn.Parameter(torch.full((2, 2, 1, 3 * size), 0.5))
        self.bias = nn.Parameter(torch.zeros(2, 1, 3 * size))

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """Both are indexed by word, then by sentence."""
        size = self.size
        ahead, back = layer_norm(self.from_input(x).float().unflatten(2, (2, -1)), (3 * size,)).unbind(2)
        given = torch.addcmul(self.bias, torch.stack([ahead, back.flip(0)], 1), self.gains[0])
        real = torch.stack([mask, mask.flip(0)], 1)[..., None].float()
        state, states, gain = given.new_zeros(2, x.shape[1], size), [], self.gains[1]
        for gates, new, present in zip(*given.split([2 * size, size], 3), real, strict=True):
            own_gates, own = (
                layer_norm(torch.bmm(state, self.from_state).float(), (3 * size,)) * gain
            ).split([2 * size, size], 2)
            reset, update = (gates + own_gates).sigmoid().chunk(2, 2)
            states.append(state := torch.lerp(state, torch.addcmul(new, reset, own).tanh(), update * present))
        ahead, back = torch.stack(states).unbind(1)
        return torch.cat([ahead, back.flip(0)], 2)


def _feed_forward(inputs: int, first: int, second: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, first), nn.ReLU(), nn.Linear(first, second), nn.ReLU())


class Network(nn.Module):
    def __init__(self, vocabularies: list[int]) -> None:
        super().__init__()
        self.embeddings = nn.ModuleList(map(nn.Embedding, vocabularies, SIZES, strict=False))
        inputs = CONTEXT * sum(SIZES) + SIGNALS + RATES
        self.first, self.first_gru = _feed_forward(inputs, 400, 400), BiGRU(400, 200)
        self.second, self.second_gru = _feed_forward(400, 200, 200), BiGRU(200, 100)
        self.last = nn.Sequential(_feed_forward(200, 100, 50), nn.Linear(50, TARGETS))
        for module in self.modules():
            if isinstance(module, nn.Embedding):
                nn.init.normal_(module.weight, std=0.1)
            elif isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight, 2**0.5)
                if module.bias is not None:
                    nn.init.zeros_(module.bias)

    def forward(self, ids: Tensor, signals: Tensor, mask: Tensor) -> Tensor:
        """The logits, by sentence, word and target. `ids` goes on by embedding and place in the context."""
        ids, mask = ids.transpose(0, 1), mask.T
        x = torch.cat([embedding(ids[:, :, k]).flatten(2) for k, embedding in enumerate(self.embeddings)], 2)
        x = torch.cat([nn.functional.dropout(x, DROPOUT, self.training), signals.transpose(0, 1)], 2)
        x = self.first_gru(self.first(x), mask)
        return self.last(self.second_gru(self.second(x), mask)).transpose(0, 1).float()

    def load(self, weights: dict[str, Tensor]) -> None:
        """Format 1 has no rates and one target, so the weights that it lacks are 0."""
        for name, own in self.state_dict().items():
            own.zero_()[tuple(map(slice, weights[name].shape))] = weights[name]
