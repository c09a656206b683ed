import { DOMAINS, TOPICS } from '../labels.ts';
import { argument, assistant, count, repeated, several, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

const REACH = { runs: 'daemon', parameters: {}, answer: 'dory-cli-remote-reach/1' } as const;

export const REMOTE_VERBS = {
  'remote reach on': {
    ...REACH,
    summary: 'Serve the four tools over HTTP to holders of a credential',
    effect: 'widen',
    agentMayRun: false,
    parameters: {
      address: text('ip', 'Where to listen (default 127.0.0.1, for a tunnel)', 45),
      port: count('The port (default 7465; 0 picks a free one and keeps it)', 0, 65_535),
      host: repeated(text('name', 'A host name under which a tunnel reaches it', 253)),
    },
    examples: ['remote reach on', 'remote reach on --host laptop.example.ts.net'],
  },
  'remote reach off': {
    ...REACH,
    summary: 'Stop listening, and end every remote connection',
    effect: 'narrow',
    agentMayRun: true,
    examples: ['remote reach off'],
  },
  'remote reach status': {
    ...REACH,
    summary: 'Whether and where doryd listens for remote assistants',
    effect: 'read',
    agentMayRun: true,
    examples: ['remote reach status'],
  },
  'remote credential create': {
    summary: 'Make a credential for an assistant on another machine; it is shown once',
    effect: 'reveal',
    agentMayRun: false,
    runs: 'daemon',
    parameters: {
      name: argument({ ...assistant('It becomes the assistant remote-<name>'), value: 'name' }),
      sharing: several(DOMAINS, 'What it may hear: work, personal or work,personal (default nothing)'),
      topics: several(TOPICS, 'The sensitive topics that it may hear (default none)'),
      days: count('Days until it expires (default 30)', 1, 365),
    },
    answer: 'dory-cli-remote-token/1',
    examples: ['remote credential create devbox --sharing work'],
  },
  'remote credential list': {
    summary: 'List remote credentials, without their tokens',
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    parameters: {},
    answer: 'dory-cli-remote-credentials/1',
    examples: ['remote credential list'],
  },
  'remote credential revoke': {
    summary: 'End a credential and its connections',
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { credentialId: argument(text('credential-id', 'From remote credential list')) },
    answer: 'dory-cli-remote-credential/1',
    examples: ['remote credential revoke <credential-id>'],
  },
} as const satisfies Verbs;
