// The adapters and their parsers are a bundle of their own, so that no other command pays for loading them.
import type { ManualStep } from '../contract/answers/setup.ts';
import type { KnownAssistant } from '../contract/assistants.ts';
import { DoryError, type ErrorBody } from '../contract/errors.ts';
import { loadBundle } from '../platform/package-files.ts';
import type * as Bundle from './assistants.entry.ts';
import type { Machine } from './installations.ts';

/** That bundle has its own copy of the class. */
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

/** Those on this machine that setup supports. */
export function detectAssistants(env: NodeJS.ProcessEnv): KnownAssistant[] {
  return withAssistants((assistants) => assistants.detectAssistants(env));
}

/** `dory setup <name>`. `files` are all that hold something of Dory's. */
export function setUp(name: string, machine: Machine): { changed: boolean; files: string[]; owed: ManualStep[] } {
  const { changed, files, owed } = withAssistants(({ install }) => install(name, machine));
  return { changed, files: files.map(({ path }) => path), owed };
}
