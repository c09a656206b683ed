import { accessSync, constants } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { atomsOf, stateOf } from '../continuity/sheet.ts';
import type { Standing } from '../continuity/standing.ts';
import type { ProjectionRow } from '../contract/answers/projections.ts';
import { CLI } from '../contract/assistants.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Input } from '../contract/verb-table.ts';
import { inPlaceOf } from '../gate/audience.ts';
import { openedTo } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import { readablePath } from '../ingest/source-changes.ts';
import type { Memory } from '../memory/memory.ts';
import { iso } from '../platform/clock.ts';
import { isWithin, type Paths } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import { AIDER_CONFIG, AIDER_FILE, mayConfigure, owedIn } from '../projections/aider.ts';
import { filesOf, isThere, LAYOUTS, type Projection } from '../projections/projection.ts';
import type { Projections } from '../projections/projections.ts';
import type { Call, Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  memory: Memory;
  gate: Gate;
  standing: Standing;
  projections: Projections;
}

type Wanted = Pick<Projection, 'client' | 'folder' | 'reader'>;

function readerFor({ client, assistant }: Pick<Input<'projection add'>, 'client' | 'assistant'>): string {
  if (client === 'workspace') return assistant ?? 'openclaw';
  if (assistant === undefined || assistant === client) return client;
  throw new DoryError('CLI_USAGE', '--assistant goes with `workspace` alone.');
}

/** The projection that has these files already. */
function holderOf({ projections }: Needs, { client, folder }: Wanted): Projection | undefined {
  return projections.all().find((each) => each.folder === folder && LAYOUTS[each.client] === LAYOUTS[client]);
}

function wantedBy(needs: Needs, { input, audience }: Call<'projection add'>): Wanted {
  const { client } = input;
  const given = input.folder ?? (client === 'openclaw' ? join(homedir(), '.openclaw', 'workspace') : audience.path);
  if (given === '') throw new DoryError('CLI_USAGE', 'There is no working folder. Give --folder.');
  const wanted = { client, folder: readablePath(needs.paths, given, 'folder'), reader: readerFor(input) };
  try {
    accessSync(wanted.folder, constants.W_OK);
  } catch {
    throw new DoryError('OPERATION_REFUSED', `Dory may not write in ${plainJson(wanted.folder)}.`);
  }
  const holder = holderOf(needs, wanted);
  if (holder && holder.reader !== wanted.reader) {
    throw new DoryError('OPERATION_REFUSED', `Dory keeps that folder's files for ${holder.reader} already.`, {
      remediation: [anyoneRuns('narrow', 'projection', 'remove', holder.client, '--folder', wanted.folder)],
    });
  }
  const { names, read } = LAYOUTS[client];
  const paths = names.map((name) => join(wanted.folder, name));
  // A file that Dory must leave alone, such as a symbolic link, is skipped. The projection is refused only if that goes
  // for all of its files.
  if (paths.some((path) => read(path) !== null)) return wanted;
  throw new DoryError('OPERATION_REFUSED', `${plainJson(paths[0])} is there, and Dory did not write it.`, {
    hint: 'Move it away first. Dory has left it as it is.',
  });
}

function summaryOf({ client, folder, reader }: Wanted): string[] {
  const what = `your tasks, decisions and preferences, as far as ${reader} may hear them`;
  if (client === 'aider') {
    return [
      `Write ${what}, to ${plainJson(join(folder, AIDER_FILE))}, and keep that current.`,
      'The file is plain text: any program or assistant that can read the folder can read it. Git will ignore it.',
      ...(mayConfigure(folder) ? [`Write ${AIDER_CONFIG} beside it, so that ${client} loads it.`] : []),
    ];
  }
  return [
    `Write ${what}, into ${plainJson(folder)}, and keep them current.`,
    `Dory keeps one block in each of ${LAYOUTS[client].names.join(', ')}. What else is in them stays.`,
    'The files are plain text: any program or assistant that can read the folder can read them.',
    'Git will ignore those that Dory creates, and Dory leaves out any that git tracks. Adding a file to git adds its block too.',
  ];
}

