// ChatGPT turns a long paste into an upload. Its export holds that as a file named for the upload's id.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { decode, LONGEST_MESSAGE, Unreadable } from '../message.ts';
import { isZip, openZip } from '../zip.ts';
import { filesBelow, headOf, type ImportFile } from './parts.ts';

/** Newer exports end every upload in `.dat`, and older ones add its own name to the id. */
const UPLOAD = /(?:^|\/)file[-_]([a-z\d]+)(?:\.dat|(?:-[^/]*)?\.(?:txt|md))$/i;
/** A large export comes in several zips. One that is named like an upload is no part of it. */
const UPLOAD_OR_ZIP = RegExp(`${UPLOAD.source}|^(?!file[-_]).*\\.zip$`, 'i');
/** A character takes up to three bytes. */
const LARGEST_PASTE = 3 * LONGEST_MESSAGE;

/** The files of an export's folder that may hold a paste. */
export async function uploadsIn(path: string): Promise<string[]> {
  return (await stat(path)).isDirectory() ? filesBelow(path, UPLOAD_OR_ZIP) : [];
}

/** The pastes among the files of one import. These are looked through once, when the first paste is asked for. */
export class Pastes {
  readonly #unseen: string[];
  readonly #byId = new Map<string | undefined, Pick<ImportFile, 'open'>>();
  readonly #zips: { close(): void }[] = [];

  constructor(files: Iterable<string>) {
    this.#unseen = [...files];
  }

  /** Throws `Unreadable` for a paste that is missing, too long or no text. */
  async textOf(id: string): Promise<string> {
    while (this.#unseen.length > 0) await this.#lookInto(this.#unseen.pop() as string);
    const upload = this.#byId.get(id.replace(/^file[-_]/, ''));
    if (!upload)
      throw new Unreadable(
        'missing_paste',
        "A long paste in it is not in what was imported. If the export's zip has it, import that or its folder.",
      );
    const bytes = await headOf(upload, LARGEST_PASTE + 1);
    if (bytes.length > LARGEST_PASTE)
      throw new Unreadable('too_long', 'A paste in it is longer than a message may be, and is left out.');
    return decode(bytes);
  }

  close(): void {
    for (const zip of this.#zips) zip.close();
  }

  async #lookInto(file: string): Promise<void> {
    const onDisk = { open: () => createReadStream(file) };
    if (UPLOAD.test(file)) this.#byId.set(UPLOAD.exec(file)?.[1], onDisk);
    else if (isZip(await headOf(onDisk, 4))) {
      // No entry is unpacked past the largest paste, so their stated sizes do not matter.
      const zip = await openZip(file, (name) => UPLOAD.test(name), Infinity);
      this.#zips.push(zip);
      for (const entry of zip.entries) this.#byId.set(UPLOAD.exec(entry.name)?.[1], entry);
    }
  }
}
