import type { Grants } from '../contract/answers/sandboxes.ts';
import { ASSISTANT_NAME, CLI, LANE } from '../contract/assistants.ts';
import { DoryError } from '../contract/errors.ts';
import type { Input } from '../contract/verb-table.ts';
import { type FolderMarks, REMOTE_PREFIX } from '../contract/wire.ts';
import type { Audience } from '../gate/audience.ts';
import { foldersAround } from '../platform/folder-marks.ts';
import { installRoot } from '../platform/package-files.ts';
import type { Paths } from '../platform/paths.ts';
import { repositoryOf } from '../platform/repository.ts';
import { type Limits, readLimits } from '../sandbox/limits.ts';
import { mountHolding, readMounts } from '../sandbox/mounts.ts';
import { readNetwork } from '../sandbox/network.ts';
import { disksFolder, ON_LINUX } from '../sandbox/places.ts';

/** What a sandbox is made with, and keeps. */
export interface SandboxTerms {
  grants: Grants;
  limits: Limits;
  elevated: boolean;
  /** Where its endpoint's caller works, and the repository there, as they were before any command could change that. */
  folder: string | null;
  repository: string | null;
  folders?: FolderMarks[];
  /** The assistants that its maker showed signs of being, so that none hears more by starting a sandbox. */
  signs: string[];
  forControl: boolean;
}

type Asked = Pick<Input<'sandbox begin'>, 'mount' | 'network' | 'allowNetwork' | 'assistant'>;

export function readGrants(
  paths: Paths,
  asked: Asked,
  { path }: Audience,
): Pick<SandboxTerms, 'grants' | 'folder' | 'repository' | 'folders'> {
  const { assistant = null } = asked;
  if (assistant === LANE || assistant?.startsWith(REMOTE_PREFIX))
    throw new DoryError('CLI_USAGE', "That name is the daemon's to give, and cannot be a sandbox's.");
  const mounts = readMounts(asked.mount ?? [], [disksFolder(paths), installRoot, process.execPath]);
  const folder = (mountHolding(mounts, path) ? path : (mounts[0]?.source ?? path)) || null;
  const repository = folder && repositoryOf(folder);
  const network = readNetwork(asked.network, asked.allowNetwork);
  return {
    grants: { mounts, network, assistant, project: assistant && (repository ?? folder) },
    folder,
    repository,
    folders: foldersAround(folder ?? ''),
  };
}

/** A name must not pass for the id of a sandbox or of a bundle. */
export function checkName(name: string, flag: string): void {
  if (!ASSISTANT_NAME.test(name) || /^(sbx|mbk)_/.test(name))
    throw new DoryError('CLI_USAGE', `${flag} takes small letters, digits, dots and dashes, like dev or api-2.`);
}

export function readTerms(paths: Paths, input: Input<'sandbox begin'>, audience: Audience): SandboxTerms {
  const { keep = false, name, elevated = false, forControl = false } = input;
  if (keep !== (name !== undefined)) throw new DoryError('CLI_USAGE', '--keep and --name go together.');
  if (name !== undefined) checkName(name, '--name');
  if (elevated && input.network !== 'full') throw new DoryError('CLI_USAGE', '--elevated needs --network full.');
  if (elevated && !ON_LINUX)
    throw new DoryError('SANDBOX_CANNOT_HONOUR', '--elevated cannot be honoured: Seatbelt has no users of its own.');
  const signs = audience.names.filter((each) => each !== CLI);
  return { ...readGrants(paths, input, audience), limits: readLimits(input), elevated, signs, forControl };
}
