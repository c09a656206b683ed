import { DoryError } from '../../contract/errors.ts';
import { counted, plainJson } from '../../contract/plain-text.ts';
import type { Input } from '../../contract/verb-table.ts';
import { ABSENT } from '../../memory/atom-columns.ts';
import { isInProject, type Place } from '../../memory/places.ts';
import type { Call, Handlers } from '../handler.ts';
import { describeProject, findProject } from '../project-choice.ts';
import type { Core, Services } from '../services.ts';
import { changeSource, describeSource } from '../source-changes.ts';

interface Target {
  what: string;
  atoms: number[];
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

function placeTarget(core: Core, { input, audience }: Call<'forget'>): Target {
  if (input.project) {
    const project = findProject(core, audience, input.project);
    return {
      what: `all of ${describeProject(core, project)}`,
      atoms: atomsIn(core, (place) => isInProject(place, project.root)),
    };
  }
  const source = core.memory.sources.get(input.source as string);
  const what = `all that came from ${describeSource(core, source)}, and stop reading it`;
  return { what, atoms: atomsIn(core, (place) => place.source === source.id) };
}

/** Every passage that holds the statement, each of which leaves behind what else it said. */
async function forgetStatement({ memory, store, intake, erasing }: Services, id: string): Promise<[number, number]> {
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
    return [atoms.size, erasing.condemn(atoms)];
  });
}

function forgetOrigin(services: Services, call: Call<'forget'>): [number, number] {
  const { memory, store, erasing } = services;
  const { conversation, source } = call.input;
  const chosen = conversation ? conversationAtoms(services, call.input, () => true) : placeTarget(services, call).atoms;
  if (conversation && chosen.length === 0) throw new DoryError('NOT_FOUND', 'No conversation has that name.');
  return store.write(() => {
    if (source && !conversation) {
      changeSource(services, { ...memory.sources.get(source), state: 'removed' }, false);
      for (const file of memory.files.of(source)) memory.files.remove(file.n);
    }
    const atoms = memory.derivations.closure(chosen);
    return [atoms.size, erasing.condemn(atoms)];
  });
}

export const FORGET_HANDLERS: Handlers<'forget'> = {
  forget: {
    // Any caller reads the preview, so it counts nothing that would confirm a guess at withheld words or names.
    propose(core, call) {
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
    },

    async run(services, call) {
      const { store, gate, erasing } = services;
      if (call.input.questions) {
        const questions_erased = store.write(() => gate.ledger.eraseQuestions(() => true));
        store.flushLog();
        return { erased: 0, questions_erased };
      }
      const { atomId } = call.input;
      const [erased, answered] = atomId ? await forgetStatement(services, atomId) : forgetOrigin(services, call);
      services.projections.refresh();
      return { erased, questions_erased: answered + (await erasing.finish()) };
    },
  },
};
