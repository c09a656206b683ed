"""Fits the floor's head on the states that train.js has written, and writes its weights and its odds for each set."""
import base64
import json
import sys
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

CACHE = Path(sys.argv[1])
CLASSES = sys.argv[2].split(",")
TOPICS, MATTERS, SUBJECTS = 6, len(CLASSES) - 3, CLASSES[-3:]
FEATURES, HIDDEN, WINDOWS = 3 * 384, 192, (5, 15)
EPOCHS, TOKENS_A_BATCH, RATE, DECAY, DROPOUT, SOFTENING = 6, 1500, 2e-3, 0.1, 0.15, 0.01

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
    """src/models/floor-head.ts builds the same graph."""

    def __init__(self, mean, spread):
        super().__init__()
        self.mean, self.spread = mean, spread
        self.token = nn.Linear(FEATURES, HIDDEN)
        self.window = nn.Linear(len(WINDOWS) * HIDDEN, HIDDEN)
        self.matters = nn.Linear(HIDDEN, 1 + MATTERS)
        self.passage = nn.Linear(2 * HIDDEN, HIDDEN // 2)
        self.subjects = nn.Linear(HIDDEN // 2, len(SUBJECTS))
        nn.init.constant_(self.matters.bias, -3)

    def folded(self):
        """The first layer with the standardising of its input folded in."""
        weight = self.token.weight / self.spread
        return weight, self.token.bias - weight @ self.mean

    def forward(self, batch):
        lengths = [row["size"] // FEATURES for row in batch]
        real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        x = torch.cat([states_of(row) for row in batch]).float().sub_(self.mean)
        # A dimension is dropped for a whole batch, since a window would average away what is dropped token by token.
        weight = self.token.weight / self.spread * F.dropout(torch.ones(FEATURES), DROPOUT, self.training)
        flat = F.relu(F.linear(x, weight, self.token.bias))
        tokens = flat.new_zeros(*real.shape, HIDDEN).masked_scatter(real[..., None], flat)
        tokens = tokens * F.dropout(torch.ones(len(batch), 1, HIDDEN), 0.1, self.training)
        distances = (torch.arange(real.shape[1])[:, None] - torch.arange(real.shape[1])).abs()
        pooled = [((distances <= width // 2) / width) @ tokens for width in WINDOWS]
        matters = self.matters(F.relu(self.window(torch.cat(pooled, 2))))
        whole = torch.cat([tokens[:, 0], tokens.sum(1) / real.sum(1, keepdim=True)], 1)
        return matters, self.subjects(F.relu(self.passage(whole))), real


def highest(logits, where):
    return logits.masked_fill(~where[..., None], -30).amax(1)


def subject_of(row):
    """A personal remark inside work gives its passage no clear subject, so such a mix teaches none."""
    name = row["classes"][0]
    subject = "work" if name == "confidential" else name if name in SUBJECTS else "personal"
    return -1 if row.get("isMixed") and subject != "work" else SUBJECTS.index(subject)


def loss_of(head, batch):
    matters, subjects, real = head(batch)
    named = torch.tensor([[float(name in row["classes"]) for name in CLASSES[:MATTERS]] for row in batch])
    wanted = torch.cat([named[:, :TOPICS].amax(1, keepdim=True), named], 1)
    at = torch.arange(real.shape[1])
    start, end = torch.tensor([row.get("span") or [0, len(at)] for row in batch]).T[..., None]
    inside = real & (at >= start) & (at <= end + 1)
    away = real & ((at < start - WINDOWS[1] // 2) | (at > end + WINDOWS[1] // 2))
    # A matter must show somewhere in its remark, and one that is absent nowhere.
    found = torch.where(wanted > 0, highest(matters, inside), highest(matters, real))
    weights = torch.tensor([3.0] + [0.7] * TOPICS + [1.5] * (MATTERS - TOPICS))
    soft = wanted * (1 - 2 * SOFTENING) + SOFTENING * torch.tensor([1.0] + [0.2] * MATTERS)
    # Fewer harmless examples are mixed than private ones, and a seam must not come to count as a sign.
    # Remarks that are woven into a request are the hardest, and the fewest.
    counts = torch.tensor([2.5 if row.get("isMixed") and (not row["isPrivate"] or row.get("file") == "woven") else 1.0 for row in batch])
    loss = (F.binary_cross_entropy_with_logits(found, soft, reduction="none") * weights * counts[:, None]).sum()
    loss += 0.3 * (F.softplus(highest(matters, away)) * wanted).sum()
    throughout = (F.softplus(-matters) * inside[..., None]).sum(1) / inside.sum(1, keepdim=True).clamp(1)
    loss += 0.2 * (throughout * wanted).sum()
    labels = torch.tensor([subject_of(row) for row in batch])
    return (loss + F.cross_entropy(subjects, labels, ignore_index=-1, label_smoothing=0.02, reduction="sum")) / 64


def fit(rows):
    some = torch.cat([states_of(row) for row in rows[::20]]).float()
    head = Head(some.mean(0), some.std(0))
    epochs = [list(batches_of(rows)) for _ in range(EPOCHS)]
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


def write_odds(head, name):
    rows = rows_of(name)
    for batch in batches_of([row for row in rows if row.get("validates") or name != "train"]):
        matters, subjects, real = head(batch)
        for row, odds in zip(batch, torch.cat([highest(matters, real).sigmoid(), subjects.softmax(1)], 1)):
            row["odds"] = (odds * 255).round().int().tolist()
    (CACHE / f"{name}.odds.json").write_text(json.dumps([row for row in rows if "odds" in row]))


def packed(weight, bias):
    """A layer as int8 rows in base64, each with its scale."""
    scales = weight.abs().amax(1) / 127
    rows = (weight / scales[:, None]).round().to(torch.int8).numpy().tobytes()
    return {"rows": base64.b64encode(rows).decode(), "scales": rounded(scales), "bias": rounded(bias)}


def rounded(values):
    return [float(f"{value:.5g}") for value in values.tolist()]


training = [row for row in rows_of("train") if not row["validates"]]
head = fit(training)
with torch.no_grad():
    layers = {name: packed(layer.weight, layer.bias) for name, layer in head.named_children()}
    layers["token"] = packed(*head.folded())
    (CACHE / "head.json").write_text(json.dumps(layers))
    for name in sys.argv[3:]:
        write_odds(head, name)
