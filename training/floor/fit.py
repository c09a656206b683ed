"""Fits the floor's head on the states that train.js has written, and writes its weights and its odds for each set."""
import sys

import torch
import torch.nn.functional as F
from head import Head, fit, highest, regions_of, rows_of, write_odds
from torch import nn

CLASSES = sys.argv[2].split(",")
TOPICS, MATTERS, SUBJECTS = 6, len(CLASSES) - 3, CLASSES[-3:]
HIDDEN, EPOCHS, SOFTENING = 192, 6, 0.01


class Floor(Head):
    def __init__(self, rows):
        super().__init__(rows, HIDDEN, 1 + MATTERS)
        self.passage = nn.Linear(2 * HIDDEN, HIDDEN // 2)
        self.subjects = nn.Linear(HIDDEN // 2, len(SUBJECTS))

    def forward(self, batch):
        matters, tokens, real = super().forward(batch)
        whole = torch.cat([tokens[:, 0], tokens.sum(1) / real.sum(1, keepdim=True)], 1)
        return matters, self.subjects(F.relu(self.passage(whole))), real


def subject_of(row):
    """A personal remark inside work gives its passage no clear subject, so such a mix teaches none."""
    name = row["classes"][0]
    subject = "work" if name == "confidential" else name if name in SUBJECTS else "personal"
    return -1 if row.get("isMixed") and subject != "work" else SUBJECTS.index(subject)


def loss_of(head, batch):
    matters, subjects, real = head(batch)
    named = torch.tensor([[float(name in row["classes"]) for name in CLASSES[:MATTERS]] for row in batch])
    wanted = torch.cat([named[:, :TOPICS].amax(1, keepdim=True), named], 1)
    inside, away = regions_of(batch, real)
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


def odds_of(batch):
    matters, subjects, real = head(batch)
    return torch.cat([highest(matters, real).sigmoid(), subjects.softmax(1)], 1)


training = [row for row in rows_of("floor") if not row["validates"]]
head = fit(Floor(training), training, loss_of, EPOCHS)
with torch.no_grad():
    head.write("floor.head")
    for name in sys.argv[3:]:
        write_odds(name, odds_of)
