import type { MachineBackups } from '../confinement/backups/machine-backups.ts';
import { DoryError } from '../contract/errors.ts';
import { counted, localDay, plainJson } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Backup } from '../custody/backups/backup-file.ts';
import type { Backups } from '../custody/backups/backups.ts';
import { projectPath, quoteAtom, tally, whereItLies } from '../gate/details.ts';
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
  planForgetting,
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
  machineBackups: MachineBackups;
}

const FOR_GOOD =
  "Assistants' notes derived from it go too, and Dory's backups lose it. This cannot be undone; your own files stay as they are.";

/** Any caller reads the preview, so it counts nothing that would confirm a guess at withheld words or names. */
function heardOf({ length }: readonly number[], { audience: { name } }: Call<'forget'>): string[] {
  return length > 0
    ? [`That is ${counted(length, 'atom')}, and any that are withheld from ${name}.`]
    : [`That is whatever it holds that is withheld from ${name}. Only the person is told how much.`];
}

function extentOf(memory: Memory, atoms: readonly number[]): string {
  const { saidAt } = memory.atoms.columns;
  const dates = atoms
    .map((n) => saidAt[n] ?? NaN)
    .filter(Number.isFinite)
    .sort((first, second) => first - second);
  const days = [...new Set([...dates.slice(0, 1), ...dates.slice(-1)].map(localDay))];
  return `That erases ${tally(memory, memory.derivations.closure(atoms))}${days.length > 0 ? `, of ${days.join(' to ')}` : ''}.`;
}

function describe(needs: Needs, call: Call<'forget'>): Proposal {
  const { atomId, project, source, conversation, questions } = call.input;
  if ([atomId, project, source ?? conversation, questions].filter(Boolean).length !== 1) {
    throw new DoryError(
      'CLI_USAGE',
      'Give exactly one of <atom-id>, --project, --source, --conversation, --questions.',
    );
  }
  const { memory, gate } = needs;
  const hears = gate.hears(call.audience);
  if (questions) {
    return {
      summary: ['Erase every question that is kept beside the ledger. The records stay.'],
      details: () => [`That erases ${counted(gate.ledger.countQuestions(), 'question')}.`],
    };
  }
  if (atomId) {
    const atom = memory.atoms.withId(atomId);
    return {
      summary: [`Erase atom ${atom.id}, and its sentences wherever else they were read.`, FOR_GOOD],
      async details(person) {
        const { erased, cut } = await planForgetting(memory, atom);
        const cutting = cut.size > 0 ? `, and cuts those words out of ${tally(memory, cut.keys())}` : '';
        return [`It says: ${quoteAtom(gate, person, atom.n)}`, `That erases ${tally(memory, erased)}${cutting}.`];
      },
    };
  }
  if (conversation) {
    return {
      summary: [
        `Erase the conversation ${plainJson(conversation)}${source ? ` of source ${plainJson(source)}` : ''}.`,
        FOR_GOOD,
      ],
      preview: heardOf(conversationAtoms(memory, conversation, source, hears), call),
      details: () => [
        extentOf(
          memory,
          conversationAtoms(memory, conversation, source, () => true),
        ),
      ],
    };
  }
  const chosen = project ? gate.findProject(call.audience, project) : undefined;
  const what = chosen
    ? `all of ${gate.describeProject(chosen)}`
    : `all that came from ${gate.describeSource(memory.sources.get(source as string))}, and stop reading it`;
  const atoms = memory.atoms.present(atomsFrom(gate, chosen ?? (source as string)));
  return {
    summary: [`Erase ${what}.`, FOR_GOOD],
    preview: heardOf(atoms.filter(hears), call),
    details: (person) => [
      ...(chosen
        ? projectPath(gate, person, chosen)
        : whereItLies(gate, person, memory.sources.get(source as string).path)),
      extentOf(memory, atoms),
    ],
  };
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

function idsOf(backups: readonly Backup[]): string[] {
  return backups.map(({ facts }) => facts.id);
}

export const FORGET_HANDLERS: Handlers<'forget', Needs> = {
  forget: {
    propose(needs, call) {
      const proposal = describe(needs, call);
      const purge = call.input.purgeBackups ? ['Delete every backup that holds it, after taking a new one.'] : [];
      if (call.input.purgeBackups && needs.machineBackups.bundles.all().length > 0)
        purge.push('Delete every bundle of a kept sandbox that had been told it.');
      return { ...proposal, summary: [...proposal.summary, ...purge] };
    },

    async run(needs, call): Promise<Answer<'forget'>> {
      const { store, erasing, backups } = needs;
      const { answered, ...traces } = await erase(needs, call);
      needs.projections.refresh();
      const questions_erased = answered + (await erasing.finish());
      const held = await backups.holding(traces);
      const purged = call.input.purgeBackups ? held : [];
      await backups.replace(purged);
      await backups.follow();
      const left = idsOf(await backups.holding({ atomIds: traces.atomIds }));
      // In turn, since the log cannot be emptied while a backup is reading it.
      await backups.inTurn(async () => store.flushLog());
      const bundles = await needs.machineBackups.holding(traces.atomIds);
      if (call.input.purgeBackups && bundles.length > 0) await needs.machineBackups.remove(bundles);
      return {
        ...{ erased: traces.atomIds.length, questions_erased },
        backups_holding: [...new Set([...left, ...idsOf(held).filter((id) => backups.behind.includes(id))])],
        backups_purged: idsOf(purged),
        bundles_holding: call.input.purgeBackups ? [] : bundles,
        bundles_purged: call.input.purgeBackups ? bundles : [],
      };
    },
  },
};
