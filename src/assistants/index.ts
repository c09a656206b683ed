// The adapters and their parsers are a bundle of their own, so that no other command pays for loading them.
import type { ManualStep } from '../contract/answers/setup.ts';
import type { KnownAssistant } from '../contract/assistants.ts';
import { DoryError, type ErrorBody } from '../contract/errors.ts';
import { loadBundle } from '../platform/package-files.ts';
import type * as Bundle from './assistants.entry.ts';
import type { Machine } from './installations.ts';

/** The bundle has its own copy of DoryError, so its errors are rebuilt for `instanceof` to work here. */
function rethrow(error: unknown): never {
  const { body } = error as { body?: ErrorBody };
  throw body ? DoryError.fromBody(body) : error;
}

export function withAssistants<Result>(use: (assistants: typeof Bundle) => Result): Result {
  try {
    const result = use(loadBundle<typeof Bundle>('assistants'));
    return result instanceof Promise ? (result.catch(rethrow) as Result) : result;
  } catch (error) {
    rethrow(error);
  }
}

/** The assistants on this machine that setup supports. */
export function detectAssistants(env: NodeJS.ProcessEnv): KnownAssistant[] {
  return withAssistants((assistants) => assistants.detectAssistants(env));
}

/** Does what `dory setup <name>` does. `files` lists every file that holds something of Dory's. */
export function setUp(name: string, machine: Machine): { changed: boolean; files: string[]; owed: ManualStep[] } {
  const { changed, files, owed } = withAssistants(({ install }) => install(name, machine));
  return { changed, files: files.map(({ path }) => path), owed };
}
