// One pass over an export in a process of its own. Prints its CPU seconds and peak memory.
import { createReadStream } from 'node:fs';
import { draftOf } from '../../src/ingest/drafts.ts';
import { readImport } from '../../src/sources/imports/read-import.ts';

const [pass, path] = process.argv.slice(2);

async function read(each) {
  for await (const { items } of readImport({ root: path, path, bookmark: null, watched: false })) items.forEach(each);
}

const PASSES = {
  async bare() {
    let rest = Buffer.alloc(0);
    for await (const chunk of createReadStream(path, { highWaterMark: 256 << 10 })) {
      rest = Buffer.concat([rest, chunk]);
      // Each line begins with the array's bracket or a comma.
      for (let end = rest.indexOf(10); end >= 0; end = rest.indexOf(10)) {
        JSON.parse(rest.toString('utf8', 1, end));
        rest = rest.subarray(end + 1);
      }
    }
  },
  reader: () => read(() => {}),
  drafts: () => read(draftOf),
};

const before = process.cpuUsage();
await PASSES[pass]();
const { user, system } = process.cpuUsage(before);
console.log(
  JSON.stringify({ seconds: (user + system) / 1e6, megabytes: (process.resourceUsage().maxRSS * 1024) / 1e6 }),
);
