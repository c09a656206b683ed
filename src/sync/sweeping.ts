// The files in the folder that should not be there.
import { keyBetween, tagOf } from './ciphers.ts';
import type { Group, Peer } from './group.ts';
import type { Inbox } from './inbox.ts';
import type { SharedFolder } from './shared-folder.ts';

/** Whether a manifest was written with this machine's key, and not by this store. */
export async function isCopy(group: Group, folder: SharedFolder): Promise<boolean> {
  const { self, peers, round } = group.now;
  for (const name of folder.names) {
    const address = group.addressOf(name);
    const isLater = address.from === group.tag && address.round > round;
    const reader = isLater && peers.find(({ publicKey }) => tagOf(publicKey) === address.to);
    if (reader && Array.isArray(await folder.read({ name, key: keyBetween(self, reader.publicKey, 'to') })))
      return true;
  }
  return false;
}

/**
 * Deletes this machine's files but those that it means to have, and those of machines that can no longer do so. Returns
 * how many files belong to no known machine.
 */
export async function sweep(
  { group, inbox }: { group: Group; inbox: Inbox },
  folder: SharedFolder,
  wanted: readonly string[],
): Promise<number> {
  const { state, peers, departures, invitations } = group.now;
  const tagsOf = (some: readonly { publicKey: string }[]): string[] => some.map(({ publicKey }) => tagOf(publicKey));
  const files = folder.names.map((name) => ({ name, ...group.addressOf(name) }));
  const [readers, left] = [tagsOf(peers), departures.filter(({ as }) => as === 'left')];
  // A machine has read the last manifest of one that left once it no longer lists that one.
  const lists = (peer: Peer, gone: string): boolean =>
    inbox.reportOf(peer).manifest?.machines.some(({ publicKey }) => publicKey === gone) ?? true;
  const unread = tagsOf(
    left.filter(({ publicKey, readers: its }) =>
      peers.some((peer) => its.includes(peer.publicKey) && lists(peer, publicKey)),
    ),
  );
  const read = left.filter(({ publicKey }) => !unread.includes(tagOf(publicKey)));
  if (read.length > 0)
    group.change({ departures: departures.map((each) => (read.includes(each) ? { ...each, as: 'gone' } : each)) });
  const swept = [group.tag, ...(state === 'on' ? tagsOf(departures) : [])];
  const isSwept = ({ name, from, to }: (typeof files)[number]): boolean =>
    swept.includes(from) && !wanted.includes(name) && (to === group.tag || !unread.includes(from));
  await folder.remove(files.filter(isSwept).map(({ name }) => name));
  const known = [group.tag, ...readers, ...unread];
  const isKnown = (name: string): boolean =>
    known.includes(group.addressOf(name).from) || invitations.some(({ file }) => file === name);
  return folder.names.filter((name) => !isKnown(name)).length;
}
