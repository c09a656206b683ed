// A model on loopback that speaks the three vendors' streaming protocols and follows a script.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const typed = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

/** Any other tool is the client's own. */
const isDorys = (tool) => /^(?:dory_|remember_this)/.test(tool);

function anthropic({ tool, input, say }, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = tool
    ? [
        { type: 'tool_use', id, name: isDorys(tool) ? `mcp__dory__${tool}` : tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: say },
      ];
  return typed([
    { type: 'message_start', message: { id, type: 'message', role: 'assistant', model: 'mock', content: [], usage } },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ]);
}

function openai({ tool, input, say }, id) {
  const item = tool
    ? {
        type: 'function_call',
        call_id: id,
        ...(isDorys(tool) && { namespace: 'mcp__dory' }),
        name: tool,
        arguments: JSON.stringify(input),
      }
    : { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: say }] };
  return typed([
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id } },
  ]);
}

function google({ tool, input, say }) {
  const part = tool
    ? { functionCall: { name: isDorys(tool) ? `mcp_dory_${tool}` : tool, args: input } }
    : { text: say };
  const candidates = [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }];
  const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
  return `data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`;
}

const PROTOCOLS = [
  [/^\/v1\/messages(\?|$)/, anthropic],
  [/^\/v1\/responses$/, openai],
  [/:streamGenerateContent/, google],
];

export const LAST_WORDS = 'The mock model has finished.';

/** `model.script` holds the tool calls still to make. `model.turn` gets each request for a reply, `model.heard` all. */
export async function mockModel(t) {
  const model = { script: [], turn: [], heard: [] };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    model.heard.push(body);
    const [, protocol] = PROTOCOLS.find(([path]) => path.test(request.url)) ?? [];
    if (!protocol) return response.writeHead(404).end();
    model.turn.push(body);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(protocol(model.script.shift() ?? { say: LAST_WORDS }, `call_${model.heard.length}`));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}
