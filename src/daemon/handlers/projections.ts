import { accessSync, constants } from 'node:fs';
import type { ProjectionRow } from '../../contract/answers/projections.ts';
import { CLI } from '../../contract/assistants.ts';
import { DoryError } from '../../contract/errors.ts';
import { plainJson } from '../../contract/plain-text.ts';
import { standIn } from '../../gate/audience.ts';
import { standingAtoms } from '../../gate/capsule.ts';
import { iso } from '../../platform/clock.ts';
import { isWithin } from '../../platform/paths.ts';
import { realPath } from '../../platform/repository.ts';
import { AIDER_CONFIG, mayConfigure, owedIn } from '../../projections/aider.ts';
import { readProjected } from '../../projections/projected-file.ts';
import { fileOf, isThere, type Projection } from '../../projections/projections.ts';
import type { Call, Handlers } from '../handler.ts';
import type { Core, Services } from '../services.ts';
import { sayCapsule } from './recall.ts';
import { readablePath } from './sources.ts';

function folderFor(core: Core, { input, audience }: Call<'projection add'>): string {
  const given = input.folder ?? audience.path;
  if (given === '') throw new DoryError('CLI_USAGE', 'There is no working folder. Give --folder.');
  const folder = readablePath(core, given, 'folder');
  try {
    accessSync(folder, constants.W_OK);
  } catch {
    throw new DoryError('OPERATION_REFUSED', `Dory may not write in ${plainJson(folder)}.`);
  }
  if (readProjected(fileOf({ folder })) !== null) return folder;
  throw new DoryError('OPERATION_REFUSED', `${plainJson(fileOf({ folder }))} is there, and Dory did not write it.`, {
    hint: 'Move it away first. Dory has left it as it is.',
  });
}

function named(
  { gate, memory }: Core,
  projection: Projection,
): Pick<ProjectionRow, 'projection_id' | 'client' | 'path'> {
  const { id, client, folder } = projection;
  const open = gate.mayName(folder) && !memory.places.isContainedPath(folder);
  return { projection_id: id, client, path: open ? fileOf(projection) : null };
}

function checked(services: Services): ProjectionRow[] {
  const states = services.projections.refresh();
  return services.projections.all().map((projection) => {
    const { id, folder, disclosure } = projection;
    const written = disclosure === null ? undefined : services.gate.ledger.withRef(disclosure);
    return {
      ...named(services, projection),
      state: states.get(id) ?? 'failed',
      written_at: written ? iso(written.at) : null,
      disclosure_ref: disclosure,
      owed: owedIn(folder),
    };
  });
}

export const PROJECTION_HANDLERS: Handlers<
  'projection add' | 'projection preview' | 'projection status' | 'projection remove'
> = {
  'projection add': {
    propose(core, call) {
      const folder = folderFor(core, call);
      const { client } = call.input;
      return {
        summary: [
          `Write your latest preferences and decisions, as far as ${client} may hear them, to ${plainJson(fileOf({ folder }))}, and keep that current.`,
          'The file is plain text: any program or assistant that can read the folder can read it. Git will ignore it.',
          ...(mayConfigure(folder) ? [`Write ${AIDER_CONFIG} beside it, so that ${client} loads it.`] : []),
        ],
      };
    },
    run(services, call) {
      const { id } = services.projections.add(call.input.client, folderFor(services, call));
      return checked(services).find(({ projection_id }) => projection_id === id) as ProjectionRow;
    },
  },

  'projection preview': {
    run(core, { input: { client }, audience }) {
      // Chosen inside the reach that all three share, so that a line kept from the caller displaces none of theirs.
      const reader = audience.hearsAll
        ? standIn(audience, client)
        : { ...audience, names: [...audience.names, CLI, client] };
      const atoms = standingAtoms(core.memory, reader, core.gate.atomsFor(reader));
      return { client, ...sayCapsule(core, audience, { verb: 'projection preview', atoms }) };
    },
  },

  'projection status': {
    run: (services, { input }) => ({
      projections: checked(services).filter(({ client }) => client === (input.client ?? client)),
    }),
  },

  'projection remove': {
    run(services, { input, audience }) {
      const all = services.projections.all().filter(({ client }) => client === input.client);
      const here = input.folder ? realPath(input.folder) : audience.path;
      const [nearest] = all
        .filter(({ folder }) => (input.folder ? folder === here : isWithin(here, folder)))
        .sort((first, second) => second.folder.length - first.folder.length);
      const stray =
        here !== '' &&
        !all.some(({ folder }) => folder === here) &&
        typeof readProjected(fileOf({ folder: here })) === 'string';
      const moved = stray && all.find((projection) => !isThere(projection));
      if (!nearest && !moved && input.folder)
        throw new DoryError('NOT_FOUND', `That folder has no file for ${input.client}.`);
      if (moved) {
        services.projections.remove(moved, here);
        return { removed: [named(services, { ...moved, folder: here })] };
      }
      const removed = nearest ? [nearest] : all;
      for (const projection of removed) services.projections.remove(projection);
      return { removed: removed.map((projection) => named(services, projection)) };
    },
  },
};
