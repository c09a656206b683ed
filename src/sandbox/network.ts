import { BlockList, isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Grants } from '../contract/answers/sandboxes.ts';
import { DoryError } from '../contract/errors.ts';

type Network = Grants['network'];

const MOST_DESTINATIONS = 64;
const DESTINATION = /^(\*\.)?([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i;

/** No name may resolve to these. The engine adds this machine's own addresses. */
export const PRIVATE_RANGES: readonly string[] = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '168.63.129.16/32', '169.254.0.0/16'],
  ...['172.16.0.0/12', '192.0.0.0/24', '192.168.0.0/16', '198.18.0.0/15', '224.0.0.0/3'],
  ...['::1/128', 'fc00::/7', 'fe80::/10', 'fec0::/10', 'ff00::/8'],
];

function isInRanges(address: string, ranges: readonly string[]): boolean {
  const family = (each: string): 'ipv4' | 'ipv6' => (isIP(each) === 6 ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  for (const [base = '', bits] of ranges.map((range) => range.split('/')))
    list.addSubnet(base, Number(bits ?? (isIP(base) === 6 ? 128 : 32)), family(base));
  return list.check(address, family(address));
}

/** One spelling for each host: 2130706433 and 0x7f.1 are both 127.0.0.1. Empty if it is none. */
function canonical(host: string): string {
  const url = `http://${isIP(host) === 6 ? `[${host}]` : host}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/\.+$/, '') : '';
}

function isThisMachine(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, '');
  if (!isIP(address)) return /(^|\.)localhost$/.test(host);
  const own = Object.values(networkInterfaces()).flatMap((each) => each?.map((one) => one.address) ?? []);
  return isInRanges(address, ['127.0.0.0/8', '0.0.0.0/8', '::1', '::', ...own]);
}

/** What `--network full` reaches. The engine checks what a name resolves to, but takes an address as it is given. */
export function isPublic(given: string): boolean {
  const host = canonical(given);
  const address = host.replace(/^\[|\]$/g, '');
  if (host === '' || isThisMachine(host)) return false;
  // Teredo and 6to4 carry an IPv4 address, which may be a private one.
  if (isIP(address) === 6) return isInRanges(address, ['2000::/3']) && !isInRanges(address, ['2001::/32', '2002::/16']);
  return !isIP(address) || !isInRanges(address, PRIVATE_RANGES);
}

function readDestination(given: string): string {
  const [, wildcard = '', name = '', port] = DESTINATION.exec(given.trim()) ?? [];
  const host = canonical(name);
  const tooWide = wildcard !== '' && !/^[\w.-]+\.[a-z][\w-]*$/.test(host);
  if (host === '' || tooWide || Number(port) < 1 || Number(port) > 65_535)
    throw new DoryError('CLI_USAGE', '--allow-network takes host[:port], like example.com:443 or *.example.com.');
  if (!port && isThisMachine(host))
    throw new DoryError('SANDBOX_GRANT_REFUSED', `${host} is this machine: grant its services one by one, by port.`);
  return `${wildcard}${host}${port ? `:${Number(port)}` : ''}`;
}

export function readNetwork(mode: Network['mode'] = 'none', destinations: string[] = []): Network {
  if (mode === 'none' && destinations.length > 0)
    throw new DoryError('CLI_USAGE', '--allow-network needs --network outbound or full.');
  if (destinations.length > MOST_DESTINATIONS)
    throw new DoryError('CLI_USAGE', `A sandbox takes up to ${MOST_DESTINATIONS} destinations.`);
  return { mode, allow: [...new Set(destinations.map(readDestination))] };
}

export function hostOf(destination: string): string {
  return destination.replace(/^\*\.|:\d+$/g, '');
}

/** The ports of this machine that a sandbox may reach. */
export function localPorts({ allow }: Network): number[] {
  return allow.filter((each) => isThisMachine(hostOf(each))).map((each) => Number(each.split(':').at(-1)));
}
