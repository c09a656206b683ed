import { DoryError } from '../contract/errors.ts';
import type { Kind } from '../contract/labels.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Services } from '../daemon/services.ts';
import type { Audience } from '../gate/audience.ts';
import { atomBehind } from '../gate/served-line.ts';
import { noting } from '../ingest/noting.ts';
import { changeTasks, planOfNote } from '../ingest/task-changes.ts';
import { tell, toldSource } from '../ingest/tell.ts';
import { isInProject } from '../memory/places.ts';
import { ALL_TOPICS, domainOf } from '../text/labels/bits.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import type { Handlers } from './handler.ts';

interface Noted {
  text: string;
  kind?: Kind | 'hold' | 'done';
  corrects?: string;
}

async function addNote(services: Services, audience: Audience, { text, kind, corrects }: Noted): Promise<void> {
  if (kind === 'hold' || kind === 'done' || (kind === 'task' && !corrects))
    return changeTasks(services, audience, {}, (board) => planOfNote(board, kind, text));
  const keep = await noting(services, audience);
  const corrected = corrects ? atomBehind(services, audience, corrects) : undefined;
  await services.labelling.labelNow(services.store.write(() => keep({ text, kind, corrected })));
}

export const NOTE_HANDLERS: Handlers<'remember' | 'note add'> = {
  remember: {
    propose({ gate, memory }, { input: { text, domain }, audience }) {
      if (withoutOwnOutput(text).trim() === '')
        throw new DoryError('CLI_USAGE', 'That is a capsule, and Dory does not learn from itself.');
      const summary = [`Remember as your own words${domain ? `, in the ${domain} domain` : ''}: ${plainJson(text)}`];
      if (memory.places.isContainedPath(audience.path)) summary.push('It is contained, because the working folder is.');
      else if (gate.projects.sealedRoots().some((root) => isInProject(audience, root))) {
        summary.push('It belongs to the sealed project of the working folder.');
      }
      return { summary };
    },
    async run(services, { input, audience }) {
      const { atoms } = services.memory;
      const { added } = services.store.write(() =>
        tell(services, { ...input, source: toldSource(services, 'remembered'), place: audience.path || null }),
      );
      const atom_ids = added.map((n) => atoms.read(n).id);
      await services.labelling.labelNow(added);
      const labels = added.reduce((bits, n) => bits | (atoms.columns.labels[n] ?? 0), 0);
      return {
        atom_id: atom_ids[0] as string,
        atom_ids,
        domain: domainOf(labels),
        sensitive: (labels & ALL_TOPICS) !== 0,
      };
    },
  },

  'note add': {
    async run(services, { input, audience }) {
      await addNote(services, audience, input);
      // The same answer whether it was new, a twin of a withheld atom, or something that the person erased.
      return { noted: true };
    },
  },
};
