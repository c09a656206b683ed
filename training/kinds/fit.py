"""Fits the head of kinds on the states that train.js has written, and writes its weights and its odds for each set."""
import sys

import torch
import torch.nn.functional as F
from head import Head, fit, highest, regions_of, rows_of, write_odds

OUTPUTS = sys.argv[2].split(",")
HIDDEN, EPOCHS, SOFTENING = 128, 5, 0.02


def loss_of(head, batch):
    """A row wants odds of each output, or null where it says nothing of that one."""
    logits, _, real = head(batch)
    known = torch.tensor([[row["wants"][name] is not None for name in OUTPUTS] for row in batch])
    wanted = torch.tensor([[float(row["wants"][name] or 0) for name in OUTPUTS] for row in batch])
    inside, away = regions_of(batch, real)
    found = torch.where(wanted > 0, highest(logits, inside), highest(logits, real))
    loss = F.binary_cross_entropy_with_logits(found, wanted * (1 - SOFTENING) + SOFTENING / 10, reduction="none")
    throughout = (F.softplus(-logits) * inside[..., None]).sum(1) / inside.sum(1, keepdim=True).clamp(1)
    # The talk around a marked part may well ask for work.
    elsewhere = F.softplus(highest(logits, away)) * torch.tensor([name != "task" for name in OUTPUTS])
    return ((loss + (wanted == 1) * (0.3 * elsewhere + 0.2 * throughout)) * known).sum() / 64


def odds_of(batch):
    logits, _, real = head(batch)
    return highest(logits, real).sigmoid()


training = [row for row in rows_of("kinds") if not row["validates"]]
head = fit(Head(training, HIDDEN, len(OUTPUTS)), training, loss_of, EPOCHS)
with torch.no_grad():
    head.write("kinds.head")
    for name in sys.argv[3:]:
        write_odds(name, odds_of)
