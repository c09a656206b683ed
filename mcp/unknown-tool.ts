import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { DoryError } from '../src/contract/errors.ts';

/** MCP makes a tool that does not exist an error of the protocol, where a tool that fails gives a result. */
export function unknownTool(advice: string): ProtocolError {
  const { body } = new DoryError('OPERATION_REFUSED', `Unknown tool. ${advice}`);
  return new ProtocolError(ProtocolErrorCode.InvalidParams, body.message, { error: body });
}
