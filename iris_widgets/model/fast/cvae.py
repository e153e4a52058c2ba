"""The network that is trained: a conditional VAE with one classifier head per pathway."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from iris_widgets.model.features import DEPTH
from iris_widgets.model.inference import InputTransform, Layer

GENE_PARTS = 10
"""Each step reconstructs one part of the genes, in turn. The decoder is most of a VAE's cost."""

LEAST_DEPTH_KEPT = 0.15


@dataclass(frozen=True)
class Caution:
    """How hard training works against relying on a few genes.

    Attributes
    ----------
    genes_seen
        The share of the genes that each step shows the encoder.
    gene_bias
        The standard deviation of each gene's log capture rate.
    """

    genes_seen: float
    gene_bias: float
    weight_decay: float


class Cvae(nn.Module):
    """Only the decoder is told a cell's batch, so the encoder reads cells from any batch.

    All randomness comes from `generator`. The global one belongs to the user's notebook, which
    keeps running beside a training job.
    """

    def __init__(
        self,
        transform: InputTransform,
        batches: int,
        pathways: int,
        sizes: Mapping[str, int],
        caution: Caution,
        generator: torch.Generator,
    ) -> None:
        super().__init__()
        self._caution, self._generator, device = caution, generator, generator.device
        genes, hidden, latent = len(transform.mean), sizes["n_hidden"], sizes["n_latent"]
        self._mean = torch.as_tensor(transform.mean, device=device)
        self.gene_weights = nn.Parameter(0.5 * genes**-0.5 * self._normal(genes, hidden))
        self.hidden_bias = nn.Parameter(torch.zeros(hidden, device=device))
        self.deeper = nn.ModuleList(self._linear(hidden, hidden, gain=6**0.5) for _ in range(sizes["n_layers"] - 1))
        self.latent_mean = self._linear(hidden, latent)
        self.latent_spread = self._linear(hidden, latent)
        self.heads = self._linear(latent, pathways)
        self.decoder_hidden = self._linear(latent, hidden)
        self.decoder = nn.Parameter(0.03 * self._normal(genes, hidden))
        log_share = torch.as_tensor(transform.share, device=device).clamp(min=1e-9).log()
        self.batch_baseline = nn.Parameter(log_share.repeat(batches, 1))
        self.log_dispersion = nn.Parameter(torch.ones(genes, device=device))

    def forward(self, counts: Tensor, batch: Tensor, part: int) -> tuple[Tensor, Tensor]:
        """Return each cell's negative evidence lower bound, as one `part` of it, and its pathway logits."""
        depth = counts.sum(1, keepdim=True)
        hidden = self._encode_corrupted(counts, depth).relu()
        for layer in self.deeper:
            hidden = layer(hidden).relu()
        mean, spread = self.latent_mean(hidden), functional.softplus(self.latent_spread(hidden) - 1) + 1e-4
        latent = mean + spread * self._normal(*mean.shape)
        divergence = (0.5 * (mean.square() + spread.square() - 1) - spread.log()).sum(1)

        genes = slice(part, None, GENE_PARTS)
        # Not plain indexing, whose gradient is summed in an order that varies between runs.
        baseline = self.batch_baseline[:, genes].index_select(0, batch)
        log_mean = self.decoder_hidden(latent).relu() @ self.decoder[genes].T + baseline + depth.log()
        log_likelihood = negative_binomial(counts[:, genes], log_mean, self.log_dispersion[genes])
        return divergence / GENE_PARTS - log_likelihood.sum(1), self.heads(latent)

    def classifier(self) -> tuple[Layer, ...]:
        """Export the path from transformed counts to logits, through the latent mean."""

        def layer(weight: Tensor, bias: Tensor, activation: str) -> Layer:
            return Layer(weight.detach().contiguous().cpu().numpy(), bias.detach().cpu().numpy(), activation)

        return (
            layer(self.gene_weights, self.hidden_bias - self._mean @ self.gene_weights, "relu"),
            *(layer(deeper.get_parameter("weight").T, deeper.get_parameter("bias"), "relu") for deeper in self.deeper),
            layer(self.latent_mean.weight.T, self.latent_mean.bias, "none"),
            layer(self.heads.weight.T, self.heads.bias, "none"),
        )

    def _encode_corrupted(self, counts: Tensor, depth: Tensor) -> Tensor:
        """Apply the first layer to cells as another lab might have measured them.

        Many genes are hidden, the others are captured better or worse, and each cell is
        sequenced less deeply. So no call can rest on depth, on a platform, or on a few genes.
        """
        seen = self._uniform(counts.shape[1]).argsort()[: round(counts.shape[1] * self._caution.genes_seen)]
        kept = LEAST_DEPTH_KEPT ** self._uniform(len(counts), 1).square()
        capture = (self._caution.gene_bias * self._normal(8, len(seen))).exp().repeat(len(counts) // 8, 1)
        # Uniform for every count, and independent for any two, at a fraction of the random draws.
        dither = (self._uniform(len(counts), 1) + self._uniform(len(seen))).frac_()
        drawn = dither.addcmul_(counts.index_select(1, seen), capture.mul_(kept)).floor_()
        values = (drawn * (DEPTH / (depth * kept)) + 1).log_() - self._mean[seen]
        return values @ self.gene_weights.index_select(0, seen) / self._caution.genes_seen + self.hidden_bias

    def _linear(self, inputs: int, outputs: int, gain: float = 1) -> nn.Linear:
        layer = nn.Linear(inputs, outputs, device="meta")
        layer.weight = nn.Parameter(gain * (3 * inputs) ** -0.5 * self._normal(outputs, inputs))
        layer.bias = nn.Parameter(torch.zeros(outputs, device=self._generator.device))
        return layer

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self._generator, device=self._generator.device)

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._generator, device=self._generator.device)


def negative_binomial(counts: Tensor, log_mean: Tensor, log_dispersion: Tensor) -> Tensor:
    """Return the log probability of counts whose variance is mean + mean² / dispersion."""
    dispersion, log_odds = log_dispersion.exp(), log_mean - log_dispersion
    ways = (counts + dispersion).lgamma() - dispersion.lgamma() - (counts + 1).lgamma()
    return ways + counts * log_odds - (counts + dispersion) * functional.softplus(log_odds)
