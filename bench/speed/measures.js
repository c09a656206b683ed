import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/** Between two questions, so that the caches cool and background work gets its turn, as in real use. */
const PAUSE_MS = 20;

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function timeEach(questions, ask) {
  const times = [];
  for (const question of questions) {
    times.push(await timed(() => ask(question)));
    await setTimeout(PAUSE_MS);
  }
  return times;
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export const median = (values) => percentile(values, 0.5);

function family(pid) {
  return execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss=,time='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([own, parent]) => Number(own) === pid || Number(parent) === pid)
    .map(([own, , kilobytes, time]) => ({ pid: own, kilobytes: Number(kilobytes), time }));
}

/** Of a process and its children. On Linux the pages that they share, such as Node's own code, count once. */
export function residentMegabytes(pid) {
  const members = family(pid);
  if (process.platform !== 'linux') return members.reduce((sum, { kilobytes }) => sum + kilobytes, 0) * 1024e-6;
  const ofFiles = new Map();
  let own = 0;
  for (const member of members.filter((each) => existsSync(`/proc/${each.pid}`)))
    for (const mapping of readFileSync(`/proc/${member.pid}/smaps`, 'utf8').split(/^(?=[\da-f]+-[\da-f]+ )/m)) {
      const [, , offset, , inode] = mapping.split(/\s+/, 5);
      const [resident, anonymous] = ['Rss', 'Anonymous'].map((name) =>
        Number(mapping.match(`\n${name}: +(\\d+)`)?.[1] ?? 0),
      );
      own += anonymous;
      ofFiles.set(`${inode} ${offset}`, Math.max(resident - anonymous, ofFiles.get(`${inode} ${offset}`) ?? 0));
    }
  return [...ofFiles.values()].reduce((sum, kilobytes) => sum + kilobytes, own) * 1024e-6;
}

/** Of a process, with or without its children, to a hundredth. Linux's ps gives only whole seconds. */
export function cpuSeconds(pid, withChildren = true) {
  const secondsOf = ({ pid, time }) => {
    if (process.platform !== 'linux') return time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
    return (Number(user) + Number(system)) / 100;
  };
  return family(pid)
    .filter((member) => withChildren || Number(member.pid) === pid)
    .reduce((sum, member) => sum + secondsOf(member), 0);
}
