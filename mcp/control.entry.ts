import { type CallToolResult, McpServer, type Tool } from '@modelcontextprotocol/server';
import { NO_CONTAINERS } from '../src/contract/checks.ts';
import { CONTROL_TOOLS, type ControlTool, isReadOnly } from '../src/contract/control-tools.ts';
import { asDoryError, DoryError } from '../src/contract/errors.ts';
import { type Parameter, readValues } from '../src/contract/parameters.ts';
import { plainJson } from '../src/contract/plain-text.ts';
import { readInput, type VerbName } from '../src/contract/verb-table.ts';
import type { Envelope } from '../src/contract/wire.ts';
import { VERSION } from '../src/platform/package-files.ts';
import { argumentName, withoutEmpty } from './arguments.ts';
import { serveWhileWanted } from './stdio.ts';
import { unknownTool } from './unknown-tool.ts';

interface ToolResult {
  answer?: Envelope;
  error?: DoryError;
}
type Runner = (verb: VerbName, input: Record<string, unknown>, cancel: AbortSignal) => Promise<ToolResult>;

const INSTRUCTIONS =
  "These tools inspect Dory, the daemon that keeps the person's memory. Only those that run a command in a sandbox change anything. " +
  'Start with dory.agent_guide. A remedy is a command for a shell; pass on those marked requires_human.';

const TOOLS_TEXT = `This server's tools are ${Object.keys(CONTROL_TOOLS).join(', ')}.`;

function propertyOf({
  summary,
  value,
  choices,
  repeats,
}: Parameter): Record<string, string | string[] | { type: string }> {
  if (repeats) return { type: 'array', items: { type: 'string' }, description: `${summary}. Each is: ${value}` };
  if (value === null) return { type: 'boolean', description: summary };
  if (value === 'n' || value === 'seconds') return { type: 'number', description: summary };
  if (value === 'list') return { type: 'string', description: `${summary}. With commas: ${choices?.join(', ')}` };
  return { type: 'string', description: summary, ...(choices && { enum: [...choices] }) };
}

function listed([name, tool]: [string, ControlTool]): Tool {
  const { title, description, parameters } = tool;
  const reads = isReadOnly(tool);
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
    annotations: { readOnlyHint: reads, destructiveHint: !reads, openWorldHint: !reads },
  };
}

async function call(
  run: Runner,
  readOnly: boolean,
  [name, tool]: [string, ControlTool],
  given: Record<string, unknown>,
  cancel: AbortSignal,
): Promise<ToolResult> {
  if (/container/.test(`${given.target}`)) throw new DoryError('OPERATION_REFUSED', `${NO_CONTAINERS} ${TOOLS_TEXT}`);
  if (readOnly && !isReadOnly(tool))
    throw new DoryError('OPERATION_REFUSED', `${name} is blocked: this server was started with --read-only.`);
  const { target, ...input } = readValues(tool.parameters, withoutEmpty(given), argumentName);
  const verb = target ? (`wait ${target}` as VerbName) : tool.verb;
  return run(verb, readInput(verb, input, argumentName), cancel);
}

/** A report of something broken is still the tool's answer, and no failure of the tool. */
function resultOf({ answer, error }: ToolResult): CallToolResult {
  const body = answer ? { ...answer } : { error: error?.body };
  return {
    content: [{ type: 'text', text: plainJson(body) }],
    ...(answer ? { structuredContent: body } : { isError: true }),
  };
}

export function control(run: Runner, readOnly: boolean): Promise<void> {
  const offered = Object.entries(CONTROL_TOOLS).filter(([, tool]) => !readOnly || isReadOnly(tool));
  return serveWhileWanted(() => {
    const mcp = new McpServer({ name: 'dory-control', version: VERSION }, { instructions: INSTRUCTIONS });
    const { server } = mcp;
    server.registerCapabilities({ tools: {} });
    server.setRequestHandler('tools/list', () => ({ tools: offered.map(listed) }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
      const called = Object.entries(CONTROL_TOOLS).find(([name]) => name === params.name);
      if (!called) throw unknownTool(/container/.test(params.name) ? `${NO_CONTAINERS} ${TOOLS_TEXT}` : TOOLS_TEXT);
      return call(run, readOnly, called, params.arguments ?? {}, mcpReq.signal)
        .catch((error: unknown) => ({ error: asDoryError(error) }))
        .then(resultOf);
    });
    return mcp;
  });
}
