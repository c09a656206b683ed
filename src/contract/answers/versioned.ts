import { z } from 'zod';

/** The automation guide's answers name their schema beside their contract. */
export function versioned<const Name extends string>(
  name: Name,
): { schema: z.ZodLiteral<Name>; version: z.ZodLiteral<1> } {
  return { schema: z.literal(name), version: z.literal(1) };
}
