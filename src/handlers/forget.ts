import { DoryError } from '../contract/errors.ts';
import { counted, plainJson } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Backups } from '../custody/backups/backups.ts';
import type { Gate } from '../gate/gate.ts';
import type { Erasing } from '../ingest/erasing.ts';
import {
  atomsFrom,
  conversationAtoms,
  type Erasure,
  forgetConversation,
  forgetProject,
  forgetSource,
  forgetStatement,
} from '../ingest/forgetting.ts';
import type { Reading } from '../ingest/reading/reading.ts';
import type { Watching } from '../ingest/reading/watching.ts';
import type { Memory } from '../memory/memory.ts';
import type { Log } from '../platform/log.ts';
import type { Projections } from '../projections/projections.ts';
import type { Store } from '../store/store.ts';
import type { Call, Handlers, Proposal } from './handler.ts';

interface Needs {
  log: Log;
  store: Store;
  memory: Memory;
  gate: Gate;
  projections: Projections;
  erasing: Erasing;
  reading: Reading;
  watching: Watching;
  backups: Backups;
}

const FOR_GOOD = "Assistants' notes derived from it go too. This cannot be undone; your own files stay as they are.";

// Any caller reads the preview, so it counts nothing that would confirm a guess at withheld words or names.
function describe(needs: Needs, call: Call<'forget'>): Proposal {
  const { atomId, project, source, conversation, questions } = call.input;
  if ([atomId, project, source ?? conversation, questions].filter(Boolean).length !== 1) {
    throw new DoryError(
      'CLI_USAGE',
      'Give exactly one of <atom-id>, --project, --source, --conversation, --questions.',
    );
  }
  if (questions) return { summary: ['Erase every question that is kept beside the ledger. The records stay.'] };
  if (atomId) {
    const { id } = needs.memory.atoms.withId(atomId);
    return { summary: [`Erase atom ${id}, and its sentences wherever else they were read.`, FOR_GOOD] };
  }
  if (conversation) {
    const heard = conversationAtoms(needs.memory, conversation, source, needs.gate.hears(call.audience)).length;
    return {
      summary: [
        `Erase the conversation ${plainJson(conversation)}${source ? ` of source ${plainJson(source)}` : ''}.`,
        FOR_GOOD,
      ],
      preview: [`That is ${counted(heard, 'atom')}, and any that are withheld from ${call.audience.name}.`],
    };
  }
  const chosen = project ? needs.gate.findProject(call.audience, project) : undefined;
  const what = chosen
    ? `all of ${needs.gate.describeProject(chosen)}`
    : `all that came from ${needs.gate.describeSource(needs.memory.sources.get(source as string))}, and stop reading it`;
  const atoms = needs.memory.atoms.present(atomsFrom(needs.gate, chosen ?? (source as string)));
  return { summary: [`Erase ${what}.`, FOR_GOOD], preview: [`That is ${counted(atoms.length, 'atom')}.`] };
}

async function erase(needs: Needs, call: Call<'forget'>): Promise<Erasure> {
  const { store, gate } = needs;
  const { questions, atomId, conversation, project, source } = call.input;
  if (questions) return { atomIds: [], questions, answered: store.write(() => gate.ledger.eraseQuestions(() => true)) };
  if (atomId) return forgetStatement(needs, atomId);
  if (conversation) return forgetConversation(needs, conversation, source);
  if (project) return forgetProject(needs, gate.findProject(call.audience, project));
  return forgetSource(needs, source as string);
}

export const FORGET_HANDLERS: Handlers<'forget', Needs> = {
  forget: {
    propose(needs, call) {
      const proposal = describe(needs, call);
      const purge = call.input.purgeBackups ? ['Delete every backup that holds it, after taking a new one.'] : [];
      return { ...proposal, summary: [...proposal.summary, ...purge] };
    },

    async run(needs, call): Promise<Answer<'forget'>> {
      const { store, erasing, backups } = needs;
      const { answered, ...traces } = await erase(needs, call);
      needs.projections.refresh();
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
