import { DoryError } from '../contract/errors.ts';
import { counted, plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Traces } from '../custody/backups/copying.ts';
import type { Core, Services } from '../daemon/services.ts';
import { describeProject, findProject } from '../gate/project-choice.ts';
import { changeSource, describeSource } from '../ingest/source-changes.ts';
import { ABSENT } from '../memory/atom-columns.ts';
import type { Origin } from '../memory/forgotten.ts';
import { isInProject, type Place } from '../memory/places.ts';
import { marksToKeep, sentencesOf, statementOf } from '../text/statement.ts';
import type { Call, Handlers, Proposal } from './handler.ts';

interface Target {
  what: string;
  origin: Origin;
  atoms: number[];
}

interface Erasure extends Traces {
  /** How many questions went with them. */
  answered: number;
}

const FOR_GOOD = "Assistants' notes derived from it go too. This cannot be undone; your own files stay as they are.";

function atomsIn({ memory }: Core, chosen: (place: Place) => boolean): number[] {
  const places = new Set([...memory.places.all()].filter(chosen).map(({ n }) => n));
  const { end, place, standing } = memory.atoms.columns;
  const atoms: number[] = [];
  for (let n = 1; n < end; n++) if (standing[n] !== ABSENT && places.has(place[n] ?? 0)) atoms.push(n);
  return atoms;
}

/** Every README.md is a conversation of that name, so one name in two sources is refused. */
function conversationAtoms(
  { store }: Core,
  { conversation, source }: Input<'forget'>,
  visible: (n: number) => boolean,
): number[] {
  const rows = store
    .sql<{ n: number; source: string }>(`SELECT atoms.n, source FROM conversations CROSS JOIN atoms
      ON conversation = conversations.n WHERE name = ? AND source = coalesce(?, source)`)
    .all(conversation, source ?? null)
    .filter(({ n }) => visible(n));
  const sources = [...new Set(rows.map((row) => row.source))];
  if (sources.length <= 1) return rows.map(({ n }) => n);
  throw new DoryError(
    'OPERATION_REFUSED',
    `Several sources have that conversation. Add --source with one of: ${sources.join(', ')}.`,
  );
}

function conversationTarget(core: Core, input: Input<'forget'>): Omit<Target, 'what'> {
  const atoms = conversationAtoms(core, input, () => true);
  if (atoms[0] === undefined) throw new DoryError('NOT_FOUND', 'No conversation has that name.');
  return { origin: { source: core.memory.atoms.read(atoms[0]).source, conversation: input.conversation }, atoms };
}

function placeTarget(core: Core, { input, audience }: Call<'forget'>): Target {
  if (input.project) {
    const project = findProject(core, audience, input.project);
    return {
      what: `all of ${describeProject(core, project)}`,
      origin: { project: project.root },
      atoms: atomsIn(core, (place) => isInProject(place, project.root)),
    };
  }
  const source = core.memory.sources.get(input.source as string);
  const what = `all that came from ${describeSource(core, source)}, and stop reading it`;
  return { what, origin: { source: source.id }, atoms: atomsIn(core, (place) => place.source === source.id) };
}

/** Every passage that holds the statement, each of which leaves behind what else it said. */
async function forgetStatement({ memory, store, intake, erasing }: Services, id: string): Promise<Erasure> {
  const atom = memory.atoms.withId(id);
  const holders = await memory.atoms.holding(atom.text);
  return store.write(() => {
    const atoms = memory.derivations.closure(holders);
    memory.forgotten.everywhere(atom.text);
    for (const n of holders) {
      const { conversation, text } = memory.atoms.read(n);
      const left = memory.forgotten.leftOf(conversation, text);
      if (left !== '' && !memory.derivations.evidence.has(n)) intake.reword(n, left);
    }
    for (const n of atoms) if (!holders.includes(n)) memory.forgotten.everywhere(memory.atoms.read(n).text);
    const sentences = sentencesOf(atom.text)
      .map((sentence) => sentence.trim())
      .filter((sentence) => marksToKeep(atom.text).includes(statementOf(sentence)));
    return { ...erasing.condemn(atoms), sentences };
  });
}

function forgetOrigin(services: Services, call: Call<'forget'>): Erasure {
  const { memory, store, erasing } = services;
  const { conversation, source } = call.input;
  const { origin, atoms } = conversation ? conversationTarget(services, call.input) : placeTarget(services, call);
  return store.write(() => {
    if (source && !conversation) {
      changeSource(services, { ...memory.sources.get(source), state: 'removed' }, false);
      for (const file of memory.files.of(source)) memory.files.remove(file.n);
    }
    memory.forgotten.wholly(origin);
    return { ...erasing.condemn(memory.derivations.closure(atoms)), ...origin };
  });
}

// Any caller reads the preview, so it counts nothing that would confirm a guess at withheld words or names.
function describe(core: Core, call: Call<'forget'>): Proposal {
  const { atomId, project, source, conversation, questions } = call.input;
  if ([atomId, project, source ?? conversation, questions].filter(Boolean).length !== 1) {
    throw new DoryError(
      'CLI_USAGE',
      'Give exactly one of <atom-id>, --project, --source, --conversation, --questions.',
    );
  }
  if (questions) return { summary: ['Erase every question that is kept beside the ledger. The records stay.'] };
  if (atomId) {
    const { id } = core.memory.atoms.withId(atomId);
    return { summary: [`Erase atom ${id}, and its sentences wherever else they were read.`, FOR_GOOD] };
  }
  if (conversation) {
    const heard = conversationAtoms(core, call.input, core.gate.hears(call.audience)).length;
    return {
      summary: [
        `Erase the conversation ${plainJson(conversation)}${source ? ` of source ${plainJson(source)}` : ''}.`,
        FOR_GOOD,
      ],
      preview: [`That is ${counted(heard, 'atom')}, and any that are withheld from ${call.audience.name}.`],
    };
  }
  const { what, atoms } = placeTarget(core, call);
  return { summary: [`Erase ${what}.`, FOR_GOOD], preview: [`That is ${counted(atoms.length, 'atom')}.`] };
}

async function erase(services: Services, call: Call<'forget'>): Promise<Erasure> {
  const { store, gate } = services;
  const { questions, atomId } = call.input;
  if (questions) return { atomIds: [], questions, answered: store.write(() => gate.ledger.eraseQuestions(() => true)) };
  return atomId ? forgetStatement(services, atomId) : forgetOrigin(services, call);
}

export const FORGET_HANDLERS: Handlers<'forget'> = {
  forget: {
    propose(core, call) {
      const proposal = describe(core, call);
      const purge = call.input.purgeBackups ? ['Delete every backup that holds it, after taking a new one.'] : [];
      return { ...proposal, summary: [...proposal.summary, ...purge] };
    },

    async run(services, call): Promise<Answer<'forget'>> {
      const { store, erasing, backups } = services;
      const { answered, ...traces } = await erase(services, call);
      services.projections.refresh();
      const questions_erased = answered + (await erasing.finish());
      const holding = await backups.holding(traces);
      // Only now, since the log cannot be emptied while a backup is reading it.
      store.flushLog();
      const ids = holding.map(({ facts }) => facts.id);
      const done = { erased: traces.atomIds.length, questions_erased };
      if (!call.input.purgeBackups) return { ...done, backups_holding: ids, backups_purged: [] };
      await backups.replace(holding);
      return { ...done, backups_holding: [], backups_purged: ids };
    },
  },
};
