import { requireEnrolment } from '../consent/signature.ts';
import { CLI } from '../contract/assistants.ts';
import type { Kind } from '../contract/labels.ts';
import type { Core, Services } from '../daemon/services.ts';
import type { Audience } from '../gate/audience.ts';
import { atomIdsOf } from '../gate/ledger.ts';
import { HOUR } from '../platform/clock.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import { indexTerms } from '../text/terms.ts';
import { tell, toldSource } from './tell.ts';
import { hasTouchedContained } from './touched-paths.ts';

export interface Note {
  text: string;
  kind?: Kind;
  corrected?: number;
}

/** How long what a hook or a projection gave an assistant is taken to be still in its context. */
const PUSHED_FOR = 12 * HOUR;
const MOST_SERVED = 500;
/** The share of the shorter text's terms that the other must have, for a note to restate a line. */
const RESTATED = 0.7;

/** What the assistant has been told in this conversation: the strictest labels, and the latest atoms. */
function servedTo({ gate, memory, clock }: Core, audience: Audience): { labels: number; atoms: number[] } {
  const since = clock() - PUSHED_FOR;
  const pushed = audience.names.flatMap((name) => gate.ledger.pushedTo(name, since));
  // A shell that names no conversation may have run any of the recent reads.
  const read =
    audience.route === 'cli' && audience.conversation === null ? gate.ledger.toldTo(CLI, since, clock()) : [];
  const entries = [...pushed, ...read, ...gate.ledger.inConversation(audience.conversation)];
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

/**
 * Looks at what the assistant's tools have touched, and returns the way to keep a note under its name. The note takes
 * the strictest labels of what the assistant has heard. Call the result inside a transaction; it gives the new atoms.
 */
export async function noting(services: Services, audience: Audience): Promise<(note: Note) => number[]> {
  const { store, memory } = services;
  requireEnrolment(store);
  const touched = (await hasTouchedContained(services, audience)) ? CONTAINED : 0;
  return ({ text, kind, corrected }) => {
    const served = servedTo(services, audience);
    const terms = new Set(indexTerms(text));
    const restated = served.atoms.filter((n) => restates(terms, new Set(indexTerms(memory.atoms.read(n).text))));
    const { added } = tell(services, {
      text,
      kind,
      source: toldSource(services, 'notes'),
      place: audience.path || null,
      assistant: audience.name,
      inherited: touched | served.labels | (memory.atoms.columns.labels[corrected ?? 0] ?? 0),
    });
    for (const n of added) {
      if (corrected) memory.derivations.add(n, corrected, 'corrects');
      for (const evidence of restated) memory.derivations.add(n, evidence, 'restates');
    }
    return added;
  };
}
