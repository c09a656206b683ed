"""What both heads share: the states that states.js has written, the layers that judge windows of tokens, and the fit."""
import base64
import json
import sys
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

CACHE = Path(sys.argv[1])
FEATURES, WINDOWS = 3 * 384, (5, 15)
TOKENS_A_BATCH, RATE, DECAY, DROPOUT = 1500, 2e-3, 0.1, 0.15

torch.manual_seed(1)
torch.set_num_threads(1)
STATES = torch.from_numpy(np.memmap(CACHE / "states.bf16", dtype=np.int16, mode="c")).view(torch.bfloat16)


def rows_of(name):
    return json.loads((CACHE / f"{name}.json").read_text())


def states_of(row):
    return STATES[row["offset"] : row["offset"] + row["size"]].view(-1, FEATURES)


def batches_of(rows):
    """Rows of like length go together, so that little is padding."""
    batch = []
    for row in sorted(rows, key=lambda row: row["size"] * (1 + 0.2 * torch.rand(1).item())):
        batch.append(row)
        if len(batch) * row["size"] >= TOKENS_A_BATCH * FEATURES or len(batch) == 96:
            yield batch
            batch = []
    if batch:
        yield batch


class Head(nn.Module):
    """src/models/heads.ts builds the same graph."""

    def __init__(self, rows, hidden, outputs):
        super().__init__()
        some = torch.cat([states_of(row) for row in rows[::20]]).float()
        self.mean, self.spread = some.mean(0), some.std(0)
        self.token = nn.Linear(FEATURES, hidden)
        self.window = nn.Linear(len(WINDOWS) * hidden, hidden)
        self.matters = nn.Linear(hidden, outputs)
        nn.init.constant_(self.matters.bias, -3)

    def forward(self, batch):
        """The logits of each window, the hidden states of each token, and which tokens are not padding."""
        lengths = [row["size"] // FEATURES for row in batch]
        real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        x = torch.cat([states_of(row) for row in batch]).float().sub_(self.mean)
        # A dimension is dropped for a whole batch, since a window would average away what is dropped token by token.
        weight = self.token.weight / self.spread * F.dropout(torch.ones(FEATURES), DROPOUT, self.training)
        flat = F.relu(F.linear(x, weight, self.token.bias))
        tokens = flat.new_zeros(*real.shape, flat.shape[1]).masked_scatter(real[..., None], flat)
        tokens = tokens * F.dropout(torch.ones(len(batch), 1, flat.shape[1]), 0.1, self.training)
        distances = (torch.arange(real.shape[1])[:, None] - torch.arange(real.shape[1])).abs()
        pooled = [((distances <= width // 2) / width) @ tokens for width in WINDOWS]
        return self.matters(F.relu(self.window(torch.cat(pooled, 2)))), tokens, real

    def write(self, name):
        """The first layer is written with the standardising of its input folded in."""
        layers = {name: packed(layer.weight, layer.bias) for name, layer in self.named_children()}
        weight = self.token.weight / self.spread
        layers["token"] = packed(weight, self.token.bias - weight @ self.mean)
        (CACHE / f"{name}.json").write_text(json.dumps(layers))


def highest(logits, where):
    return logits.masked_fill(~where[..., None], -30).amax(1)


def regions_of(batch, real):
    """The tokens of each row's marked part, and those that are more than a window away from it."""
    at = torch.arange(real.shape[1])
    start, end = torch.tensor([row.get("span") or [0, len(at)] for row in batch]).T[..., None]
    margin = WINDOWS[1] // 2
    return real & (at >= start) & (at <= end + 1), real & ((at < start - margin) | (at > end + margin))


def fit(head, rows, loss_of, passes):
    epochs = [list(batches_of(rows)) for _ in range(passes)]
    optimiser = torch.optim.AdamW(head.parameters(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=sum(map(len, epochs)), pct_start=0.1)
    for batches in epochs:
        for at in torch.randperm(len(batches)):
            optimiser.zero_grad()
            loss_of(head, batches[at]).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 5)
            optimiser.step()
            schedule.step()
    return head.eval()


def write_odds(name, odds_of):
    """Of a set that was fitted on, only the rows that were kept out."""
    rows = [row for row in rows_of(name) if row.get("validates", True)]
    for batch in batches_of(rows):
        for row, odds in zip(batch, odds_of(batch)):
            row["odds"] = (odds * 255).round().int().tolist()
    (CACHE / f"{name}.odds.json").write_text(json.dumps(rows))


def packed(weight, bias):
    """A layer as int8 rows in base64, each with its scale."""
    scales = weight.abs().amax(1) / 127
    rows = (weight / scales[:, None]).round().to(torch.int8).numpy().tobytes()
    return {"rows": base64.b64encode(rows).decode(), "scales": rounded(scales), "bias": rounded(bias)}


def rounded(values):
    return [float(f"{value:.5g}") for value in values.tolist()]
