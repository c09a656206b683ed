import type { Client } from '../src/client/client.ts';
import { capsuleText } from '../src/contract/capsule-text.ts';
import { plainJson } from '../src/contract/plain-text.ts';
import { openedText } from './tools.ts';

const TEXT = 'text/plain';

export const RESOURCES = [
  {
    uri: 'dory://capsule',
    name: 'capsule',
    description: 'Where the work stands, who the person is and how they like to work',
    mimeType: TEXT,
  },
  { uri: 'dory://health', name: 'health', description: "Dory's condition, part by part", mimeType: 'application/json' },
];

export const RESOURCE_TEMPLATES = [
  { uriTemplate: 'dory://memory/{id}', name: 'memory', description: 'One atom, by its id', mimeType: TEXT },
  {
    uriTemplate: 'dory://entity/{id}',
    name: 'entity',
    description: 'A person, project, tool or place, by its id or name',
    mimeType: TEXT,
  },
];

export async function readResource(
  client: Client,
  uri: string,
): Promise<{ uri: string; mimeType: string; text: string }> {
  if (uri === 'dory://health')
    return { uri, mimeType: 'application/json', text: plainJson(await client.ask('health report', {})) };
  const text =
    uri === 'dory://capsule'
      ? capsuleText(await client.ask('capsule standing', {}))
      : openedText(await client.ask('line open', { ref: uri }));
  return { uri, mimeType: TEXT, text };
}
