import type { Standing } from '../continuity/standing.ts';
import { planOfNote } from '../continuity/task-plans.ts';
import { DoryError } from '../contract/errors.ts';
import { waitingText } from '../contract/gate-words.ts';
import type { Kind } from '../contract/labels.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Audience } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { atomBehind } from '../gate/references.ts';
import { counts, withholdingsFor } from '../gate/withholdings.ts';
import type { Intake } from '../ingest/intake.ts';
import type { Labelling } from '../ingest/labelling.ts';
import { changeTasks } from '../ingest/task-changes.ts';
import { noting, tell, toldSource } from '../ingest/telling.ts';
import type { Memory } from '../memory/memory.ts';
import type { Models } from '../models/models.ts';
import type { Clock } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import { ALL_TOPICS, domainOf } from '../text/labels/bits.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  models: Models;
  clock: Clock;
  store: Store;
  memory: Memory;
  gate: Gate;
  standing: Standing;
  intake: Intake;
  labelling: Labelling;
}

interface Noted {
  text: string;
  kind?: Kind | 'hold' | 'done';
  corrects?: string;
}

async function addNote(needs: Needs, audience: Audience, { text, kind, corrects }: Noted): Promise<void> {
  if (kind === 'hold' || kind === 'done' || (kind === 'task' && !corrects))
    return changeTasks(needs, audience, {}, (board) => planOfNote(board, kind, text));
  const keep = await noting(needs, audience);
  const corrected = corrects ? atomBehind(needs.gate, audience, corrects) : undefined;
  await needs.labelling.labelNow(needs.store.write((tx) => keep(tx, { text, kind, corrected })));
}

export const NOTE_HANDLERS: Handlers<'remember' | 'note add', Needs> = {
  remember: {
    propose({ gate, memory }, { input: { text, domain }, audience }) {
      if (withoutOwnOutput(text).trim() === '')
        throw new DoryError('CLI_USAGE', 'That is a capsule, and Dory does not learn from itself.');
      const summary = [`Remember as your own words${domain ? `, in the ${domain} domain` : ''}: ${plainJson(text)}`];
      if (memory.boundaries.isContainedPath(audience.path))
        summary.push('It is contained, because the working folder is.');
      else if (gate.projects.isSealed(memory.places.locate(audience))) {
        summary.push('It belongs to the sealed project of the working folder.');
      }
      return { summary };
    },
    async run(needs, { input, audience }) {
      const { atoms } = needs.memory;
      const { added } = needs.store.write((tx) =>
        tell(tx, needs, { ...input, source: toldSource(needs, 'remembered'), place: audience.path || null }),
      );
      const atom_ids = added.map((n) => atoms.read(n).id);
      await needs.labelling.labelNow(added);
      const labels = added.reduce((bits, n) => bits | (atoms.columns.labels[n] ?? 0), 0);
      return {
        atom_id: atom_ids[0] as string,
        atom_ids,
        domain: domainOf(labels),
        sensitive: (labels & ALL_TOPICS) !== 0,
        withheld: counts(added.flatMap(withholdingsFor(needs.gate, audience))),
        ...(needs.labelling.blocked && { notice: waitingText(needs.models.embedding) }),
      };
    },
  },

  'note add': {
    async run(needs, { input, audience }) {
      await addNote(needs, audience, input);
      // The same answer whether it was new, a twin of a withheld atom, or something that the person erased.
      return { noted: true };
    },
  },
};
