import { loadBundle } from '../../platform/package-files.ts';
import type * as Docx from './docx.entry.ts';
import type * as ExportFormat from './export-format.entry.ts';
import type * as Html from './html.entry.ts';
import type * as Mail from './mail.entry.ts';
import type * as Pdf from './pdf.entry.ts';
import type * as Zip from './zip.entry.ts';

interface Libraries {
  docx: typeof Docx;
  'export-format': typeof ExportFormat;
  html: typeof Html;
  mail: typeof Mail;
  pdf: typeof Pdf;
  zip: typeof Zip;
}

/** Loads a library when a file first needs it. Each is a bundle of its own, which keeps the reader quick to start. */
export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  return loadBundle(name);
}
