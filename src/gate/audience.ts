import { LANE, PERSON } from '../contract/assistants.ts';
import { DoryError } from '../contract/errors.ts';
import type { Caller, FolderMarks } from '../contract/wire.ts';
import { realPath, repositoryOf } from '../platform/repository.ts';

/** Who is being told. */
export interface Audience {
  /** The recipient on record. */
  readonly name: string;
  /** It hears only what every one of these assistants may hear. */
  readonly names: readonly string[];
  readonly route: Caller['route'];
  readonly conversation: string | null;
  /** Its working folder (empty if it named none), and the repository there. */
  readonly path: string;
  readonly project: string | null;
  /** The folders around it, where they were pinned. Otherwise the disk is asked. */
  readonly folders?: readonly FolderMarks[];
  /** True only for the person, inside an approved `--reveal` or login. */
  readonly hearsAll: boolean;
}

export function audienceOf({ assistant, signs, route, conversation, folder, project, folders = [] }: Caller): Audience {
  if (assistant === LANE) throw new DoryError('CLI_USAGE', `The name ${LANE} belongs to the connected language model.`);
  const pinned = project !== undefined;
  const path = folder === null || pinned ? (folder ?? '') : realPath(folder);
  return {
    name: assistant,
    names: [...new Set([assistant, ...signs])],
    route,
    conversation,
    path,
    project: path === '' || pinned ? (project ?? null) : repositoryOf(path),
    ...(pinned && { folders }),
    hearsAll: false,
  };
}

/** For the dispatcher alone, once a reveal is approved. */
export function thePerson(caller: Caller): Audience {
  return { ...audienceOf(caller), name: PERSON, hearsAll: true };
}

/** It works in no project, so it hears no sealed one. The ledger keeps its id as the conversation. */
export function theLane(id: string): Audience {
  return { name: LANE, names: [LANE], route: 'lane', conversation: id, path: '', project: null, hearsAll: false };
}

/** The assistant of `--for`, as if it worked in the same folder; or the caller itself, behind the gate. */
export function inPlaceOf(audience: Audience, assistant: string | undefined): Audience {
  const names = assistant === undefined ? audience.names : [assistant];
  const place = assistant === LANE && { path: '', project: null, folders: [] };
  return { ...audience, ...place, name: names[0] as string, names, hearsAll: false };
}

/** A question is shown again only to the same assistants in the same project. */
export function askerOf({ name, names, project, path }: Audience): string {
  return JSON.stringify([name, names, project ?? path]);
}
