import { DoryError } from '../../contract/errors.ts';
import { counted, plainJson } from '../../contract/plain-text.ts';
import { ABSENT } from '../../memory/atom-columns.ts';
import { isInProject, type Place } from '../../memory/places.ts';
import { marksIn, marksToKeep } from '../../memory/statement.ts';
import type { Call, Handlers } from '../handler.ts';
import { describeProject, findProject } from '../project-choice.ts';
import type { Core } from '../services.ts';
import { changeSource, describeSource } from '../source-changes.ts';

interface Target {
  what: string;
  atoms: number[];
}

function atomsIn({ memory }: Core, chosen: (place: Place) => boolean): number[] {
  const places = new Set([...memory.places.all()].filter(chosen).map(({ n }) => n));
  const { end, place, standing } = memory.atoms.columns;
  const atoms: number[] = [];
  for (let n = 1; n < end; n++) if (standing[n] !== ABSENT && places.has(place[n] ?? 0)) atoms.push(n);
  return atoms;
}

function targetOf(core: Core, { input, audience }: Call<'forget'>): Target {
  const { memory, store } = core;
  if (input.atomId) {
    const { id, statement } = memory.atoms.withId(input.atomId);
    return {
      what: `atom ${id}, and the same statement wherever it was read`,
      atoms: memory.atoms.withStatement(statement),
    };
  }
  if (input.source) {
    const source = memory.sources.get(input.source);
    const what = `all that came from ${describeSource(core, source)}, and stop reading it`;
    return { what, atoms: atomsIn(core, (place) => place.source === source.id) };
  }
  if (input.project) {
    const project = findProject(core, audience, input.project);
    return {
      what: `all of ${describeProject(core, project)}`,
      atoms: atomsIn(core, (place) => isInProject(place, project.root)),
    };
  }
  if (!input.conversation) return { what: 'every question that is kept beside the ledger', atoms: [] };
  const atoms = store
    .sql<number>('SELECT atoms.n FROM conversations CROSS JOIN atoms ON conversation = conversations.n WHERE name = ?')
    .pluck()
    .all(input.conversation);
  if (atoms.length === 0) throw new DoryError('NOT_FOUND', 'No conversation has that name.');
  return { what: `the conversation ${plainJson(input.conversation)}`, atoms };
}

export const FORGET_HANDLERS: Handlers<'forget'> = {
  forget: {
    propose(core, call) {
      const { what, atoms } = targetOf(core, call);
      if (call.input.questions) return { summary: [`Erase ${what}. The records themselves stay.`] };
      return {
        summary: [
          `Erase ${what}.`,
          "Assistants' notes derived from it go too. This cannot be undone; your own files stay as they are.",
        ],
        // Counting an atom's twins would let an agent confirm a guess: note it, then ask to forget the note.
        preview: call.input.atomId ? [] : [`That is ${counted(atoms.length, 'atom')}.`],
      };
    },
    run(services, call) {
      const { store, memory, gate, intake } = services;
      const { input } = call;
      const answer = store.write(() => {
        const atoms = memory.derivations.closure(targetOf(services, call).atoms);
        const ids = new Set<string>();
        const marks = new Set<string>();
        for (const n of atoms) {
          const { id, text, conversation } = memory.atoms.read(n);
          if (input.atomId) memory.forgotten.everywhere(text);
          else memory.forgotten.within(conversation, text);
          ids.add(id);
          for (const mark of marksToKeep(text)) marks.add(mark);
        }
        // A question can repeat the words that answered it, and a hook's question is the person's own prompt.
        const questions_erased = gate.ledger.eraseQuestions(
          (text, answers) =>
            Boolean(input.questions) ||
            answers.some((id) => ids.has(id)) ||
            marksIn(text).some((mark) => marks.has(mark)),
        );
        intake.erase(atoms);
        if (input.source) {
          changeSource(services, { ...memory.sources.get(input.source), state: 'removed' }, false);
          for (const file of memory.files.of(input.source)) memory.files.remove(file.n);
        }
        return { erased: atoms.size, questions_erased };
      });
      store.flushLog();
      return answer;
    },
  },
};
