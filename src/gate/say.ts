import { basename } from 'node:path';
import type { AtomRow, Line, Said } from '../contract/answers/fields.ts';
import { FORMS, type Form, KINDS, type Kind, ROLES, type Role } from '../contract/labels.ts';
import { RETIRED, UNLABELLED } from '../memory/atom-columns.ts';
import type { Spelling } from '../memory/graph.ts';
import { iso } from '../platform/clock.ts';
import { assess, THRESHOLDS } from '../text/labels/assessment.ts';
import { fromBits } from '../text/labels/bits.ts';
import { oddsByWords } from '../text/labels/by-words.ts';
import { namesATopic } from '../text/labels/titles.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import { type Audience, askerOf } from './audience.ts';
import type { Gate } from './gate.ts';
import { withholdingsFor } from './withholdings.ts';

/** Private text that is not an atom: a rule's words, a path inside a source, a question. */
export interface Words {
  text: string;
  /** For a question, who asked it. Without this, only the person hears the words. */
  asker?: string;
}

export interface Delivery {
  verb: string;
  atoms: readonly number[];
  question?: string;
  words?: readonly (Words | undefined)[];
  /** Names taken from atoms. Each is said only if its atom may be, and that atom goes on the record. */
  names?: readonly Spelling[];
  /** Further atoms that the answer draws on without quoting them. They go on the record too. */
  grounds?: readonly number[];
  /** Lines get handles, by which the audience can open, correct and silence them. */
  handles?: boolean;
  /** If the audience is the person, each line says from whom it is withheld. */
  verdicts?: boolean;
  /** The reader has no use for which lines are superseded, which costs a search for each. */
  skipsSupersession?: boolean;
}

export interface Saying<Row> {
  ref: string;
  /** By atom number, in the order given, without those that the gate holds back. */
  rows: Map<number, Row>;
  /** In the order given; null where the gate holds them back. */
  words: (Said | null)[];
  names: Map<Spelling, Said>;
}

/** A folder called Chemotherapy can hold plain work, whose lines must not carry that name. */
function projectName(root: string, { hearsAll }: Audience): string | null {
  return namesATopic(basename(root)) && !hearsAll ? null : basename(root);
}

function statusOf({ memory }: Gate, n: number, hears: ((n: number) => boolean) | null): AtomRow['status'] {
  const state = memory.atoms.columns.state[n];
  if (state === RETIRED) return 'retired';
  if (state === UNLABELLED) return 'unlabelled';
  return hears && memory.supersession.successor(n, { has: hears }) !== undefined ? 'superseded' : 'current';
}

function rowOf({ memory }: Gate, audience: Audience, n: number, status: AtomRow['status']): AtomRow {
  const atom = memory.atoms.read(n);
  const { labels, role, form, kind, saidAt } = memory.atoms.columns;
  const evidence = memory.derivations.distilledFrom(n);
  const at = saidAt[n] ?? NaN;
  return {
    atom_id: atom.id,
    text: atom.text as Said,
    kind: KINDS[kind[n] ?? 0] as Kind,
    status,
    ...fromBits(labels[n] ?? 0),
    role: ROLES[role[n] ?? 0] as Role,
    form: FORMS[form[n] ?? 0] as Form,
    speaker: atom.speaker as Said | null,
    said_at: Number.isNaN(at) ? null : iso(at),
    project: (atom.project && projectName(atom.project, audience)) as Said | null,
    corrects: memory.derivations.corrects(n),
    evidence: evidence ? { atom_id: evidence.id, quote: evidence.quote as Said } : null,
    origin: {
      source: atom.source,
      kind: atom.sourceKind,
      // These name the person's own file or record, so they are stored whole even where they hold erased words.
      conversation: memory.forgotten.leftOfName(atom.conversation) as Said | null,
      ref: memory.forgotten.leftOfName(atom.ref) as Said | null,
      title: atom.title as Said | null,
    },
  };
}

function hearsWords(gate: Gate, audience: Audience, { text, asker }: Words): boolean {
  if (audience.hearsAll) return true;
  if (gate.isHeld || asker !== askerOf(audience)) return false;
  const reach = gate.reach(audience);
  const { topics } = fromBits(
    assess(oddsByWords(text), THRESHOLDS.words, { voice: 'spoken', inRepository: false }).labels,
  );
  return reach.allowsWords(text) && topics.every((topic) => reach.topics.includes(topic));
}

/**
 * The one way out for memory text. It asks the gate about every atom once more, since a rule may have come in
 * while the caller searched, and returns only after the record is on disk. If that write fails, it throws.
 */
export function say(gate: Gate, audience: Audience, delivery: Delivery & { handles: true }): Saying<Line>;
export function say(gate: Gate, audience: Audience, delivery: Delivery): Saying<AtomRow>;
export function say(gate: Gate, audience: Audience, delivery: Delivery): Saying<AtomRow> {
  const { name: assistant, route, conversation } = audience;
  const { verb, question, handles } = delivery;
  const hears = gate.hears(audience);
  const atoms = delivery.atoms.filter(hears);
  const spellings = (delivery.names ?? []).filter(({ atom }) => hears(atom));
  const names = new Map(spellings.map((spelling) => [spelling, spelling.text as Said]));
  const told = [
    ...new Set([...atoms, ...spellings.map(({ atom }) => atom), ...(delivery.grounds ?? []).filter(hears)]),
  ];
  const words = (delivery.words ?? []).map((each) =>
    each && hearsWords(gate, audience, each) ? (each.text as Said) : null,
  );

  const withheld = delivery.verdicts && audience.hearsAll ? withholdingsFor(gate, audience) : undefined;

  return gate.store.write(() => {
    const rows = new Map<number, AtomRow>();
    for (const n of atoms) {
      const row = rowOf(gate, audience, n, statusOf(gate, n, delivery.skipsSupersession ? null : hears));
      if (withheld) row.withheld = withheld(n);
      rows.set(n, handles ? Object.assign({ handle: gate.handles.issue(assistant, row.atom_id) }, row) : row);
    }
    const labels = told.reduce((bits, n) => bits | (gate.memory.atoms.columns.labels[n] ?? 0), 0);
    const atomIds = told.map((n) => rows.get(n)?.atom_id ?? gate.memory.atoms.read(n).id);
    const text = question === undefined ? '' : gate.memory.forgotten.leftOf(scrubSecrets(question));
    const asked = text === '' ? null : { asker: askerOf(audience), text };
    return {
      ref: gate.ledger.record({ assistant, route, verb, conversation, labels, atomIds }, asked),
      rows,
      words,
      names,
    };
  });
}
