// A code opens an invitation, which holds no key to memory. The joiner answers with its public key under the same
// code, and the inviter admits the first that does.
import { DoryError } from '../contract/errors.ts';
import { SYNC_TROUBLES } from '../contract/sync-words.ts';
import { HOUR } from '../platform/clock.ts';
import { ANYONE, addressOf, keysOfCode, nameOf, newCode, newKey, newKeyPair } from './ciphers.ts';
import { type Group, type GroupState, machineOf, peerOf } from './group.ts';
import type { Invitation, JoinRequest, Machine } from './records.ts';
import type { SharedFolder } from './shared-folder.ts';

const CODE_LASTS = HOUR;
const [INVITATION, REQUEST] = ['00000001', '00000002'];

export type Newcomer = Omit<Machine, 'publicKey'> & { folder: string };

function filesOf(folder: SharedFolder, naming: string, kind: string): string[] {
  return folder.names.filter((name) => {
    const { from, to } = addressOf(naming, name);
    return from === kind && to === ANYONE;
  });
}

function newName(naming: string, kind: string): string {
  return nameOf(naming, { from: kind, to: ANYONE, round: 0 });
}

export function newGroup({ folder, ...machine }: Newcomer): GroupState {
  const self = { ...machine, ...newKeyPair() };
  return { state: 'on', folder, self, naming: newKey(), round: 0, peers: [], departures: [], invitations: [] };
}

export async function invite(
  group: Group,
  folder: SharedFolder,
  now: number,
): Promise<{ code: string; until: number }> {
  const [code, until, { self, naming }] = [newCode(), now + CODE_LASTS, group.now];
  const keys = keysOfCode(code);
  const file = newName(keys.naming, INVITATION);
  group.change({ invitations: [...group.now.invitations, { ...keys, file, until }] });
  await folder.write(file, keys.content, [JSON.stringify({ inviter: machineOf(self), naming } satisfies Invitation)]);
  return { code, until };
}

/** Answers the invitation that a code opens, and gives the group as the joiner knows it so far. */
export async function requestToJoin(
  folder: SharedFolder,
  code: string,
  newcomer: Newcomer,
  now: number,
): Promise<GroupState> {
  const keys = keysOfCode(code);
  const [invitation] = filesOf(folder, keys.naming, INVITATION);
  if (!invitation || filesOf(folder, keys.naming, REQUEST).length > 0)
    throw new DoryError('SYNC_CODE_REFUSED', 'That folder holds no open invitation for this code.', {
      hint: 'The code may be mistyped, used or over an hour old, or the folder may not have arrived here yet.',
    });
  const lines = await folder.read({ name: invitation, key: keys.content });
  if (typeof lines === 'string')
    throw new DoryError('SYNC_CODE_REFUSED', `The invitation cannot be read. ${SYNC_TROUBLES[lines]}`, {
      details: { cause: lines },
    });
  const { inviter, naming } = JSON.parse(lines.join()) as Invitation;
  const [own, request] = [
    newGroup({ ...newcomer, workOnly: newcomer.workOnly || inviter.workOnly }),
    newName(keys.naming, REQUEST),
  ];
  const asking: JoinRequest = { joiner: machineOf(own.self), at: now };
  await folder.write(request, keys.content, [JSON.stringify(asking)]);
  return { ...own, state: 'joining', naming, peers: [peerOf(inviter, null)], joining: { invitation, request } };
}

/** Admits one machine for each code that has been answered, and withdraws the codes that are used or too old. */
export async function admit(group: Group, folder: SharedFolder, now: number): Promise<void> {
  for (const invitation of group.now.invitations) {
    const isOpen = now < invitation.until && now >= invitation.until - 2 * CODE_LASTS;
    const requests: JoinRequest[] = [];
    for (const name of isOpen ? filesOf(folder, invitation.naming, REQUEST) : []) {
      const lines = await folder.read({ name, key: invitation.content });
      if (typeof lines !== 'string') requests.push(JSON.parse(lines.join()));
    }
    const admitted = requests.sort((first, second) => first.at - second.at).slice(0, 1);
    if (isOpen && admitted.length === 0) continue;
    await folder.remove([invitation.file]);
    group.change({
      invitations: group.now.invitations.filter((each) => each !== invitation),
      peers: [
        ...group.now.peers,
        ...admitted.map(({ joiner }) =>
          peerOf({ ...joiner, workOnly: joiner.workOnly || group.now.self.workOnly }, null),
        ),
      ],
    });
  }
}
