import type { Standing } from '../continuity/standing.ts';
import { plainJson } from '../contract/plain-text.ts';
import { tallyOfAll } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import type { Memory } from '../memory/memory.ts';
import type { Clock } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import { EXPORT_VERSION } from '../sources/imports/dory-export.ts';
import type { Store } from '../store/store.ts';
import { exportTarget, writeExport } from '../transfer/export-file.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  clock: Clock;
  log: Log;
  store: Store;
  memory: Memory;
  gate: Gate;
  standing: Standing;
}

export const EXPORT_HANDLERS: Handlers<'export', Needs> = {
  export: {
    propose({ paths, memory }, { input }) {
      const { path, exists } = exportTarget(paths, input);
      return {
        summary: [
          `Write all that Dory knows, with nothing withheld, to ${plainJson(path)}${exists ? ', replacing the file there' : ''}.`,
          'It is not encrypted. Any program that runs as you can read it, assistants included.',
        ],
        details: () => [`That is ${tallyOfAll(memory)}.`],
      };
    },

    async run(needs, { input, audience, cancel }) {
      const target = exportTarget(needs.paths, input);
      const size = await writeExport(needs, audience, target, cancel);
      needs.log.note('exported', size);
      return { path: target.path, version: EXPORT_VERSION, ...size };
    },
  },
};
