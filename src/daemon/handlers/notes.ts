import { requireEnrolment } from '../../consent/signature.ts';
import { DoryError } from '../../contract/errors.ts';
import { plainJson } from '../../contract/plain-text.ts';
import type { Audience } from '../../gate/audience.ts';
import { atomIdsOf } from '../../gate/ledger.ts';
import { ALL_TOPICS, CONTAINED, domainOf } from '../../memory/label-bits.ts';
import { isInProject } from '../../memory/places.ts';
import { HOUR } from '../../platform/clock.ts';
import { indexTerms } from '../../recall/terms.ts';
import { withoutOwnOutput } from '../../sources/own-output.ts';
import type { Handlers } from '../handler.ts';
import { servedLine } from '../served-line.ts';
import type { Core } from '../services.ts';
import { tell, toldSource } from '../tell.ts';
import { hasTouchedContained } from '../touched-paths.ts';

/** How long what a hook or a projection gave an assistant is taken to be still in its context. */
const PUSHED_FOR = 12 * HOUR;
const MOST_SERVED = 500;
/** The share of the shorter text's terms that the other must have, for a note to restate a line. */
const RESTATED = 0.7;

/** What the assistant has been told in this conversation: the strictest labels, and the latest atoms. */
function servedTo({ gate, memory, clock }: Core, audience: Audience): { labels: number; atoms: number[] } {
  const pushed = audience.names.flatMap((name) => gate.ledger.pushedTo(name, clock() - PUSHED_FOR));
  const entries = [...pushed, ...gate.ledger.inConversation(audience.conversation)];
  const atoms = [...new Set(entries.flatMap(atomIdsOf))]
    .slice(-MOST_SERVED)
    .flatMap((id) => memory.atoms.numberOf(id) ?? []);
  const then = entries.map(({ labels }) => labels);
  const now = atoms.map((n) => memory.atoms.columns.labels[n] ?? 0);
  return { labels: [...then, ...now].reduce((bits, each) => bits | each, 0), atoms };
}

function restates(note: Set<string>, line: Set<string>): boolean {
  const shared = [...line].filter((term) => note.has(term)).length;
  return shared >= 2 && shared >= RESTATED * Math.min(note.size, line.size);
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
      const { store, memory } = services;
      requireEnrolment(store);
      const touched = (await hasTouchedContained(services, audience)) ? CONTAINED : 0;
      const corrected = input.corrects ? servedLine(services, audience, input.corrects) : undefined;
      const served = servedTo(services, audience);
      const terms = new Set(indexTerms(input.text));
      const restated = served.atoms.filter((n) => restates(terms, new Set(indexTerms(memory.atoms.read(n).text))));
      const { added } = store.write(() => {
        const kept = tell(services, {
          text: input.text,
          kind: input.kind,
          source: toldSource(services, 'notes'),
          place: audience.path || null,
          assistant: audience.name,
          inherited: touched | served.labels | (memory.atoms.columns.labels[corrected ?? 0] ?? 0),
        });
        for (const n of kept.added) {
          if (corrected) memory.derivations.add(n, corrected, 'corrects');
          for (const evidence of restated) memory.derivations.add(n, evidence, 'restates');
        }
        return kept;
      });
      await services.labelling.labelNow(added);
      // The same answer whether it was new, a twin of a withheld atom, or something that the person erased.
      return { noted: true };
    },
  },
};
