// The least that reading a folder of transcripts can cost: split each file into lines, and parse each line.
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const [folder] = process.argv.slice(2);
const [began, cpu] = [performance.now(), process.cpuUsage()];
for (const name of readdirSync(folder, { recursive: true }).filter((each) => each.endsWith('.jsonl'))) {
  for await (const line of createInterface({ input: createReadStream(join(folder, name)) })) JSON.parse(line);
}
const { user, system } = process.cpuUsage(cpu);
console.log(JSON.stringify({ seconds: (performance.now() - began) / 1000, cpu: (user + system) / 1e6 }));