function named(
  { gate, memory }: Needs,
  { id, client, folder }: Projection,
): Pick<ProjectionRow, 'projection_id' | 'client' | 'path'> {
  const open = gate.mayName(folder) && !memory.boundaries.isContainedPath(folder);
  return { projection_id: id, client, path: open ? join(folder, client === 'aider' ? AIDER_FILE : '') : null };
}

function checked(needs: Needs): ProjectionRow[] {
  const { gate, projections } = needs;
  const states = projections.refresh();
  return projections.all().map((projection) => {
    const files = states.get(projection.id) ?? [];
    const [written] = filesOf(gate, projection)
      .flatMap(({ disclosure }) => gate.ledger.withRef(disclosure) ?? [])
      .sort((first, second) => second.seq - first.seq);
    return {
      ...named(needs, projection),
      for: projection.reader,
      state: files.find(({ state }) => state !== 'current')?.state ?? 'current',
      files,
      written_at: written ? iso(written.at) : null,
      disclosure_ref: written?.ref ?? null,
      owed: projection.client === 'aider' ? owedIn(projection.folder) : [],
    };
  });
}

export const PROJECTION_HANDLERS: Handlers<
  'projection add' | 'projection preview' | 'projection status' | 'projection remove',
  Needs
> = {
  'projection add': {
    propose(needs, call) {
      const wanted = wantedBy(needs, call);
      return {
        summary: summaryOf(wanted),
        details: (person) => openedTo(needs.gate, person, needs.gate.permissions.of(wanted.reader)),
      };
    },
    async run(needs, call) {
      const wanted = wantedBy(needs, call);
      const { id } = holderOf(needs, wanted) ?? (await needs.projections.add(wanted));
      return checked(needs).find(({ projection_id }) => projection_id === id) as ProjectionRow;
    },
  },

  'projection preview': {
    async run({ gate, standing }, { input, audience }) {
      const { client } = input;
      const its = inPlaceOf(audience, readerFor(input));
      // The lines are chosen from what the caller, the command line and the projection's reader may all hear. Otherwise
      // a line that is withheld from the caller could push out one that it sees.
      const reader = audience.hearsAll ? its : { ...audience, names: [...audience.names, CLI, its.name] };
      const pinned = await standing.pins.answers(reader, undefined, its.names);
      const pages = LAYOUTS[client].pages({ gate, standing, reader, pinned }, null);
      const atoms = [...new Set(pages.flatMap(({ sheet }) => sheet.entries.flatMap(atomsOf)))];
      const { ref, rows } = say(gate, audience, { verb: 'projection preview', atoms, handles: true });
      const files = pages.map(({ name, sheet }) => ({ name, state: stateOf(sheet, rows) }));
      return { client, disclosure_ref: ref, lines: [...rows.values()], files, reach: gate.summary(audience) };
    },
  },

  'projection status': {
    async run(needs, { input }) {
      await needs.projections.answerPins();
      return { projections: checked(needs).filter(({ client }) => client === (input.client ?? client)) };
    },
  },

  'projection remove': {
    run(needs, { input, audience }) {
      const layout = LAYOUTS[input.client];
      const all = needs.projections
        .all()
        .filter(
          ({ client, reader }) => client === input.client || (reader === 'openclaw' && LAYOUTS[client] === layout),
        );
      const here = input.folder ? realPath(input.folder) : audience.path;
      const [nearest] = all
        .filter(({ folder }) => (input.folder ? folder === here : isWithin(here, folder)))
        .sort((first, second) => second.folder.length - first.folder.length);
      const stray =
        here !== '' &&
        !all.some(({ folder }) => folder === here) &&
        layout.names.some((name) => typeof layout.read(join(here, name)) === 'string');
      const moved = stray && all.find((projection) => !isThere(projection));
      if (!nearest && !moved && input.folder)
        throw new DoryError('NOT_FOUND', `That folder has no file for ${input.client}.`);
      if (moved) {
        needs.projections.remove(moved, here);
        return { removed: [named(needs, { ...moved, folder: here })] };
      }
      const removed = nearest ? [nearest] : all;
      for (const projection of removed) needs.projections.remove(projection);
      return { removed: removed.map((projection) => named(needs, projection)) };
    },
  },
};
