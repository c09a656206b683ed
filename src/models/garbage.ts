import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Loading a model leaves copies of its weights behind, and V8 by itself would keep them for seconds. */
export function collectGarbage(): void {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc()');
}
