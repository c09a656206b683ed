import { type CallToolResult, McpServer, type Tool } from '@modelcontextprotocol/server';
import { NO_CONTAINERS } from '../src/contract/checks.ts';
import { CONTROL_TOOLS, type ControlTool } from '../src/contract/control-tools.ts';
import { asDoryError, DoryError } from '../src/contract/errors.ts';
import { type Parameter, readValues } from '../src/contract/parameters.ts';
import { plainJson } from '../src/contract/plain-text.ts';
import { readInput, type VerbName } from '../src/contract/verb-table.ts';
import type { Envelope } from '../src/contract/wire.ts';
import { VERSION } from '../src/platform/version.ts';
import { serveWhileWanted } from './stdio.ts';

interface Outcome {
  answer?: Envelope;
  error?: DoryError;
}
type Runner = (verb: VerbName, input: Record<string, unknown>, cancel: AbortSignal) => Promise<Outcome>;

const INSTRUCTIONS =
  "These tools inspect Dory, the daemon that keeps the person's memory. They hold no memory and change nothing. " +
  'Start with dory.agent_guide. A remedy is a command for a shell; pass on those marked requires_human.';

function propertyOf({ summary, value, choices }: Parameter): Record<string, string | string[]> {
  if (value === null) return { type: 'boolean', description: summary };
  if (value === 'n' || value === 'seconds') return { type: 'number', description: summary };
  if (value === 'list') return { type: 'string', description: `${summary}. With commas: ${choices?.join(', ')}` };
  return { type: 'string', description: summary, ...(choices && { enum: [...choices] }) };
}

function listed([name, { title, description, parameters }]: [string, ControlTool]): Tool {
  const entries = Object.entries(parameters);
  return {
    name,
    title,
    description,
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(entries.map(([key, parameter]) => [key, propertyOf(parameter)])),
      required: entries.filter(([, { required }]) => required).map(([key]) => key),
      additionalProperties: false,
    },
    annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  };
}

async function call(run: Runner, name: string, given: Record<string, unknown>, cancel: AbortSignal): Promise<Outcome> {
  const tool = Object.hasOwn(CONTROL_TOOLS, name) ? CONTROL_TOOLS[name] : undefined;
  const aboutMachines = /machine|container/.test(`${name} ${given.target}`);
  if (!tool || aboutMachines) {
    const tools = `This server's tools are ${Object.keys(CONTROL_TOOLS).join(', ')}.`;
    throw new DoryError('OPERATION_REFUSED', aboutMachines ? `${NO_CONTAINERS} ${tools}` : tools);
  }
  const spell = (key: string): string => `\`${key}\``;
  // Models often send an empty string for an argument that they mean to leave out.
  const meant = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ''));
  const { target, ...input } = readValues(tool.parameters, meant, spell);
  const verb = target ? (`wait ${target}` as VerbName) : tool.verb;
  return run(verb, readInput(verb, input, spell), cancel);
}

/** A report of something broken is still the tool's answer, and no failure of the tool. */
function resultOf({ answer, error }: Outcome): CallToolResult {
  const body = answer ? { ...answer } : { error: error?.body };
  return {
    content: [{ type: 'text', text: plainJson(body) }],
    ...(answer ? { structuredContent: body } : { isError: true }),
  };
}

export function control(run: Runner): Promise<void> {
  return serveWhileWanted(() => {
    const mcp = new McpServer({ name: 'dory-control', version: VERSION }, { instructions: INSTRUCTIONS });
    const { server } = mcp;
    server.registerCapabilities({ tools: {} });
    server.setRequestHandler('tools/list', () => ({ tools: Object.entries(CONTROL_TOOLS).map(listed) }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
      call(run, params.name, params.arguments ?? {}, mcpReq.signal)
        .catch((error: unknown) => ({ error: asDoryError(error) }))
        .then(resultOf),
    );
    return mcp;
  });
}
