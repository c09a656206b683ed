import { writeSync } from 'node:fs';
import { answerHook } from './hook/answer.ts';

// Any exit but 0 can block the person's prompt, so flags that mean nothing here are passed over and no failure shows.
process.on('uncaughtException', () => process.exit(0));

const words = process.argv.slice(3).flatMap((word) => word.split(/(?<=^--assistant)=/));
const flag = words.indexOf('--assistant');
const [, assistant] = flag < 0 ? [] : words.splice(flag, 2);

void answerHook({ assistant, event: words.find((word) => !word.startsWith('-')) }).then((reply) => {
  if (reply) writeSync(1, `${reply}\n`);
  process.exit(0);
});
